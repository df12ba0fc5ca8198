// The files in fixtures/version-1 were written by commit 75a88b3, and those in version-2 by 8346553. Never regenerate them.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import Papa from 'papaparse';

import { evaluate, evaluationCsv, evaluationJson, readAnalysis, readResult, reportPage } from '../src/index.js';
import { cli, folderWith, ROOT, writeFiles } from './support/commands.js';
import { near } from './support/models.js';

const FOLDER = join(ROOT, 'test/fixtures/version-1');
const OLD = JSON.parse(readFileSync(join(FOLDER, 'result.json'), 'utf8'));

/** The path and value of every field that holds no others. */
const leaves = (value, path = '') =>
  typeof value === 'object'
    ? Object.entries(value).flatMap(([key, part]) => leaves(part, `${path}/${key}`))
    : [[path, value]];

test('an analysis and its policy open, and --hidden fresh gives the old bounds and every old field', async (t) => {
  const { code, stdout, stderr } = await cli(FOLDER, [
    'evaluate',
    '--analysis',
    'analysis.json',
    '--hidden',
    'fresh',
    '--json',
  ]);
  t.is(code, 0, stderr);
  const now = new Map(leaves(JSON.parse(stdout)));
  const kindOf = (path) => path.replaceAll(/\/\d+/g, '');
  const kinds = new Set([...now.keys()].map(kindOf));
  for (const [path, value] of leaves(OLD)) {
    t.true(kinds.has(kindOf(path)), path);
    if (!/^\/(logged|bounds|verdicts)\/(\d+\/)?(lower|upper|tippingGamma)$/.test(path)) continue;
    near(t, now.get(path), value, path.endsWith('Gamma') ? 2e-6 * value : 1e-12);
  }
});

test('by default the old bounds stand beside the lasting ones', async (t) => {
  const { bounds } = await evaluate(await readAnalysis(join(FOLDER, 'analysis.json')));
  t.is(bounds.length, OLD.bounds.length);
  bounds.forEach(({ lower, fresh }, at) => {
    near(t, fresh.lower, OLD.bounds[at].lower, 1e-12);
    t.true(lower <= fresh.lower + 1e-12);
  });
});

test('an analysis saved on Windows opens', async (t) => {
  const folder = folderWith();
  cpSync(FOLDER, join(folder, 'data'), { recursive: true });
  const saved = {
    version: 1,
    log: '..\\data\\log.csv.gz',
    policy: ['..\\data\\policy.csv'],
    gamma: [1],
    discount: 0.99,
    minCount: 3,
  };
  writeFiles(folder, { 'saved/a.json': `\uFEFF${JSON.stringify(saved, null, 2).replaceAll('\n', '\r\n')}` });
  const { bounds } = await evaluate(await readAnalysis(join(folder, 'saved/a.json')));
  near(t, bounds[0].lower, OLD.bounds[0].lower, 1e-12);
});

test('a result opens with every field, and can be shown again', async (t) => {
  const result = await readResult(join(FOLDER, 'result.json'));
  t.like(result, { version: 2, hidden: 'fresh', bounds: [{ delta: 2 }, { delta: Infinity }] });
  const now = new Map(leaves(JSON.parse(evaluationJson(result))));
  for (const [path, value] of leaves({ ...OLD, version: 2 })) t.is(now.get(path), value, path);
  t.is(evaluationCsv(result).trim().split('\n').length, 1 + OLD.bounds.length);
  t.regex(await reportPage(result), /<\/html>/);
});

test('a result of today reads back as it was, even for a policy called inf', async (t) => {
  const result = await evaluate({ log: join(FOLDER, 'log.csv.gz'), policy: 'inf: always 1', gamma: [1, Infinity] });
  const read = await readResult(join(folderWith({ 'r.json': evaluationJson(result) }), 'r.json'));
  t.like(read.bounds[1], { policy: 'inf', gamma: Infinity, lower: result.bounds[1].lower });
  t.is(evaluationJson(read), evaluationJson(result));
  await t.throwsAsync(readResult(join(FOLDER, 'analysis.json')), { name: 'InputError', message: /not a result/ });
});

const SECOND = join(ROOT, 'test/fixtures/version-2');
const SECOND_RESULT = JSON.parse(readFileSync(join(SECOND, 'result.json'), 'utf8'));

test('an analysis of release 0.2.0 gives its bounds, intervals and tipping points again', async (t) => {
  const { code, stdout, stderr } = await cli(SECOND, ['evaluate', '--analysis', 'analysis.json', '--json']);
  t.is(code, 0, stderr);
  const now = new Map(leaves(JSON.parse(stdout)));
  const { logged, bounds, benchmarks, verdicts } = SECOND_RESULT;
  const kept = verdicts.map(({ verdict, tippingGamma, tippingGammaCi, fresh, nominal }) => ({
    verdict,
    tippingGamma,
    tippingGammaCi,
    fresh,
    nominal,
  }));
  for (const [path, value] of leaves({ logged, bounds, benchmarks, verdicts: kept })) {
    // Each release finds a tipping point to within its search's tolerance.
    const searched = path.endsWith('GammaCi') ? 2e-3 : path.endsWith('Gamma') ? 1e-6 : 0;
    if (typeof value === 'number') near(t, now.get(path), value, 1e-9 + 2 * searched * value, path);
    else t.is(now.get(path), value, path);
  }
});

test('a result of release 0.2.0 opens with every field, and can be shown again', async (t) => {
  const result = await readResult(join(SECOND, 'result.json'));
  t.deepEqual(JSON.parse(evaluationJson(result)), SECOND_RESULT);
  t.is(evaluationCsv(result).trim().split('\n').length, 1 + SECOND_RESULT.bounds.length);
  t.regex(await reportPage(result), /<\/html>/);
});

test('results name the release that package.json does', async (t) => {
  const { data } = await evaluate({ log: join(FOLDER, 'log.csv.gz'), policy: 'always 1', gamma: 1 });
  t.is(data.release, JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).version);
});

/** Settings that were left blank where they had their default. */
const DEFAULTED = ['p', 'delta', 'horizon', 'discount', 'confoundedSteps', 'side', 'minCount', 'policy'];

test('a sweep runs, and gives its old estimates', async (t) => {
  const folder = folderWith({ 'sweep.json': readFileSync(join(FOLDER, 'sweep.json')) });
  const { code, stderr } = await cli(folder, ['run', 'sweep.json']);
  t.is(code, 0, stderr);
  const [old, now] = [join(FOLDER, 'sweep-datasets.csv'), join(folder, 'artifacts/tables/sweep/datasets.csv')].map(
    (path) => Papa.parse(readFileSync(path, 'utf8').trim(), { header: true, dynamicTyping: true }),
  );
  t.deepEqual([now.meta.fields, now.data.length], [old.meta.fields, old.data.length]);
  old.data.forEach((row, at) => {
    for (const [column, value] of Object.entries(row).filter(([name]) => !/ci(Low|Upp)er|coverage/i.test(name))) {
      if (typeof value === 'number') near(t, now.data[at][column], value, 1e-9);
      else if (value !== null || !DEFAULTED.includes(column)) t.is(now.data[at][column], value);
    }
  });
});
