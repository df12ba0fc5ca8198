import test from 'ava';

import { diagnose } from '../../src/methods/tables/diagnostics.js';
import { widthByState } from '../../src/methods/tables/drivers.js';
import { sampleOf } from '../../src/methods/sample.js';
import { bounds, boundsByState } from '../../src/methods/tables/bounds.js';
import { trueValue } from '../../src/environments/truth.js';
import { tabulated } from '../../src/environments/mdp.js';
import { simulateEpisodes } from '../../src/environments/simulate.js';
import { CENSORED, END } from '../../src/model/episodes.js';
import { randomStream } from '../../src/model/random.js';
import { indexLog, tabulate } from '../../src/model/tabulate.js';
import { benchmark, episodesOf, everywhere, modelOf, NAMES, near, ONE_STEP, simulated } from '../support/models.js';

function diagnosed(source, row, objective) {
  const sample = sampleOf(source);
  return diagnose(sample, { policy: everywhere(sample.model, row), objective }, { gamma: 2 });
}

test("the states' parts add up to the width, with missing data and censoring too", (t) => {
  for (const name of NAMES) {
    const { model: exact, policy, environment } = benchmark(name);
    const log = simulated(name, 12);
    const censored = { ...log, next: log.next.map((next, row) => (row % 3 === 0 && next !== END ? -2 : next)) };
    for (const model of [exact, tabulate(indexLog(censored, 'pooled')), tabulate(indexLog(censored, 'per-step'))]) {
      const objective = {
        ...environment,
        horizon: Math.min(environment.horizon, model.time === 'pooled' ? Infinity : model.tables.length),
      };
      const { lower, upper } = bounds(model, policy, objective, { gamma: 3, delta: 4 });
      const parts = widthByState(model, policy, objective, { gamma: 3, delta: 4 });
      near(
        t,
        parts.reduce((sum, part) => sum + part),
        upper - lower,
      );
      t.true(parts.every((part) => part > -1e-12));
    }
  }
});

test('it finds the share of paths that meet no data or little, and the state to blame', (t) => {
  const model = modelOf([
    [0, 0, 0, 1, 20],
    [0, 0, 0, 2, 30],
    [0, 0, 0, END, 50],
    [1, 1, 5, END, 20],
    [2, 0, 1, END, 3],
  ]);
  const { noData, littleData, drivers } = diagnosed(model, [1, 0], { horizon: 2, discount: 1 });
  near(t, noData, 0.2);
  near(t, littleData, 0.5);
  t.deepEqual(
    drivers.map(({ state }) => state),
    [1],
  );
  near(t, drivers[0].share, 1);
});

test('it finds the value beyond the horizon', (t) => {
  const model = modelOf([
    [0, 0, 1, 0],
    [0, 0, 1, END],
  ]);
  const discounted = diagnosed(model, [1], { horizon: 2, discount: 0.5 });
  near(t, discounted.stillRunning, 0.25);
  near(t, discounted.beyondHorizon.lower, 4 / 3 - 1.25);
  t.deepEqual(diagnosed(model, [1], { horizon: 2, discount: 1 }).beyondHorizon, {
    horizon: 4,
    lower: 0.375,
    upper: 0.375,
  });
});

test('the three estimators, the overlap and the balance of a single decision are the textbook ones', (t) => {
  // In state 0, 10 of 40 are treated and earn 1. In state 1, 30 of 60 are, and earn 3.
  const rows = tabulated(100, (i) => [[Number(i >= 40), Number(i < 10 || i >= 70), i < 10 ? 1 : i >= 70 ? 3 : 0, END]]);
  const stateParts = [
    { name: 'age', values: Float64Array.of(20, 60) },
    { name: 'site', values: Float64Array.of(1, 0), levels: ['a', 'b'] },
  ];
  const episodes = { ...episodesOf(rows), stateParts };
  const { estimators, overlap, balance } = diagnosed({ episodes, time: 'pooled' }, [0, 1], ONE_STEP);
  for (const value of Object.values(estimators)) near(t, value, 0.4 * 1 + 0.6 * 3);
  t.is(overlap[0].episodes, 100);
  near(t, overlap[0].effective, 100 ** 2 / (10 * 4 ** 2 + 30 * 2 ** 2));
  for (const { before, after } of balance) {
    near(t, Math.abs(before), (0.75 - 0.6) / Math.sqrt(0.24));
    near(t, after, 0);
  }
});

test('weighting mends tables whose state leaves out a past action that matters', (t) => {
  // Only two treatments in a row pay. The actions are fair coins, and a third of the episodes are censored between them.
  const random = randomStream(['two in a row']);
  const episode = () => {
    const [first, second] = tabulated(2, () => Number(random.double() < 0.5));
    if (random.double() < 1 / 3) return [[0, first, 0, CENSORED]];
    return [
      [0, first, 0, 0],
      [0, second, first * second, END],
    ];
  };
  const source = { episodes: episodesOf(tabulated(4000, episode)), time: 'per-step' };
  const { regression, weighted, doublyRobust } = diagnosed(source, [0, 1], { horizon: 2, discount: 0.8 }).estimators;
  near(t, regression, 0.4, 0.03);
  near(t, weighted, 0.8);
  near(t, doublyRobust, 0.8);
});

test('without confounding all three estimators find the truth, but not past the end of the log', (t) => {
  const { environment, policy } = benchmark('ope-graph', { shift: 0, strength: 0 });
  const episodes = simulateEpisodes(environment, { episodes: 20_000, random: randomStream(['estimators']) });
  const { estimators } = diagnose(sampleOf({ episodes, time: 'pooled' }), { policy, objective: environment });
  for (const value of Object.values(estimators)) near(t, value, trueValue(environment), 0.06);
  const endless = { episodes: simulated('toy', 100), time: 'pooled' };
  t.is(diagnosed(endless, [0, 1], { horizon: 50, discount: 1 }).estimators, undefined);
});

test("each state's bounds are those of a model that starts there, even one that the policy never reaches", (t) => {
  const model = modelOf([
    [0, 0, 1, 0],
    [0, 0, 0, END],
    [0, 1, 0, 1],
    [1, 0, 4, 0],
    [1, 0, 2, 2],
    [1, 1, 2, END],
  ]);
  const policy = everywhere(model, [1, 0]);
  for (const objective of [
    { horizon: 3, discount: 1 },
    { horizon: Infinity, discount: 0.9 },
  ]) {
    const { lower, upper } = boundsByState(model, policy, objective, { gamma: 2 });
    for (const state of [0, 1]) {
      const own = bounds({ ...model, start: new Float64Array(3).fill(1, state, state + 1) }, policy, objective, {
        gamma: 2,
      });
      near(t, lower[state], own.lower);
      near(t, upper[state], own.upper);
    }
    t.is(lower[2], NaN);
  }
});
