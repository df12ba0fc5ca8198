import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'ava';
import Papa from 'papaparse';
import { lastValueFrom, toArray } from 'rxjs';

import { paper } from '../../pipelines/index.js';
import { runStudy } from '../../src/commands/run/run.js';
import { textsOf } from '../report/figures/svg-text.js';
import { ENVIRONMENTS, fixed, tableRow, tableUnder } from './page.js';

const FIGURES = [
  'toy-transitions',
  'bounds',
  'rectangularity',
  'p-0.1',
  'p-0.4',
  'p-0.45',
  'nkyb-spread',
  'horizon',
  'any-confounder',
  'persistence',
];
const TABLES = ['environments', 'tightness', 'nkyb-true-gamma', 'nkyb-same-gamma'];

/** At Γ = 2, 4 and 10: ours with infinite data, and NKYB on a million episodes, with the unit that it was rounded to. */
const LARGE_SAMPLE = {
  toy: { ours: [0.3551, 0.1911, -0.0288], nkyb: [0.383, 0.245, 0.004], unit: 0.001 },
  'ope-graph': { ours: [0.6043, 0.4355, 0.0921], nkyb: [0.468, 0.284, 0.086], unit: 0.001 },
  'ope-mc': { ours: [-15.768, -15.925, -16.23] },
  'ope-gridworld': { ours: [-0.3931, -0.4289, -0.4663], nkyb: [-0.54, -0.82, -1.47], unit: 0.01 },
};

const artifacts = mkdtempSync(join(tmpdir(), 'paper-'));
const read = (path, folder = artifacts) => readFileSync(join(folder, path), 'utf8');
const table = (name, folder) =>
  Papa.parse(read(`tables/${name}.csv`, folder), { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
const within = (rows, env) => rows.filter((row) => row.env === env);
let events;
const rowsOf = (name) => events.find(({ pipeline, final }) => pipeline === name && final).rows;

test.before(async () => {
  events = await lastValueFrom(runStudy({ name: 'paper', pipelines: paper }, { artifacts }).pipe(toArray()));
});
test.after.always(() => rmSync(artifacts, { recursive: true, force: true }));

test('every figure is drawn without a warning, in every format, and is on the page', (t) => {
  t.deepEqual(
    events.filter(({ type }) => type === 'failed'),
    [],
  );
  const gallery = read('figures/index.html');
  for (const name of FIGURES) {
    for (const extension of ['vl.json', 'png', 'pdf'])
      t.true(existsSync(join(artifacts, 'figures', `${name}.${extension}`)));
    const svg = read(`figures/${name}.svg`);
    t.true(gallery.replaceAll('&#39;', "'").includes(encodeURIComponent(svg)), name);
    const titles = name === 'toy-transitions' ? ['u = 0', 'u = 1'] : ENVIRONMENTS;
    t.deepEqual(
      textsOf(svg).filter((text) => titles.includes(text)),
      titles,
    );
  }
});

test('the committed tables are the computed ones', (t) => {
  for (const name of TABLES)
    t.deepEqual(table(name, 'artifacts'), table(name), `${name}.csv is stale: run make figures`);
});

test('the same-Γ table has its promised columns, and its intervals hold the large-sample values', (t) => {
  const rows = table('nkyb-same-gamma');
  t.deepEqual(Object.keys(rows[0]).slice(0, 5), ['env', 'gamma', 'nominal', 'nkyb', 'ours']);
  for (const { env, nominal } of table('environments')) {
    const { unit = 0, ...methods } = LARGE_SAMPLE[env];
    t.deepEqual(
      within(rows, env).map(({ gamma }) => gamma),
      [2, 4, 10],
    );
    for (const [method, values] of Object.entries({ ...methods, nominal: [nominal, nominal, nominal] })) {
      const slack = method === 'nkyb' ? unit / 2 : 0;
      within(rows, env).forEach((row, i) => {
        const [low, high] = [row[`${method}CiLower`] - slack, row[`${method}CiUpper`] + slack];
        t.true(low <= values[i] && values[i] <= high, `${env} ${method}: ${values[i]} against [${low}, ${high}]`);
      });
    }
  }
});

test('on ope-mc NKYB is far less stable than the robust MDP, and can pass the nominal value', (t) => {
  const rows = within(table('nkyb-same-gamma'), 'ope-mc');
  for (const row of rows) t.true(row.nkybCiUpper - row.nkybCiLower > 50 * (row.oursCiUpper - row.oursCiLower));
  t.true(rows[0].nkyb > rows[0].nominal);
});

test('at its own true Γ NKYB is the looser bound everywhere', (t) => {
  const facts = table('environments');
  table('nkyb-true-gamma').forEach(({ gamma, nkybGamma, nkybCiUpper, oursCiLower }, i) => {
    t.deepEqual([gamma, nkybGamma], [facts[i].trueGamma, facts[i].nkybGamma]);
    t.true(nkybCiUpper < oursCiLower);
  });
});

test('the bounds hold the true value for a fresh confounder, and miss it on ope-mc for a lasting one', (t) => {
  const { bounds, facts } = rowsOf('persistence');
  t.is(bounds.length, 4 * 2 * 3);
  for (const { env, persistent, lower, upper } of bounds) {
    const truth = within(facts, env)[0][persistent ? 'persistentTrueValue' : 'trueValue'];
    t.is(lower <= truth && truth <= upper, !(persistent && env === 'ope-mc'), env);
  }
});

test('no p takes the robust MDP under the any-confounder floor', (t) => {
  const rows = rowsOf('any-confounder');
  for (const floor of rows.filter(({ estimator }) => estimator === 'any-confounder')) {
    const curve = within(rows, floor.env).filter(({ gamma, p }) => gamma === floor.gamma && p !== undefined);
    t.is(curve.length, 50);
    t.true(curve.every(({ lower }) => lower >= floor.lower - 1e-9));
  }
});

test('in the horizon figure the last step adds what the steady-state bound says', (t) => {
  const { endless } = rowsOf('horizon');
  const at = (horizon) => endless.find((row) => row.horizon === horizon).lower;
  t.true(Math.abs(at(200) - at(199) - at(undefined)) < 1e-4);
});

test('the page gives the computed environments', (t) => {
  const published = table('nkyb-same-gamma');
  const rows = table('environments').map(({ env, nominal, nominalWithAppendixSlippage: stated }) =>
    tableRow(
      env,
      fixed(within(published, env)[0].publishedNominal),
      fixed(nominal),
      stated ? fixed(stated) : 'the same',
    ),
  );
  t.deepEqual(tableUnder('Slippage'), rows);
});

const withInterval = (row, name) => {
  const decimals = row.env === 'ope-mc' ? 2 : 3;
  const [value, low, high] = ['', 'CiLower', 'CiUpper'].map((part) => fixed(row[name + part], decimals));
  return `${value} [${low}, ${high}]`;
};

test('the page gives the computed comparisons with NKYB', (t) => {
  t.deepEqual(
    tableUnder('The same Γ (appendix Table 1)'),
    table('nkyb-same-gamma').map((row) =>
      tableRow(
        row.env,
        row.gamma,
        fixed(row.publishedOurs),
        withInterval(row, 'ours'),
        fixed(row.publishedNkyb),
        withInterval(row, 'nkyb'),
      ),
    ),
  );
  t.deepEqual(
    tableUnder('Each method at its true Γ'),
    table('nkyb-true-gamma').map((row) =>
      tableRow(
        row.env,
        fixed(row.gamma, 2),
        withInterval(row, 'ours'),
        fixed(row.nkybGamma, 2),
        withInterval(row, 'nkyb'),
      ),
    ),
  );
});

test('the page gives the computed tightness, and no witness falls below its bound', (t) => {
  const rows = table('tightness');
  t.is(rows.length, 4 * 3 * 2);
  t.true(rows.every(({ gap }) => gap >= 0));
  const largest = (env, longer) =>
    Math.max(
      ...within(rows, env)
        .filter((_, i) => i % 2 === longer)
        .map(({ gap }) => gap),
    );
  t.deepEqual(
    tableUnder('Tightness'),
    ENVIRONMENTS.map((env) => tableRow(env, fixed(largest(env, 0)), fixed(largest(env, 1)))),
  );
});
