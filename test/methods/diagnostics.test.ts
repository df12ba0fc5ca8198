import test from 'ava';

import { diagnose } from '../../src/methods/tables/diagnostics.js';
import { widthByState } from '../../src/methods/tables/drivers.js';
import { bounds } from '../../src/methods/tables/bounds.js';
import { END } from '../../src/model/episodes.js';
import { indexLog, tabulate } from '../../src/model/tabulate.js';
import { benchmark, everywhere, modelOf, NAMES, near, simulated } from '../support/models.js';

function diagnosed(model, row, objective) {
  const policy = { name: 'p', ...everywhere(model, row) };
  const [nominal, focus] = [1, 2].map((gamma) => ({ gamma, ...bounds(model, policy, objective, { gamma }) }));
  return diagnose(policy, {
    model,
    objective,
    stateLabels: ['a', 'b', 'c'],
    nominal,
    focus,
    confounding: { gamma: 2 },
  });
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
