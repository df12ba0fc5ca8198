import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import Papa from 'papaparse';

import { tabulated } from '../../src/environments/mdp.js';
import { evaluate, improve } from '../../src/index.js';
import { cli, folderWith } from '../support/commands.js';
import { near } from '../support/models.js';

/** In each of two states, of 500 rows each, action a pays 1 in 80% and action b in 40%. */
const log = tabulated(2000, (row) => ({
  state: row % 2 ? 'odd' : 'even',
  action: row < 1000 ? 'a' : 'b',
  reward: Number(row < 800 || row >= 1600),
}));

for (const fit of ['tables', 'regression']) {
  for (const hidden of ['lasting', 'fresh']) {
    const ask = (options) => evaluate({ log, fit, hidden, gamma: [1, 2], ...options });
    const tolerance = fit === 'tables' ? 1e-5 : 0.02;

    test(`one policy against another has the gain worked out by hand (${fit}, ${hidden})`, async (t) => {
      const { bounds, verdicts, baseline } = await ask({ policy: 'always a', baseline: 'none: always b' });
      t.is(baseline, 'none');
      near(t, bounds[0].gain.lower, 0.4, tolerance);
      near(t, bounds[0].gain.ciUpper - bounds[0].gain.ciLower, 2 * 1.96 * Math.sqrt((0.16 + 0.24) / 1000), 0.01);
      // At Γ = 2 weights lie between 0.75 and 1.5, so a is worth at least 0.7 and b at most 0.55.
      near(t, bounds[1].gain.lower, 0.15, tolerance);
      near(t, bounds[1].baseline.upper, 0.55, tolerance);
      near(t, verdicts[0].tippingGamma, 3, 20 * tolerance);
      t.true(verdicts[0].tippingGammaCi > 2 && verdicts[0].tippingGammaCi < verdicts[0].tippingGamma);
    });

    test(`a single decision is charged no confounding where the two agree (${fit}, ${hidden})`, async (t) => {
      const { bounds, verdicts } = await ask({
        policy: ['always a', 'a if state == "odd" else b'],
        baseline: 'always a',
      });
      t.like(verdicts, [{ verdict: 'undecided', cause: 'no difference' }, { verdict: 'worse' }]);
      near(t, bounds[1].gain.upper - bounds[1].gain.lower, 0, 1e-9);
      near(t, bounds[3].gain.upper, -0.15 / 2, tolerance);
      t.like(verdicts[1].changes, { decisions: 0.5, commonest: [{ state: 'even', action: 'b', share: 0.5 }] });
    });

    test(`when lower is better the verdict turns and the values do not (${fit}, ${hidden})`, async (t) => {
      const [higher, lower] = [await ask({ policy: 'always b' }), await ask({ policy: 'always b', minimize: true })];
      t.deepEqual(lower.bounds, higher.bounds);
      t.like(higher.verdicts, [{ verdict: 'worse' }]);
      t.like(lower.verdicts, [{ verdict: 'better', tippingGammaCi: higher.verdicts[0].tippingGammaCi }]);
      t.like(lower.outcome, { better: 'lower', isChance: true });
    });
  }
}

test('an action that was never tried in a state leaves the verdict undecided for missing data', async (t) => {
  const thin = log.filter(({ state, action }) => state === 'odd' || action === 'b');
  t.like((await evaluate({ log: thin, policy: 'always a' })).verdicts, [
    { verdict: 'undecided', cause: 'missing data' },
  ]);
});

test('a benchmark is survived only if the verdict also survives sampling error', async (t) => {
  // The column shifts the odds of a by 1.5 either way, and goes with the reward as far as it can.
  const rows = tabulated(400, (row) => {
    const [isA, place] = [row < 200, row % 200];
    return {
      state: 'x',
      action: isA ? 'a' : 'b',
      reward: Number(place < (isA ? 135 : 90)),
      sex: Number(place < (isA ? 120 : 80)),
    };
  });
  const at = async (bootstrap) => evaluate({ log: rows, policy: 'always a', benchmark: ['sex'], bootstrap });
  const [exact, sampled] = [await at(0), await at(200)];
  t.true(sampled.verdicts[0].tippingGammaCi < sampled.benchmarks[0].gamma.yardstick);
  t.like(exact.benchmarks[0].atYardstick, [{ verdictHolds: true, holdsAtAnyDelta: true }]);
  t.like(sampled.benchmarks[0].atYardstick, [{ verdictHolds: false, holdsAtAnyDelta: false }]);
});

test('improve follows the way that is better, and writes only what it can certify', async (t) => {
  t.like(await improve({ log, gamma: 1.5 }), { certified: true, policy: 'state,action\neven,a\nodd,a\n*,*\n' });
  t.like(await improve({ log, gamma: 1.5, minimise: true }), {
    certified: true,
    policy: 'state,action\neven,b\nodd,b\n*,*\n',
  });
  const marginal = await improve({ log, gamma: 2.7 });
  t.like(marginal, { certified: false, policy: 'state,action\n*,*\n' });
  t.true(marginal.candidateStates > 0);
});

test("the details hold each state's bounds, or each episode's", async (t) => {
  const folder = folderWith({ 'log.csv': Papa.unparse(log.map((row, at) => ({ episode: `p${at}`, ...row }))) });
  const details = async (fit) => {
    const flags = ['--policy', 'always a', '--gamma', '2', '--fit', fit, '--details', 'rows.csv'];
    const { code, stderr } = await cli(folder, ['evaluate', 'log.csv', ...flags]);
    t.is(code, 0, stderr);
    return Papa.parse(readFileSync(join(folder, 'rows.csv'), 'utf8').trim(), { header: true, dynamicTyping: true })
      .data;
  };
  const [states, episodes] = [await details('tables'), await details('regression')];
  t.like(states, [{ state: 'even', gamma: 2, delta: 'inf' }, { state: 'odd' }]);
  for (const { lower, freshLower } of states) for (const value of [lower, freshLower]) near(t, value, 0.7);
  for (const { baselineLower, baselineUpper } of states)
    for (const value of [baselineLower, baselineUpper]) near(t, value, 0.6);
  t.deepEqual(new Set(episodes.map(({ episode }) => episode)), new Set(log.map((_, at) => `p${at}`)));
  for (const { lower } of episodes) near(t, lower, 0.7, 0.06);
});

test('a baseline that leaves the data is warned of by name', async (t) => {
  const thin = log.filter(({ state, action }) => state === 'odd' || action === 'b');
  const folder = folderWith({ 'log.csv': Papa.unparse(thin) });
  const flags = ['--policy', 'always b', '--baseline', 'rival: always a', '--report', 'report.html'];
  const { stdout } = await cli(folder, ['evaluate', 'log.csv', ...flags]);
  t.regex(stdout, /Warning \(rival\): .*33% meet a state and action with no data/);
  t.regex(readFileSync(join(folder, 'report.html'), 'utf8'), /33% meet a state and action with no data/);
});
