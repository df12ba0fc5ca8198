// Each part of the estimate at Γ = 1, on a log that needs it.
import test from 'ava';
import { deviation, mean, range, sum } from 'd3-array';

import { asColumns, columnNames, decisions, Draws, episodesOf, logistic } from '../../../bench/coverage/draws.js';
import { NULL_WORLDS } from '../../../bench/coverage/null-worlds.js';
import { covers, near } from '../../support/models.js';
import { gainOn, resultOn } from './support.js';

const logsOf = (count, make) => range(count).map((seed) => make(new Draws(['weights', seed])));
const halfWidth = ({ ciLower, ciUpper }) => (ciUpper - ciLower) / 2;
const valueOn = async (log, options) => (await resultOn(log, { ...options, baseline: undefined })).bounds[0];
async function each(logs, ask) {
  const found = [];
  for (const log of logs) found.push(await ask(log));
  return found;
}

/** Many confounders, each too faint for the learners to keep whole. */
const faint = (count, columns, noise) => (draw) =>
  decisions(count, () => {
    const x = draw.normals(columns);
    const m = sum(x) / Math.sqrt(columns);
    return { ...asColumns(x), action: draw.coin(logistic(m)), reward: m + noise * draw.normal() };
  });

test('many faint confounders leave no bias', async (t) => {
  const gains = await each(logsOf(12, faint(400, 30, 1)), (log) => gainOn(log, { covariates: columnNames(30) }));
  // The plain difference is 0.83, and one estimate has a deviation of 0.13.
  near(
    t,
    mean(gains, (gain) => gain.lower),
    0,
    (3 * 0.13) / Math.sqrt(12),
  );
});

test('with three rows to a confounder and little noise, the estimate is unbiased and as precise as the noise allows', async (t) => {
  const gains = await each(logsOf(2, faint(300, 50, 0.1)), (log) => gainOn(log, { covariates: columnNames(50) }));
  // Each fold's own line would leave a bias of −0.3, and the learners' residuals a width of 0.5.
  for (const gain of gains) covers(t, gain, 0, 0.4);
});

test('with few rows for each column, the standard error is still that of the ridge', async (t) => {
  const noise = (draw) =>
    decisions(80, (row) => ({ ...asColumns(draw.normals(25)), action: row % 2, reward: draw.normal() }));
  const gains = await each(logsOf(6, noise), (log) => gainOn(log, { covariates: columnNames(25) }));
  // By Marchenko and Pastur's law, each arm's ridge multiplies the variance 4/n by 1.65. The imagined row adds about 2.2
  // deviations over 20 effective rows, and a mean of six has a standard error of 0.03.
  const least = 1.96 * Math.sqrt((4 / 80) * 1.65) + 2.2 / 20 - 2 * 0.03;
  t.true(mean(gains, halfWidth) > least, `${mean(gains, halfWidth)} against ${least}`);
});

test('steps with too few rows widen the interval until it holds the truth', async (t) => {
  const { log, analysis } = NULL_WORLDS.find(({ name }) => name === 'Rare action');
  const values = await each(logsOf(8, log), (rows) => valueOn(rows, { ...analysis, fit: 'regression' }));
  for (const value of values) t.true(value.ciLower <= 0 && 0 <= value.ciUpper, JSON.stringify(value));
});

/** In one state, rows that took action 1 with a logged propensity, whose reward is 1 where that was smallest. */
function rarelyTaken(steps, rare, count) {
  const draw = new Draws(['rarely taken']);
  return episodesOf(count, steps, () => () => {
    const chance = draw.coin(0.5) ? rare : 0.6;
    const action = draw.coin(chance) ? 1 : draw.pick([1, 0, 1]);
    return { action, propensity: action === 1 ? chance : (1 - chance) / 2, reward: +(chance === rare) };
  });
}

/** Σ w·r with each step's weights normalised, straight from the rows. */
function hajek(rows, steps) {
  const weight = new Map();
  return sum(range(steps), (step) => {
    const own = rows.filter((row) => row.step === step);
    for (const { episode, action, propensity } of own) {
      weight.set(episode, ((weight.get(episode) ?? 1) * +(action === 1)) / propensity);
    }
    return sum(own, (row) => weight.get(row.episode) * row.reward) / sum(weight.values());
  });
}

const LOGGED = { state: [], propensity: 'propensity', episodeEnd: 'terminal', fit: 'regression' };

test('a logged propensity is never floored, at any Γ', async (t) => {
  const rows = rarelyTaken(1, 0.002, 6000);
  const { bounds } = await resultOn(rows, { ...LOGGED, baseline: undefined, gamma: [1, 2] });
  // The few rewarded rows are all that the estimate has. Each stands for 499 others, whose odds Γ may halve.
  const rewarded = rows.filter(({ action, reward }) => action === 1 && reward === 1).length;
  near(t, bounds[0].lower, (500 * rewarded) / 6000, 0.02);
  near(t, bounds[1].lower, ((1 + 499 / 2) * rewarded) / 6000, 0.02);
});

test('the product of logged propensities is never clipped, and inverse weighting is the plain estimator', async (t) => {
  const rows = rarelyTaken(3, 0.2, 20_000);
  const { bounds, diagnostics } = await resultOn(rows, { ...LOGGED, baseline: undefined });
  near(t, diagnostics.policies[0].estimators.weighted, hajek(rows, 3), 1e-9);
  near(t, bounds[0].lower, 1.5, halfWidth(bounds[0]));
  t.true(halfWidth(bounds[0]) < 0.15);
});

test('across seeds, an estimate moves by at most a quarter of its standard error', async (t) => {
  for (const name of ['Levels', 'Kang and Schafer', 'Lag']) {
    const { log, analysis } = NULL_WORLDS.find((world) => world.name === name);
    const [rows] = logsOf(1, log);
    const gains = await each(range(5), (seed) => gainOn(rows, { ...analysis, seed }));
    const ratio = deviation(gains, (gain) => gain.lower) / (mean(gains, halfWidth) / 1.96);
    t.true(0 < ratio && ratio <= 0.25, `${name}: ${ratio}`);
  }
});

test('one wild value does not decide the balance check', async (t) => {
  const [rows] = logsOf(1, faint(1000, 1, 1));
  const balanceOn = async (log) => (await resultOn(log, { covariates: 'x1' })).diagnostics.policies[0].balance[0];
  const [clean, wild] = [
    await balanceOn(rows),
    await balanceOn([{ ...rows[0], action: 0, x1: 1e9 }, ...rows.slice(1)]),
  ];
  t.true(clean.before > 0.3);
  near(t, wild.before, clean.before, 0.05);
  near(t, wild.after, 0, 0.05);
});
