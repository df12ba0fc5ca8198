// Small worlds in which the hidden factor is explicit, so that any policy's true value is a plain sum. They share no code
// with the bounds. What is seen is a signal of 0 or 1, and a state of the log is the whole history.
import { max, range, sum } from 'd3-array';

import { END } from '../../src/model/episodes.js';
import { tabulateWeighted } from '../../src/model/tabulate.js';
import { integer } from './models.js';

export const STEPS = 3;
const SIGNALS = [0, 1];

const normalised = (odds) => odds.map((own) => own / sum(odds));
const oddsRatio = (p, q) => Math.exp(Math.abs(Math.log((p * (1 - q)) / (q * (1 - p)))));

/** With `lasts` false, the factor is drawn again at each step. */
export function hiddenWorld(random, lasts = true) {
  const [actions, levels] = [range(integer(random, 2, 3)), range(integer(random, 2, 4))];
  const prior = normalised(levels.map(() => 0.3 + random.double()));
  const sway = 0.05 + 0.5 * random.double();
  // Each level pushes every choice to an extreme, which brings the truth nearer to the bounds.
  const byLevel = (options, strength) => {
    const usual = options.map(() => 0.4 + random.double());
    return levels.map(() =>
      normalised(usual.map((odds) => odds * Math.exp(random.double() < 0.5 ? strength : -strength))),
    );
  };
  const acting = SIGNALS.map(() => byLevel(actions, sway));
  const moving = SIGNALS.map(() => actions.map(() => byLevel(SIGNALS, 3 * random.double() ** 2)));
  const reward = SIGNALS.map(() => actions.map(() => SIGNALS.map(() => integer(random, -3, 3))));

  /** `decide(step, signal, own)` gives the action taken in place of `own`. `counts(own)` picks episodes by their first. */
  function truth(decide, counts = (_own) => 1) {
    const from = (step, signal, u, weightOf = (_own) => 1) =>
      step === STEPS
        ? 0
        : sum(actions, (own) => {
            const action = decide(step, signal, own);
            const later = (next) =>
              lasts ? from(step + 1, next, u) : sum(levels, (v) => prior[v] * from(step + 1, next, v));
            const rest = sum(
              SIGNALS,
              (next) => moving[signal][action][u][next] * (reward[signal][action][next] + later(next)),
            );
            return acting[signal][u][own] * weightOf(own) * rest;
          });
    const mean = (of) => sum(SIGNALS, (signal) => sum(levels, (u) => prior[u] * of(signal, u)));
    return (
      mean((signal, u) => from(0, signal, u, counts)) /
      mean((signal, u) => sum(actions, (own) => acting[signal][u][own] * counts(own)))
    );
  }

  // The log of infinitely many episodes, and the true strengths given its histories.
  const histories = SIGNALS.map((signal) => ({ step: 0, signal, posterior: prior }));
  const rows: number[][] = [];
  let [gamma, freshDelta] = [1, 1];
  for (const [state, { step, signal, posterior }] of histories.entries()) {
    for (const action of actions) {
      const taking = levels.map((u) => posterior[u] * acting[signal][u][action]);
      gamma = Math.max(gamma, ...levels.map((u) => oddsRatio(acting[signal][u][action], sum(taking))));
      for (const next of SIGNALS) {
        const joint = levels.map((u) => taking[u] * moving[signal][action][u][next]);
        const chance = sum(joint) / sum(taking);
        freshDelta = Math.max(freshDelta, ...levels.map((u) => oddsRatio(moving[signal][action][u][next], chance)));
        const history = { step: step + 1, signal: next, posterior: lasts ? normalised(joint) : prior };
        const to = step + 1 < STEPS ? histories.push(history) - 1 : END;
        rows.push([state, action, reward[signal][action][next], to, sum(joint)]);
      }
    }
  }
  const column = (at) => rows.map((row) => row[at]);
  const [state, action, next] = [0, 1, 3].map((at) => Int32Array.from(column(at)));
  const model = tabulateWeighted(
    {
      stateCount: histories.length,
      actionCount: actions.length,
      state,
      action,
      reward: Float64Array.from(column(2)),
      next,
    },
    Float64Array.from(column(4)),
    Float64Array.from(histories, ({ step }) => +(step === 0)),
  );

  // No course of events is likelier at one level than at another by more than the product of its steps' ratios.
  const widest = (laws) =>
    Math.max(
      ...laws.map((law) =>
        max(law, (one: number[]) => max(law, (other: number[]) => max(one, (p, i) => p / other[i]))),
      ),
    );
  const lastingDelta = widest(moving.flat()) ** STEPS * widest(acting) ** (STEPS - 1);
  return { actions, histories, model, truth, gamma, delta: lasts ? lastingDelta : freshDelta };
}
