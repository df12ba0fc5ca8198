import test from 'ava';

import { impliedConfounding } from '../../src/methods/tables/calibration.js';
import { tabulated } from '../../src/environments/mdp.js';
import { simulateInFull } from '../../src/environments/simulate.js';
import { trueConfounding } from '../../src/environments/truth.js';
import { END } from '../../src/model/episodes.js';
import { randomStream } from '../../src/model/random.js';
import { indexLog } from '../../src/model/tabulate.js';
import { benchmark, episodesOf, near, simulated } from '../support/models.js';

const implied = (episodes, levelOf) =>
  impliedConfounding(indexLog(episodes, 'pooled'), {
    name: 'c',
    levelCount: 2,
    level: episodes.state.map((_, row) => levelOf(row)),
  });

for (const name of ['toy', 'ope-graph']) {
  test(`the simulator's own u gives the true Γ and Δ of ${name}`, (t) => {
    const { environment } = benchmark(name);
    const { episodes, happeningAt } = simulateInFull(environment, { episodes: 300_000, random: randomStream([name]) });
    const { gamma, delta } = implied(episodes, (row) => happeningAt(row).level);
    near(t, gamma.max / trueConfounding(environment).gamma, 1, 0.06);
    near(t, delta.max / trueConfounding(environment).delta, 1, 0.12);
  });
}

test('an irrelevant column implies next to no confounding, even with continuous rewards', (t) => {
  const random = randomStream(['noise']);
  const log = simulated('toy', 50_000);
  const { gamma, delta } = implied({ ...log, reward: log.reward.map((reward) => reward + random.double()) }, () =>
    Number(random.double() < 0.5),
  );
  t.true(gamma.max < 1.05 && delta.q90 < 1.1);
});

test('a thin cell makes the maximum infinite but leaves the quantiles', (t) => {
  // In state 0 the odds of each action move from 1 to 3 or 1/3. The last row's level is missing.
  const common = tabulated(400, (row) => [[0, Number(row % 8 < 3 || row % 8 === 7), 0, END]]);
  const log = episodesOf([...common, [[1, 0, 0, END]], [[1, 1, 0, END]], [[0, 0, 0, END]]]);
  const { gamma } = implied(log, (row) => (row < 400 ? Number(row % 8 < 4) : [0, 1, -1][row - 400]));
  near(t, gamma.median, 3);
  near(t, gamma.q99, 3);
  t.is(gamma.max, Infinity);
});

test('a rare action that a level never shows does not make the quantiles infinite', (t) => {
  const log = episodesOf(tabulated(200, (row) => [[0, Number(row < 2), 0, END]]));
  const { gamma } = implied(log, (row) => Number(row >= 100));
  // One such row was expected in the second hundred: (0 + 0.5) in 150 against 1 in 100.
  near(t, gamma.q90, 299 / 99);
  t.is(gamma.max, Infinity);
});

test('a strong effect in a small group sets the yardstick, and a lone row does not', (t) => {
  // One row in twenty is frail, and is treated with odds 4 where everyone together has odds of 1.
  const [isFrail, isTreated] = [(row) => row < 500, (row) => (row < 500 ? row < 400 : row < 5100)];
  const log = episodesOf(tabulated(10_000, (row) => [[0, Number(isTreated(row)), 0, END]]));
  const { gamma } = implied(log, (row) => Number(isFrail(row)));
  t.true(gamma.q90 < 1.1);
  near(t, gamma.yardstick, 4);
  t.true(implied(log, (row) => Number(row === 0)).gamma.yardstick < 1.001);
});

test('sampling weights move the implied odds as copies would', (t) => {
  // The treated at level 1 were sampled one in three. Their odds are then 3, and 1 at level 0, against 2 overall.
  const log = episodesOf(tabulated(400, (row) => [[0, row % 2, 0, END]]));
  const weight = new Float64Array(400).map((_, row) => (row >= 200 && row % 2 === 1 ? 3 : 1));
  const { gamma } = implied({ ...log, weight }, (row) => Number(row >= 200));
  near(t, gamma.median, 1.5);
  near(t, gamma.max, 2);
});
