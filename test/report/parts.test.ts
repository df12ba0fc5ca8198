// Groups, curves, ratios and figures, as the command shows and writes them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import Papa from 'papaparse';

import { Draws, episodesOf } from '../../bench/coverage/draws.js';
import { readResult, reportFigures } from '../../src/index.js';
import { toCsv } from '../../src/report/csv.js';
import { summary } from '../../src/report/terminal/summary.js';
import { cli, folderWith } from '../support/commands.js';

const WARDS = ['=<b>east</b>', 'inf'];
const draw = new Draws(['parts']);
const rows = episodesOf(1000, 2, (episode) => (step) => {
  const action = draw.coin(0.5);
  const reward = draw.coin(0.2 + 0.4 * action * (episode % 2 === 0 ? 1 : 0));
  return { ward: WARDS[episode % 2], action, reward, done: +(reward === 1 || step === 1) };
});
const folder = folderWith({ 'log.csv': toCsv(Object.keys(rows[0]), rows).replaceAll("'=", '=') });
const read = (name) => readFileSync(join(folder, name), 'utf8');
const ASKED = 'evaluate log.csv --state ward --terminal done --by ward --horizon 1,2 --gamma 1,1.25'.split(' ');
const run = (...more) => cli(folder, [...ASKED, '--policy', 'always 1', '--baseline', 'always 0', ...more]);

let result;
test.before(async (t) => {
  const { stdout, stderr, code } = await run(
    '--json',
    '--csv',
    'r.csv',
    '--report',
    'r.html',
    '--figures',
    'for/paper',
  );
  t.is(code, 0, stderr);
  result = await readResult(join(folderWith({ 'r.json': stdout }), 'r.json'));
});

test('the CSV has a row for each group and each horizon', (t) => {
  const { data } = Papa.parse<Record<string, string>>(read('r.csv'), { header: true, skipEmptyLines: true });
  t.deepEqual(
    data
      .filter(({ gamma }) => gamma === '1.25')
      .map((row) => [row.level, +row.horizon, +row.gainCiLower, +row.ratioUpper, row.verdict]),
    [result, ...result.groups, result.curve[0]].map(({ level = '', horizon = 2, bounds, verdicts }) => [
      level.replace(/^=/, "'="),
      horizon,
      bounds[1].gain.ciLower,
      bounds[1].ratio.upper,
      verdicts[0].verdict,
    ]),
  );
  t.like(data[2], { by: 'ward', episodes: '500', confidence: '0.975' });
});

test('the terminal and the page give the groups, the curve, the ratio and the E-value', (t) => {
  const [text, page] = [summary(result), read('r.html')];
  for (const shown of [text, page]) {
    t.regex(shown, /The gain differs by ward \(p (<|&#60;) 0.001\)/);
    t.regex(shown, /each is at 97.5%/);
    t.regex(shown, /over time/);
    t.true(shown.includes(`risk ratio to always 0 is ${result.bounds[0].ratio.lower.toFixed(3)}`));
    t.regex(shown, /Γ limits the first link and Δ the second/);
  }
  t.regex(text, new RegExp(`ward = inf +500 +undecided +– +${result.groups[1].bounds[0].lower.toFixed(4)} `));
  t.false(page.includes('<b>east'));
});

test("every plot of the report is written in each format, with the page's own spec", (t) => {
  const figures = reportFigures(result);
  t.deepEqual(
    figures.map(({ name }) => name),
    [
      'value',
      'gain',
      'contours',
      'groups',
      'curves',
      'gain-curve',
      'value-baseline',
      'overlap',
      'balance',
      'overlap-baseline',
      'balance-baseline',
    ],
  );
  t.is(read('r.html').split('<figure>').length - 1, figures.length);
  for (const { name, title, spec } of figures) {
    t.deepEqual(JSON.parse(read(`for/paper/${name}.vl.json`)), JSON.parse(JSON.stringify(spec)));
    t.regex(read(`for/paper/${name}.pdf`), /^%PDF/);
    t.regex(read(`for/paper/${name}.png`), /^.PNG/);
    t.true(read('for/paper/captions.txt').includes(`${name}: ${title}.`));
  }
  t.true(read('for/paper/groups.svg').includes('ward = =&lt;b&gt;east'));
});

test('--figures takes a folder, and not a file', async (t) => {
  for (const path of ['log.csv', 'plot.pdf'])
    t.regex((await run('--figures', path)).stderr, /needs the name of a folder/);
});
