import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import Papa from 'papaparse';

import { evaluate, readResult } from '../../src/index.js';
import { reportPage } from '../../src/report/page/page.js';
import { formatFactor } from '../../src/report/words/format.js';
import { inChromium, open } from '../support/browser.js';
import { cli, folderWith, ROOT, writeFiles } from '../support/commands.js';
import { benchmark, byHand } from './by-hand.js';
import { textsOf } from './figures/svg-text.js';

const folder = folderWith();
const at = (name) => join(folder, name);

const COLUMN = '<img src=x>';
const POLICY = '<b>$& &amp; "more"';
const STATE = '</svg><script>alert(1)</script>';
const JAPANESE = '入院時の収縮期血圧と拡張期血圧の差を年齢で調整した値';

function evaluated(analysis) {
  const defaults = { log: at('log.csv'), policy: ['right: always 1'], gamma: [1, 2, 10], bootstrap: 20 };
  return evaluate({ ...defaults, ...analysis }, { surface: true, workers: 1 });
}

async function opened(t, evaluation, viewport) {
  return (await open(t, join(folderWith({ 'r.html': await reportPage(evaluation) }), 'r.html'), viewport)).page;
}

const boxesOf = (page, selector) =>
  page.locator(selector).evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));

test.before(async () => {
  const { stdout } = await cli(folder, ['simulate', 'ope-graph', '--episodes', '2000', '--reveal']);
  const rows = Papa.parse(stdout, { header: true, skipEmptyLines: true }).data;
  const renamed = rows.map(({ u, ...row }) => ({ ...row, state: row.state === '0' ? STATE : row.state, [COLUMN]: u }));
  writeFiles(folder, { 'log.csv': Papa.unparse(renamed), [`${POLICY}.csv`]: 'state,action\n*,1\n' });
});

inChromium('the command’s report is whole, fits a phone, fetches nothing and keeps labels as text', async (t) => {
  const options = ['--policy', `${POLICY}.csv`, '--benchmark', COLUMN, '--json', '--report', 'report.html'];
  const result = JSON.parse((await cli(folder, ['evaluate', 'log.csv', ...options])).stdout);
  const { page, complaints } = await open(t, at('report.html'));

  t.is(await page.locator('.verdict').textContent(), result.verdicts[0].sentence);
  t.is(await page.title(), `“${POLICY}” against current practice`);
  const text = await page.locator('main').textContent();
  for (const part of [STATE, COLUMN, ...result.diagnostics.findings.map((finding) => finding.text)]) {
    t.true(text.includes(part), part);
  }
  t.is(await page.locator('script, img, b').count(), 0);
  t.is(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  t.deepEqual(complaints, []);
});

inChromium('what the report lists is enough to make it again, and names no folder', async (t) => {
  const analysis = {
    version: 1,
    log: at('log.csv'),
    policy: at(`${POLICY}.csv`),
    minimise: true,
    gamma: [1, 3],
    seed: 7,
  };
  const first = folderWith({ 'saved.json': analysis });
  await cli(first, ['evaluate', '--analysis', 'saved.json', '--level', '0.9', '--report', 'r.html']);
  const html = readFileSync(join(first, 'r.html'), 'utf8');
  t.false(html.includes(folder) || html.includes(first));

  const { page } = await open(t, join(first, 'r.html'));
  const second = folderWith({ 'analysis.json': await page.locator('#analysis').textContent() });
  const [terms, details] = await Promise.all(['dt', 'dd'].map((tag) => page.locator(`.made ${tag}`).allTextContents()));
  for (const name of terms.filter((_, i) => details[i].startsWith('SHA-256'))) {
    const bytes = readFileSync(at(name));
    t.is(details[terms.indexOf(name)], `SHA-256 ${createHash('sha256').update(bytes).digest('hex')}`);
    writeFiles(second, { [name]: bytes });
  }
  t.regex(details[terms.indexOf('Release')], /^policy-bounds \d+\.\d+/);
  t.is((await cli(second, ['evaluate', '--analysis', 'analysis.json', '--report', 'r.html'])).code, 0);
  t.is(readFileSync(join(second, 'r.html'), 'utf8'), html);
});

inChromium('a phone’s first screen gives the whole decision', async (t) => {
  const changes = { decisions: 0.25, episodes: 0.57, commonest: [{ state: 'moderate', action: 'drug', share: 0.25 }] };
  const benchmarks = [benchmark('sex', 1.1, 1.1, true, true), benchmark('age', 1.9, 2, false, false)];
  const page = await opened(t, byHand({ verdict: { changes }, benchmarks, own: { noData: 0.2 } }));
  const text = (await page.locator('.measure, .decision').allInnerTexts()).join(' ').replaceAll(/\s+/g, ' ');
  t.regex(text, /chance of recovery.*higher is better.*Better treat.*25% .* 57% of episodes.*drug in state moderate/);
  t.regex(text, /practice 40\.0% 38\.0% to 42\.0% This policy 50\.0% .* Gain \+10\.0 points \+8\.0 to \+12\.0/);
  t.regex(text, /1\.32×.*1\.45×.*Warning.*20% meet.*age \(Γ = 1\.90×.*would not survive.*sex.*would survive/);
  t.true((await boxesOf(page, '.decision'))[0].bottom < 740);
});

inChromium('several policies are compared in one plot, and their verdicts differ without colour', async (t) => {
  const evaluation = await evaluated({
    policy: ['ימין 2: always 1', `${JAPANESE}: always 0`, 'same: as logged'],
    benchmark: [COLUMN],
  });
  const page = await opened(t, evaluation);
  t.deepEqual(await page.locator('.comparison .badge').allTextContents(), ['✓ Better', '✗ Worse', '? Undecided']);
  const borders = await page
    .locator('.decision')
    .evaluateAll((all) => all.map((one) => getComputedStyle(one).borderLeftStyle));
  t.is(new Set(borders).size, 3);
  for (const { right } of await boxesOf(page, 'table:has(th:text-is("Verdict")) td:nth-child(2)')) t.true(right <= 360);
  t.is(await page.locator('th:nth-child(2):text-is("Verdict")').count(), 2);
  t.notRegex(await page.locator('main').innerText(), /\bholds\s*$/im);

  const dots = await boxesOf(page, '.comparison .dot');
  const gains = evaluation.verdicts.map(({ nominal }) => nominal.gain.lower);
  t.true(Math.abs((dots[0].x - dots[2].x) / (dots[1].x - dots[2].x) - gains[0] / gains[1]) < 0.01);

  const names = await page.locator('bdi').allTextContents();
  t.deepEqual([...new Set(names)], ['ימין 2']);
  t.is(names.length, (await page.locator('main').textContent()).split('ימין').length - 1);
});

inChromium('benchmarks that are close, long or Japanese neither collide nor overrun', async (t) => {
  const columns = [`${JAPANESE}その一`, `${JAPANESE}その二`, 'a_very_long_name_'.repeat(6), 'age', 'sex'];
  const benchmarks = columns.map((column, i) => benchmark(column, i < 4 ? 1.2 + i / 1000 : Infinity, 1.3, true, true));
  const surface = {
    gamma: [1, 2, 4],
    delta: [1, 2, Infinity],
    values: [
      [0.1, 0.1, 0.1],
      [0.1, 0, -0.1],
      [0.1, -0.1, -0.3],
    ],
  };
  const page = await opened(t, byHand({ benchmarks, verdict: { surface } }));

  const key = columns.map((column, i) => `${'ABCDE'[i]} ${column}${i < 4 ? '' : ' (its Γ is off the scale)'}`);
  t.deepEqual(await page.locator('.key').allTextContents(), key);
  const letters = await boxesOf(page, 'figure:has(.key) text[font-weight=bold]');
  t.is(letters.length, 5);
  letters.slice(1).forEach(({ left }, i) => t.true(left >= letters[i].right));
  t.is(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

inChromium('every axis label stands at its own value', async (t) => {
  const gammas = [1, 1.5, 2, 4];
  const evaluation = await evaluated({ gamma: gammas, minimise: true });
  const page = await opened(t, evaluation, { width: 1000, height: 800 });
  const [{ overHorizon }] = evaluation.verdicts;
  const { bounds } = evaluation;
  // The first line of dots in each figure, which for Γ is the worst case.
  const plotted = {
    'The value of': bounds.map(({ gamma, upper }) => [gamma, upper]),
    'The change from': bounds.map(({ gamma, gain }) => [gamma, gain.upper]),
    'over the horizon': overHorizon.gains.map(({ horizon, nominal }) => [horizon, nominal.lower]),
  };
  for (const [title, points] of Object.entries(plotted)) {
    const { dots, axes } = await page
      .locator(`[role=img][aria-label*="${title}"]`)
      .first()
      .evaluate((plot) => {
        const centre = (mark) => {
          const { x, y, width, height } = mark.getBoundingClientRect();
          return [x + width / 2, y + height / 2];
        };
        const ticks = [...plot.querySelectorAll('.role-axis-tick')];
        return {
          dots: [...plot.querySelector('.mark-symbol').children].map(centre),
          axes: [...plot.querySelectorAll('.role-axis-label')].map((labels, axis) =>
            [...labels.children].map((label, i) => [label.textContent, centre(ticks[axis].children[i])[axis]]),
          ),
        };
      });
    t.is(axes.length, 2);
    axes.forEach((labels, axis) => {
      const [from, to] = [0, points.length - 1].map((i) => ({ value: points[i][axis], pixel: dots[i][axis] }));
      for (const [label, pixel] of labels) {
        const value = Number(label.replace('−', '-'));
        const expected = from.pixel + ((value - from.value) / (to.value - from.value)) * (to.pixel - from.pixel);
        t.true(Math.abs(pixel - expected) < 1.5, `${title}: ${label} is at ${pixel}, not ${expected}`);
      }
    });
  }
});

test('the plots name the worst and best case, the fresh bound and the tipping point', async (t) => {
  const html = await reportPage(byHand());
  const [value, gain] = html.match(/<svg.*?<\/svg>/gs).map(textsOf);
  for (const label of ['worst case', 'best case', 'worst, if new', 'current practice'])
    t.true(value.includes(label), label);
  t.true(gain.includes(`tips at ${formatFactor(1.329)}`));
  t.true(
    html.includes(
      '<td>2×</td><td>30.0%</td><td>70.0%</td><td>28.0% to 72.0%</td><td>−12.0 to +32.0</td><td>35.0% to 65.0%</td>',
    ),
  );
});

test('overlap and balance are plotted, for one decision or many', async (t) => {
  const balance = [{ covariate: 'age', before: 0.4, after: 0.02 }];
  for (const steps of [1, 30]) {
    const overlap = Array.from({ length: steps }, (_, step) => ({
      step,
      episodes: 5000,
      effective: 3000 / (step + 1),
    }));
    const html = await reportPage(byHand({ fit: 'regression', own: { overlap, balance } }));
    t.regex(html, /Overlap for treat.*effective.*Balance for treat.*<div>age<\/div>.*class="ring".*class="dot"/s);
  }
});

const TABLE = 'state,action,next_state,reward,terminal,weight\ns,0,s,0,1,6\ns,0,s,1,1,4\ns,1,s,0,1,3\ns,1,s,1,1,7\n';
function fromTable() {
  const files = folderWith({ 't.csv': TABLE, 'i.csv': 'state,weight\ns,1\n' });
  return evaluated({ log: undefined, table: join(files, 't.csv'), initial: join(files, 'i.csv'), horizon: 1 });
}
const chain = () =>
  Array.from({ length: 400 }, (_, step) => ({
    episode: step >> 4,
    step: step % 16,
    state: step % 2,
    action: Number(step % 3 > 0),
    reward: step % 5,
  }));

const VARIANTS = {
  'no intervals': [() => evaluated({ bootstrap: 0 }), /Sampling error is not allowed for/],
  'one Γ': [() => evaluated({ gamma: [2] }), /<td>2×<\/td>/],
  'an infinite Γ and several Δ': [() => evaluated({ gamma: [1, Infinity], delta: [2, Infinity] }), /with Δ = 2×/],
  'a binary confounder': [() => evaluated({ binary: 0.3, confoundedSteps: 1 }), /probability 0\.3.*the first decision/],
  NKYB: [() => evaluated({ nkyb: true }), /only the first decision/],
  'a steady state': [
    () => evaluated({ log: chain(), episodeEnd: 'censored', steadyState: true, gamma: [1, 2], bootstrap: 0 }),
    /per step in the long run/,
  ],
  'a table': [fromTable, /a table has no episodes/],
  'a policy that changes nothing': [() => evaluated({ policy: ['same: as logged'] }), /acts as current practice does/],
  'pairs treated as unseen': [() => evaluated({ minCount: 400 }), /fewer than 400 rows/],
  'version 1': [() => readResult(join(ROOT, 'test/fixtures/version-1/result.json')), /<th scope="col">Gain<\/th>/],
  'no values at Γ = 1': [
    () => byHand({ verdict: { nominal: undefined }, diagnostics: { policies: [] } }),
    /Current practice<\/dt><dd>40\.0%/,
  ],
};
for (const [name, [make, wording]] of Object.entries(VARIANTS)) {
  test(`the report describes a result with ${name}`, async (t) => {
    const html = await reportPage(await make());
    t.regex(html, wording);
    t.notRegex(html, /NaN|undefined|Infinity|\[object/);
  });
}
