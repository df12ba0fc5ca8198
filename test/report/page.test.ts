import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import test from 'ava';
import Papa from 'papaparse';

import { formatFactor } from '../../src/report/words/format.js';
import { reportPage } from '../../src/report/page/page.js';
import { evaluate } from '../../src/commands/evaluate/evaluate.js';
import { inChromium, open } from '../support/browser.js';
import { countMarks, textsOf } from './figures/svg-text.js';

const folder = mkdtempSync(join(tmpdir(), 'report-'));
const at = (name) => join(folder, name);
const MAIN = resolve('dist/src/cli/main.js');
const command = async (...words) =>
  (await promisify(execFile)(process.execPath, [MAIN, ...words], { cwd: folder })).stdout;

const COLUMN = '<img src=x>';
const POLICY = '<b>$& &amp; "more"';
const STATE = '</svg><script>alert(1)</script>';

async function reportOn(analysis) {
  const defaults = { log: at('log.csv'), policy: ['right: always 1'], gamma: [1, 2, 10], bootstrap: 20 };
  const evaluation = await evaluate({ ...defaults, ...analysis }, { surface: true, workers: 1 });
  const html = await reportPage(evaluation);
  return { evaluation, html, figures: html.match(/<svg.*?<\/svg>/gs) };
}

test.before(async () => {
  const simulated = async (...options) =>
    Papa.parse(await command('simulate', ...options), { header: true, skipEmptyLines: true }).data;
  const rows = await simulated('ope-graph', '--episodes', '600', '--reveal');
  writeFileSync(
    at('log.csv'),
    Papa.unparse(rows.map(({ u, ...row }) => ({ ...row, state: row.state === '0' ? STATE : row.state, [COLUMN]: u }))),
  );
  writeFileSync(at('lasting.csv'), Papa.unparse(await simulated('toy', '--episodes', '600', '--persistent')));
  writeFileSync(at(`${POLICY}.csv`), 'state,action\n*,1\n');
});
test.after.always(() => rmSync(folder, { recursive: true, force: true }));

inChromium('the command’s report is whole, fits a phone, fetches nothing and keeps labels as text', async (t) => {
  const options = ['--policy', `${POLICY}.csv`, '--benchmark', COLUMN, '--bootstrap', '20', '--seed', '7'];
  const result = JSON.parse(await command('evaluate', 'log.csv', ...options, '--json', '--report', 'report.html'));
  const { page, complaints } = await open(t, at('report.html'));

  t.is(await page.locator('.verdict').textContent(), result.verdicts[0].sentence);
  t.is(await page.title(), `“${POLICY}” against current practice`);
  const text = await page.locator('main').textContent();
  const hash = createHash('sha256')
    .update(readFileSync(at('log.csv')))
    .digest('hex');
  for (const part of [
    STATE,
    hash,
    'Seed7',
    result.data.command,
    ...result.diagnostics.findings.map((finding) => finding.text),
  ]) {
    t.true(text.includes(part), part);
  }
  t.true((await page.locator('svg text').allTextContents()).includes(COLUMN));
  t.is(await page.locator('svg').count(), 2);
  t.is(await page.locator('script, img, b').count(), 0);
  t.is(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  t.deepEqual(complaints, []);
});

test('each policy has its bounds at each Δ, with bands, and the same evaluation gives the same page', async (t) => {
  const { evaluation, html, figures } = await reportOn({
    policy: ['right: always 1', 'left: always 0'],
    delta: [2, Infinity],
  });
  t.deepEqual(
    evaluation.verdicts.map(({ verdict }) => verdict),
    ['better', 'worse'],
  );
  evaluation.verdicts.forEach(({ tippingGamma }, i) => {
    const [bounds, contours] = figures.slice(2 * i);
    t.deepEqual([countMarks(bounds, 'line'), countMarks(bounds, 'area')], [4, 4]);
    t.true(textsOf(bounds).includes(`tips at ${formatFactor(tippingGamma)}`));
    t.is(countMarks(contours, 'area'), 1);
    t.true(['current practice', '∞'].every((label) => textsOf(contours).includes(label)));
  });
  for (const { lower, upper } of evaluation.bounds) {
    t.true(html.includes(`<td>${lower.toFixed(4)}</td><td>${upper.toFixed(4)}</td>`.replaceAll('-', '−')));
  }
  t.is(await reportPage(evaluation), html);
});

test('a failed Markov test or verification shows at the top', async (t) => {
  const { evaluation, html } = await reportOn({ log: at('lasting.csv') });
  t.regex(html, /class="verdict doubtful">.*?fails the Markov test/);
  t.regex(html, /signs of one, so the bounds may not hold/);
  t.notRegex(html, /Do not use them/);
  const verification = { backups: 5, largestDifference: 0.1, largestViolation: 0, passed: false };
  t.regex(await reportPage({ ...evaluation, verification }), /Do not use them/);
});

const VARIANTS = {
  'no bootstrap': [{ bootstrap: 0 }, /Nothing here allows for sampling error/, 2],
  'one Γ': [{ gamma: [2] }, /<td>2×<\/td>/, 2],
  'an infinite Γ': [{ gamma: [1, Infinity] }, /<tr><td>no limit<\/td><td>−/, 2],
  'a binary confounder on the first step': [
    { binary: 0.3, confoundedSteps: 1 },
    /probability 0\.3.*only the first decision/s,
    2,
  ],
  NKYB: [{ nkyb: true }, /under two values of the factor/, 1],
  'a policy that changes nothing': [{ policy: ['same: as logged'] }, /cannot be told apart/, 1],
  'pairs treated as unseen': [{ minCount: 120 }, /fewer than 120 rows/, 2],
};
for (const [name, [analysis, wording, figureCount]] of Object.entries(VARIANTS)) {
  test(`the report describes an evaluation with ${name}`, async (t) => {
    const { html, figures } = await reportOn(analysis);
    t.regex(html, wording);
    t.is(figures.length, figureCount);
    t.notRegex(html, /NaN|undefined|Infinity|\[object/);
  });
}
