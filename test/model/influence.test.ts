import test from 'ava';

import { tabulated } from '../../src/environments/mdp.js';
import { CENSORED, END } from '../../src/model/episodes.js';
import { episodeScores } from '../../src/model/influence.js';
import { indexLog, tabulate } from '../../src/model/tabulate.js';
import { eachSeed, episodesOf, integer, near } from '../support/models.js';

const dot = (left, right) => left.reduce((sum, value, i) => sum + value * right[i], 0);
const tablesOf = (model) => model.tables.flatMap((table) => [table, table.whenChosen ?? []].flat());

function awkwardLog(random, hasPropensities, isContinuous) {
  const log = episodesOf(
    tabulated(40, () => {
      const states = tabulated(integer(random, 1, 3), () => integer(random, 0, 2));
      const last = random.double() < 0.5 ? END : CENSORED;
      return states.map((state, step) => [
        state,
        integer(random, 0, 1),
        isContinuous ? Math.max(0, random.double() - 0.2) : integer(random, 0, 1),
        states[step + 1] ?? last,
      ]);
    }),
  );
  return {
    ...log,
    weight: new Float64Array(40).map(() => 0.2 + random.double()),
    lost: Uint8Array.from(log.next, (next, row) => Number(next === CENSORED && log.reward[row] === 0)),
    propensity: hasPropensities ? log.reward.map(() => 0.1 + 0.8 * random.double()) : undefined,
  };
}

test('scores match finite differences, with weights, censored and lost rows, and logged propensities', (t) => {
  eachSeed('influence', 16, (random, seed) => {
    const episodes = awkwardLog(random, seed % 2 === 0, seed >= 8);
    const log = indexLog(episodes, seed % 8 < 4 ? 'pooled' : 'per-step');
    const model = tabulate(log);
    const startValues = model.start.map(() => random.double());
    // A linear function of the model, with random coefficients that are centred in each pair.
    const effects = tablesOf(model).map(({ probability, propensity, pairStart }) => {
      const outcome = probability.map(() => random.double());
      propensity.forEach((_, pair) => {
        const own = outcome.subarray(pairStart[pair], pairStart[pair + 1]);
        const mean = dot(own, probability.subarray(pairStart[pair]));
        own.forEach((effect, i) => (own[i] = effect - mean));
      });
      return { outcome, action: propensity.map(() => random.double()) };
    });
    const valueWith = (episode, factor) => {
      const weight = episodes.weight.with(episode, episodes.weight[episode] * factor);
      const moved = tabulate({ ...log, episodes: { ...episodes, weight } });
      return tablesOf(moved).reduce(
        (sum, table, at) =>
          sum + dot(table.probability, effects[at].outcome) + dot(table.propensity, effects[at].action),
        dot(moved.start, startValues),
      );
    };
    const scores = episodeScores(
      log,
      model,
      new Map(tablesOf(model).map((table, at) => [table, effects[at]])),
      startValues,
    );
    scores.forEach((score, e) => near(t, score, (valueWith(e, 1 + 1e-5) - valueWith(e, 1 - 1e-5)) / 2e-5, 1e-7));
  });
});
