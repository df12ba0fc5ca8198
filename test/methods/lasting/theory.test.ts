import test from 'ava';
import { sum } from 'd3-array';

import { tabulated } from '../../../src/environments/mdp.js';
import { linearSolver } from '../../../src/methods/linear-program.js';
import { bounds } from '../../../src/methods/tables/bounds.js';
import { END } from '../../../src/model/episodes.js';
import { oddsRatio } from '../../../src/model/odds.js';
import { lastingBounds, pick } from '../../support/lasting.js';
import { distribution, eachSeed, everywhere, integer, modelOf, near } from '../../support/models.js';

const BOTH = [0, 1];
const STEPS = 3;

test('the bound is the optimum of the linear program over path weights', async (t) => {
  const minimise = await linearSolver();
  eachSeed('paths', 8, (random) => {
    const propensity = BOTH.map(() => distribution(random, 2));
    const law = BOTH.map(() => BOTH.map(() => distribution(random, 2)));
    const reward = BOTH.map(() => BOTH.map(() => BOTH.map(() => random.double())));
    const target = distribution(random, 2);
    const [gamma, delta] = [1 + 3 * random.double(), pick(random, [1.3, 3, Infinity])];
    const a = 1 - (1 - 1 / gamma) * (1 - 1 / delta);
    const b = 1 + (gamma - 1) * Math.min((delta - 1) / gamma, 1 - 1 / delta);
    const moves = (x) => BOTH.flatMap((action) => BOTH.map((next) => [x, action, next]));
    let paths: number[][][] = [[]];
    for (let step = 0; step < STEPS; step++)
      paths = paths.flatMap((path) => moves(path.at(-1)?.[2] ?? 0).map((move) => [...path, move]));
    const chance = paths.map((path) => path.reduce((product, [x, u, y]) => product * target[u] * law[x][u][y], 1));
    const total = paths.map((path) => sum(path.map(([x, u, y], step) => 0.9 ** step * reward[x][u][y])));

    // W(path, step) is a variable, and is 1 after the last step.
    const weight = (path, step) => step * paths.length + path;
    const variables = tabulated((STEPS + 1) * paths.length, (at) =>
      at < weight(0, STEPS) ? { low: 0, high: Infinity } : { low: 1, high: 1 },
    );
    const constraints = tabulated(STEPS, (step) => {
      const byHistory = {};
      const ratios = paths.flatMap((path, at) => {
        const [x, u] = path[step];
        (byHistory[`${path.slice(0, step).join()} ${u}`] ??= []).push([weight(at, step), chance[at]]);
        const against = (slope) => [
          [weight(at, step), 1],
          [weight(at, step + 1), -(propensity[x][u] + (1 - propensity[x][u]) * slope)],
        ];
        return [
          { terms: against(a), low: 0, high: Infinity },
          { terms: against(b), low: -Infinity, high: 0 },
        ];
      });
      const averages = Object.values<number[][]>(byHistory).map((terms) => {
        const mass = sum(terms.map(([, own]) => own));
        return { terms: terms.map(([at, own]) => [at, own / mass]), low: 1, high: 1 };
      });
      return [...ratios, ...averages];
    }).flat() as never;
    const solved = [1, -1].map(
      (sign) =>
        sign *
        minimise({
          cost: variables.map((_, at) => (at < paths.length ? sign * chance[at] * total[at] : 0)),
          variables,
          constraints,
        }).value,
    );
    const model = modelOf(
      BOTH.flatMap(moves).map(([x, u, y]) => [x, u, reward[x][u][y], y, propensity[x][u] * law[x][u][y]]),
    );
    lastingBounds(model, {
      policy: everywhere(model, target),
      objective: { horizon: STEPS, discount: 0.9 },
      gamma,
      delta,
    }).forEach((value, side) => near(t, value, solved[side], 1e-7));
  });
});

/** A world with a hidden Markov chain, as the table on its tree of recorded histories, with its true value, Γ and Δ. */
function hiddenWorld(random, kind) {
  const levels = tabulated(integer(random, 2, 4), (u) => u);
  const stays = (u) => levels.map((v) => Number(u === v));
  const drift = levels.map((u) =>
    BOTH.map(() =>
      kind === 'drifting' ? distribution(random, levels.length).map((p, v) => (p + stays(u)[v]) / 2) : stays(u),
    ),
  );
  const behaviour = tabulated(STEPS, (step) =>
    levels.map(() => (kind === 'late' && step > 0 ? [0.5, 0.5] : distribution(random, 2, 0.3))),
  );
  const outcome = tabulated(STEPS, (step) =>
    levels.map(() => BOTH.map(() => (kind === 'late' && step < STEPS - 1 ? [0.5, 0.5] : distribution(random, 2, 0.1)))),
  );
  const reward = tabulated(STEPS, () => BOTH.map(() => BOTH.map(() => random.double())));
  const target = distribution(random, 2);
  /** From the weight of each level, their weights one step on, jointly with this outcome. */
  const advance = (mass, step, action, seen) =>
    levels.map((v) => sum(levels.map((u) => mass[u] * outcome[step][u][action][seen] * drift[u][action][v])));
  /** The chance and return of each remaining course, if the policy is followed after this action. */
  const courses = (mass, step, action) =>
    BOTH.flatMap((seen) => {
      const after = advance(mass, step, action, seen);
      const rest =
        step + 1 < STEPS
          ? BOTH.flatMap((next) =>
              courses(
                after.map((p) => p * target[next]),
                step + 1,
                next,
              ),
            )
          : [[sum(after), 0]];
      return rest.map(([chance, later]) => [chance, reward[step][action][seen] + later]);
    });

  const rows = [];
  let [histories, gamma, delta] = [1, 1, 1];
  const visit = (history, step, mass) => {
    for (const action of BOTH) {
      const taking = mass.map((p, u) => p * behaviour[step][u][action]);
      const usual = courses(
        taking.map((p) => p / sum(taking)),
        step,
        action,
      );
      for (const u of levels) {
        gamma = Math.max(gamma, oddsRatio(behaviour[step][u][action], sum(taking) / sum(mass)));
        courses(stays(u), step, action).forEach(
          ([p], at) => (delta = Math.max(delta, p / usual[at][0], usual[at][0] / p)),
        );
      }
      for (const seen of BOTH) {
        const after = advance(taking, step, action, seen);
        const next = step + 1 < STEPS ? histories++ : END;
        rows.push([history, action, reward[step][action][seen], next, sum(after)]);
        if (next !== END) visit(next, step + 1, after);
      }
    }
  };
  const prior = distribution(random, levels.length, 0.3);
  visit(0, 0, prior);
  const value = sum(
    BOTH.flatMap((action) => courses(prior, 0, action).map(([chance, total]) => target[action] * chance * total)),
  );
  const model = modelOf(rows);
  return { model, policy: everywhere(model, target), value, gamma, delta };
}

for (const kind of ['fixed', 'drifting', 'late']) {
  test(`the truth lies within the bound at its true Γ and Δ, for a hidden factor that is ${kind}`, (t) => {
    let missedByFqe = 0;
    eachSeed(kind, 100, (random) => {
      const { model, policy, value, gamma, delta } = hiddenWorld(random, kind);
      const objective = { horizon: STEPS, discount: 1 };
      const [lower, upper] = lastingBounds(model, { policy, objective, gamma, delta });
      t.true(lower <= value + 1e-12 && value <= upper + 1e-12);
      missedByFqe += Number(Math.abs(bounds(model, policy, objective, { gamma: 1 }).lower - value) > 1e-6);
    });
    t.true(missedByFqe > 90);
  });
}
