import { readFileSync } from 'node:fs';

import { makeEnvironment } from '../../src/environments/spec.js';
import { normalised, tabulated } from '../../src/environments/mdp.js';
import { populationModel } from '../../src/environments/population.js';
import { simulateEpisodes } from '../../src/environments/simulate.js';
import { confoundEnvironment } from '../../src/environments/transformations.js';
import { END } from '../../src/model/episodes.js';
import { stationaryPolicy } from '../../src/model/policy.js';
import { randomStream } from '../../src/model/random.js';
import { tabulateWeighted } from '../../src/model/tabulate.js';

export const NAMES = ['toy', 'ope-graph', 'ope-mc', 'ope-gridworld'];

export const reference = (name) => readFileSync(new URL(`../../../test/reference/${name}`, import.meta.url), 'utf8');

export const number = (text) => (text === 'inf' || text === 'all' ? Infinity : Number(text));

export function near(t, actual, expected, tolerance = 1e-9, what = 'value') {
  t.true(actual === expected || Math.abs(actual - expected) <= tolerance, `${what}: ${actual} is not ${expected}`);
}

/** An environment with its infinite-data model and evaluation policy. */
export function setting(environment) {
  return { environment, model: populationModel(environment), policy: stationaryPolicy(environment.evaluation) };
}

export const benchmark = (name, parameters = {}) =>
  setting(confoundEnvironment(makeEnvironment({ name, ...parameters })));

export function simulated(name, episodes, seed = 1, persistent = false) {
  return simulateEpisodes(benchmark(name).environment, { episodes, persistent, random: randomStream([name, seed]) });
}

export const integer = (random, least, most) => least + Math.floor(random.double() * (most - least + 1));

export const distribution = (random, size, floor = 0.05) =>
  normalised(tabulated(size, () => floor + random.double() ** 2));

/** A small confounded MDP whose last state is terminal. */
export function randomEnvironment(
  random,
  {
    levels = integer(random, 2, 5),
    actions = integer(random, 2, 4),
    states = integer(random, 3, 5),
    horizon = integer(random, 1, 5),
  } = {},
) {
  const byPair = (entry) => tabulated(states, () => tabulated(actions, entry));
  return {
    name: 'random',
    horizon,
    discount: 0.8 + 0.2 * random.double(),
    start: [...distribution(random, states - 1), 0],
    terminal: [states - 1],
    rewards: byPair(() => tabulated(states, () => 4 * random.double() - 2)),
    evaluation: tabulated(states, () => distribution(random, actions)),
    levels: distribution(random, levels).map((prior) => ({
      prior,
      behaviour: tabulated(states, () => distribution(random, actions, 0.2)),
      transitions: byPair(() => distribution(random, states, 0.2)),
    })),
  };
}

function transitions(rows) {
  const column = (index) => rows.map((row) => row[index]);
  return {
    stateCount: [...column(0), ...column(3)].reduce((a, b) => Math.max(a, b)) + 1,
    actionCount: column(1).reduce((a, b) => Math.max(a, b)) + 1,
    state: Int32Array.from(column(0)),
    action: Int32Array.from(column(1)),
    reward: Float64Array.from(column(2)),
    next: Int32Array.from(column(3)),
  };
}

/** A pooled model from rows of [state, action, reward, next, weight], starting in state 0 by default. */
export function modelOf(rows, start = [1]) {
  const columns = transitions(rows);
  const starts = Float64Array.from({ length: columns.stateCount }, (_, state) => start[state] ?? 0);
  return tabulateWeighted(
    columns,
    Float64Array.from(rows, (row) => row[4] ?? 1),
    starts,
  );
}

/** Episodes from lists of [state, action, reward, next]. */
export function episodesOf(episodes) {
  let rows = 0;
  return {
    ...transitions(episodes.flat()),
    episodeStart: Int32Array.from([0, ...episodes.map(({ length }) => (rows += length))]),
    step: Int32Array.from(episodes.flatMap((episode) => [...episode.keys()])),
  };
}

/** A single decision, as the reference cases describe one. */
export function oneState(actions) {
  const rows = actions.flatMap(({ propensity, probabilities, values }, action) =>
    // Outcomes of equal value stay distinct by leading to different states.
    probabilities.map((probability, i) => [0, action, values[i], i === 0 ? END : i, propensity * probability]),
  );
  return {
    model: modelOf(rows),
    policy: everywhere(
      modelOf(rows),
      actions.map(({ target }) => target),
    ),
  };
}

export const everywhere = (model, row) => stationaryPolicy(tabulated(model.stateCount, () => row));

export const ONE_STEP = { horizon: 1, discount: 1 };

/** Runs a check on a fixed series of random streams. */
export function eachSeed(name, count, check) {
  for (let seed = 0; seed < count; seed++) check(randomStream([name, seed]), seed);
}

/** The interval must hold the truth, and be narrow enough to leave out the known wrong answers. */
export function covers(t, { ciLower, ciUpper }, truth, width) {
  t.true(
    ciLower <= truth && truth <= ciUpper && ciUpper - ciLower < width,
    `${truth} against ${ciLower} to ${ciUpper}`,
  );
}
