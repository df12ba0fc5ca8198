// Each part of the report, read against the data and against the verdict above it.
import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import test from 'ava';

import { evaluate, evaluationCsv, reportPage } from '../../../src/index.js';
import { summary } from '../../../src/report/terminal/summary.js';
import { worded } from '../../../src/report/words/worded.js';
import { inChromium, open } from '../../support/browser.js';
import { folderWith } from '../../support/commands.js';
import { near } from '../../support/models.js';
import { benchmark, byHand } from '../by-hand.js';

/** `size` single decisions, of which a share `rate` pay 1. `u` is 1 for slightly more of those who get a. */
const group = (action, size, rate, state = 'x') =>
  Array.from({ length: size }, (_, row) => ({
    state,
    action,
    reward: Number(row < rate * size),
    u: Number(row % 20 < (action === 'a' ? 11 : 9)),
    pick: 'a',
  }));
/** Current practice is worth 0.6. Against it, a gains 0.2 − 0.1 (Γ − 1) at worst. */
const LOG = [...group('a', 200, 0.8), ...group('b', 200, 0.4)];

const ask = (options) =>
  evaluate({ log: LOG, policy: 'always a', gamma: [1, 1.25, 2], ...options }, { surface: true, workers: 1 });
const textOf = async (result) =>
  (await reportPage(result))
    .replaceAll(/<(style|svg).*?<\/\1>/gs, '')
    .replaceAll(/<[^>]+>/g, ' ')
    .replaceAll(/&#(\d+);/g, (_, code) => String.fromCodePoint(code))
    .replaceAll(/\s+/g, ' ');
const opened = async (t, result, viewport) =>
  (await open(t, join(folderWith({ 'r.html': await reportPage(result) }), 'r.html'), viewport)).page;

test('a benchmark gives the gain at its own Δ and at any Δ, each under its name', async (t) => {
  const result = await ask({ benchmark: ['u'], delta: [1.2] });
  const [{ gamma, delta, atYardstick }] = result.benchmarks;
  const { bounds } = await ask({ gamma: [gamma.yardstick], delta: [delta.yardstick, Infinity] });
  near(t, atYardstick[0].atAnyDelta.gain.lower, 0.2 - 0.1 * (gamma.yardstick - 1), 1e-9);
  const [, ...ends] =
    /Gain at Δ = [\d.]+×, 95% interval Gain at any Δ, 95% interval always a still better, at any Δ (\S+) to (\S+) points (\S+) to (\S+) points/.exec(
      await textOf(result),
    );
  bounds
    .flatMap(({ gain }) => [gain.ciLower, gain.ciUpper])
    .forEach((end, at) => near(t, Number(ends[at]), 100 * end, 0.05));
  t.true(Number(ends[2]) < Number(ends[0]));
});

test('the opening table says that "never" rests on the limit on Δ', async (t) => {
  const policy = ['always a', 'always b'];
  t.regex(await textOf(await ask({ policy, delta: [1.05] })), /always a ✓ Better never if Δ ≤ 1\.05×/);
  t.notRegex(await textOf(await ask({ policy })), /if Δ ≤|Better never/);
});

inChromium('the shading starts where the verdict tips, with or without a frontier of intervals', async (t) => {
  const result = await ask({});
  const [verdict] = result.verdicts;
  t.true(verdict.tippingGammaCi < 0.8 * verdict.tippingGamma);
  const older = { ...verdict, frontier: verdict.frontier.map(({ delta, gamma }) => ({ delta, gamma })) };
  for (const shown of [verdict, older]) {
    const page = await opened(t, { ...result, verdicts: [shown] });
    const plot = page.locator('[role=img][aria-label*="each Γ and Δ"]');
    const { x, width } = await plot.locator('.mark-area path').evaluate((shading) => {
      const box = shading.getBBox();
      return { x: box.x, width: box.x + box.width };
    });
    near(t, verdict.surface.gamma.at(-1) ** (x / width), verdict.tippingGammaCi, 0.01);
  }
});

test('at each Δ of the frontier, a benchmark’s among them, the interval of the gain ends at 0', async (t) => {
  const log = LOG.map((row, at) => ({ ...row, u: Number(at % 10 < 4 + 2 * row.reward) }));
  const { verdicts, benchmarks } = await ask({ log, benchmark: ['u'] });
  const { frontier } = verdicts[0];
  t.true(frontier.some(({ delta }) => delta === benchmarks[0].delta.yardstick));
  const tipping = frontier.filter(({ gammaCi }) => gammaCi < Infinity);
  t.true(tipping.length > 3);
  for (const { delta, gammaCi } of tipping) {
    const { bounds } = await evaluate({ log, policy: 'always a', gamma: [gammaCi], delta: [delta] }, { brief: true });
    near(t, bounds[0].gain.ciLower, 0, 1e-3);
  }
});

inChromium('a comparison bar crosses 0 if the verdict tips before its Γ', async (t) => {
  const log = [...group('a', 200, 0.6), ...group('b', 200, 0.44)];
  const result = await ask({ log, policy: ['always a', 'always b'] });
  const { tippingGamma, tippingGammaCi } = result.verdicts[0];
  t.true(tippingGammaCi < 1.25 && tippingGamma > 1.25);
  const page = await opened(t, result);
  const ends = (line) =>
    page
      .locator(`.comparison ${line}`)
      .first()
      .evaluate(({ x1, x2 }) => [x1.baseVal.value, x2.baseVal.value]);
  const [[from, to], [zero]] = [await ends('.wide'), await ends('.rule')];
  const { gain } = result.bounds[1];
  near(t, (from - zero) / (to - zero), gain.ciLower / gain.ciUpper, 0.01);
  t.true(from < zero);
});

test('the card and the terminal give the filter and the dropped rows, and the card the rules', async (t) => {
  const log = [...LOG, ...group('a', 30, 1, 'y'), ...group(null, 7, 1)];
  const result = await ask({
    log,
    policy: 'new: a if u == 1 else as logged',
    baseline: 'old: always b',
    covariates: 'u',
    where: ['d.state != "y"'],
    dropMissing: true,
  });
  const scope =
    'Only rows where d.state != "y" count. Not used: 7 rows skipped for a missing value, 30 rows filtered out.';
  const [card] = (await textOf(result)).split('If nothing was hidden');
  for (const part of ['The rule: a if u == 1 else as logged', 'baseline’s rule: always b', scope])
    t.true(card.includes(part), part);
  t.true(summary(result).includes(scope));
  t.notRegex(await textOf(await ask({})), /The rule:|Only rows|Not used/);
});

test('the card gives the rule that a file holds', async (t) => {
  const policy = join(folderWith({ 'plan.txt': 'a if state == "x" else b\n' }), 'plan.txt');
  t.regex(await textOf(await ask({ policy })), /Better plan The rule: a if state == "x" else b It departs/);
});

test('the report says how each covariate was read, and how many of its values are blank', async (t) => {
  const log = LOG.map((row, at) => ({ ...row, mass: at % 50 ? `${60 + (at % 31)}.5 kg` : null, ward: 'ABC'[at % 3] }));
  const text = await textOf(await ask({ log, covariates: 'mass,ward,u' }));
  t.regex(text, /Covariate Read as Blank rows mass a number, in kg 8 ward 3 categories 0 u a number 0/);
  t.notRegex(await textOf(await ask({})), /Read as/);
});

test('a policy that was fitted apart has its own fit’s words, and only its own benchmarks', async (t) => {
  const first = byHand({ benchmarks: [benchmark('age', 1.1, 1.1, true, true)], own: { noData: 0.2 } });
  const copied = (rows, own) => [...rows, ...rows.map((row) => ({ ...row, policy: 'model', ...own }))];
  const result = worded({
    ...first,
    fitReason: 'asked',
    bounds: copied(first.bounds),
    verdicts: copied(first.verdicts, { fit: 'regression', fitReason: 'policy column' }),
    diagnostics: { ...first.diagnostics, policies: copied(first.diagnostics.policies) },
  });
  t.regex(summary(result), /\(treat\).*meet a state and action.*\n.*\(model\).*reach a history/);
  t.deepEqual(
    result.verdicts.map(({ sentence }) => sentence.includes('the state holds')),
    [true, false],
  );
  t.notRegex(summary(result), /verdict that model/);
  const text = await textOf(result);
  t.is(text.split('Compare the recorded').length - 1, 1);
  t.regex(text, /The state holds all that matters.*The regressions capture/);
  t.regex(evaluationCsv(result), /^model,.*,regression,/m);
});

test('a verdict on a policy column assumes that its model has not seen these rows', async (t) => {
  const { verdicts } = await ask({ policy: ['always a', 'model: column pick'] });
  t.notRegex(verdicts[0].sentence, /trained/);
  t.regex(verdicts[1].sentence, /model behind model is assumed not to have been trained on these rows/);
  t.regex(
    (await ask({ baseline: 'column pick', policy: 'always b' })).verdicts[0].sentence,
    /behind column pick .* trained/,
  );
});

test('a verdict that tips under 1.1× once sampling error is allowed for is fragile', async (t) => {
  const weak = await ask({ log: [...group('a', 200, 0.56), ...group('b', 200, 0.44)] });
  t.true(weak.verdicts[0].tippingGammaCi < 1.1 && weak.verdicts[0].tippingGamma > 1.1);
  t.regex(await textOf(weak), /✓ Better Fragile always a/);
  t.regex(summary(weak), /The verdict is fragile/);
  for (const verdict of [{ tippingGammaCi: 1.1 }, { verdict: 'undecided', tippingGammaCi: 1 }]) {
    t.notRegex((await textOf(byHand({ verdict }))) + summary(byHand({ verdict })), /fragile/i);
  }
});

test('an undecided verdict names whichever cause widens the gain more', async (t) => {
  const verdictOn = async (...groups) => (await ask({ log: groups.flat(), gamma: [1, 2] })).verdicts[0];
  // Two rows in 102 have no data on a, so the bounds straddle 0. But the interval is far wider.
  const noisy = await verdictOn(group('a', 50, 0.5), group('b', 50, 0.5), group('b', 1, 1, 'y'), group('b', 1, 0, 'y'));
  t.true(noisy.nominal.gain.lower < 0 && noisy.nominal.gain.upper > 0);
  t.regex(noisy.sentence, /sampling error could explain the difference\. Missing data matter less\./);
  // Half have no data, and the bounds just miss 0.
  const gappy = await verdictOn(group('a', 100, 0.8), group('b', 100, 0.38), group('b', 200, 0.2, 'y'));
  t.true(gappy.nominal.gain.lower > 0);
  t.regex(gappy.sentence, /missing data leave room for either to be better\. Sampling error matters less\./);
  t.is((await verdictOn(group('a', 4, 0.5), group('b', 4, 0.5))).cause, 'sampling error');
});

test('a baseline has its own bounds, in the report and the terminal', async (t) => {
  const result = await ask({ baseline: 'always b' });
  // At Γ = 2 weights lie between 0.75 and 1.5, so b is worth from 0.3 to 0.55.
  t.regex(await textOf(result), /Bounds on the baseline, “always b” .* none 40\.0% 40\.0% .* 2× 30\.0% 55\.0%/);
  t.regex(summary(result), /The baseline, always b:\n.*\n {2}none +0\.4000 +0\.4000.*\n.*\n {2}2× +0\.3000 +0\.5500/);
});

test('chances are percentages throughout the report, its findings included', async (t) => {
  const result = await ask({});
  const { confounding, sampling } = result.diagnostics.policies[0].width;
  const text = await textOf(result);
  t.regex(text, /plain regression gives 80\.0%, inverse weighting 80\.0%/);
  near(t, Number(/range is ([\d.]+) points wide/.exec(text)[1]), 100 * (confounding + sampling), 0.01);
  const own = { stillRunning: 0.5, beyondHorizon: { horizon: 10, lower: 0.2, upper: 0.25 } };
  t.regex(await textOf(byHand({ own })), /would add 20 to 25 points/);
  t.regex(summary(result, { diagnostics: true }), /plain regression gives 0\.8000/);
});

test('a single decision says nothing of factors that last or are new at each step', async (t) => {
  for (const hidden of ['lasting', 'fresh']) {
    const result = await ask({ hidden, policy: ['always a', 'always b'], delta: [2] });
    const [shown] = (await textOf(result)).split('How this was made');
    t.notRegex(shown + summary(result, { diagnostics: true }), /each step|every step|\blast(s|ing)?\b/i);
    t.notRegex(await reportPage(result), /if new/);
  }
});

inChromium(
  'on a phone no number is split, and a table that is too wide shows it and scrolls by keyboard',
  async (t) => {
    const log = LOG.map((row) => ({ ...row, reward: 1e12 * (1 + row.reward) }));
    const page = await opened(t, await ask({ log }));
    t.is(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    const split = await page.locator('.values dd, td').evaluateAll((cells) =>
      cells.flatMap(({ firstChild: text }) =>
        [...(text?.data?.matchAll(/\S*\d\S*/g) ?? [])].filter(({ index, 0: number }) => {
          const range = new Range();
          range.setStart(text, index);
          range.setEnd(text, index + number.length);
          return range.getClientRects().length > 1;
        }),
      ),
    );
    t.deepEqual(split, []);

    const wide = page.locator('.scroll').first();
    await wide.evaluate((box) => (box.firstChild.style.visibility = 'hidden'));
    const fitting = await wide.screenshot({ style: '.scroll { background: none }' });
    t.false(fitting.equals(await wide.screenshot()), 'its edge is shaded');
    await wide.focus();
    await page.keyboard.press('ArrowRight');
    await page.waitForFunction((box) => box.scrollLeft > 0, await wide.elementHandle(), { timeout: 30_000 });
  },
);

inChromium('the report passes axe, and its usual tables fit a phone', async (t) => {
  const result = await ask({ policy: ['always a', 'as logged'], baseline: 'always b', benchmark: ['u'], delta: [2] });
  const [first, second] = result.verdicts;
  const page = await opened(t, {
    ...result,
    verdicts: [
      { ...first, tippingGammaCi: 1.05 },
      { ...second, verdict: 'undecided' },
    ],
  });
  t.deepEqual(
    (await new AxeBuilder({ page }).analyze()).violations.map(({ id }) => id),
    [],
  );
  t.false(await page.locator('.scroll').evaluateAll((all) => all.some((box) => box.scrollWidth > box.clientWidth)));
});
