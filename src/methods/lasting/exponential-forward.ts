// The forward pass of the exponential bound. Each outcome's share of its state's sum is both the chance of following it
// and, divided by θ, the fall in V when its weight grows.
import { sum } from 'd3-array';

import { signOf } from '../../model/objective.js';
import { type Model, tableAt } from '../../model/table.js';
import type { Query } from '../method.js';
import { STATE_OFFSET, worstSeen } from '../tables/branches.js';
import { imaginedOutcome, worstEnding } from '../tables/extremes.js';
import { effectiveHorizon } from '../tables/recursion.js';
import { fromEveryState, selectionAt } from '../tables/selection.js';
import type { Accounts } from './accounts.js';
import { MOST_GRID_STEPS } from './choice.js';
import { type Exponential, REWARD_LEVELS, steadyStep } from './exponential.js';
import { END_SLOT } from './laws.js';
import { movesOf } from './rewards.js';
import { CENSORED_SLOT } from './step.js';
import { tiltAt } from './tilt.js';

export function creditExponential(accounts: Accounts, model: Model, query: Query, solved: Exponential): void {
  const horizon = effectiveHorizon(model, query.objective);
  const steady = model.time === 'pooled' ? steadyStep(query) : Infinity;
  let present: Float64Array = new Float64Array(model.stateCount + STATE_OFFSET);
  present.set(model.start, STATE_OFFSET);
  for (let step = 0, change = Infinity; step < horizon; step++) {
    const scale = sum(present);
    // Once the chain has mixed, each step only scales the last, so the rest are a geometric series.
    const isLast = step > steady && (change <= 1e-4 * scale || step >= steady + MOST_GRID_STEPS);
    const following = creditStep(accounts, model, query, solved, step, present, 1);
    const ratio = Math.min(query.objective.discount, sum(following) / scale);
    if (!(ratio > 0)) return;
    if (isLast) {
      const left = horizon - step - 1;
      creditStep(accounts, model, query, solved, step, following, ratio < 1 ? (1 - ratio ** left) / (1 - ratio) : left);
      return;
    }
    change = sum(following, (chance, slot) => Math.abs(chance - ratio * present[slot]));
    present = following;
  }
}

/** Credits `times` steps like this one, and returns the discounted chance of each slot at the next. */
function creditStep(
  accounts: Accounts,
  model: Model,
  query: Query,
  { theta, stepAt, values: first }: Exponential,
  step: number,
  present: Float64Array,
  times: number,
): Float64Array {
  const { discount } = query.objective;
  const sign = signOf(query.side);
  const { future, values } = stepAt(step);
  const { chosen, logged, states, unseen } = selectionAt(fromEveryState(model), query.policy, query.objective, step);
  const table = tableAt(model, step);
  const [worst, imagined] = [worstSeen(table, sign, future), imaginedOutcome(model, table, sign, future)];
  const following = new Float64Array(present.length);
  following[worst.slot] = discount * present[CENSORED_SLOT];
  states.forEach((state, index) => {
    const own = state + STATE_OFFSET;
    if (unseen[index] > 0)
      following[worst.slot] += discount * present[own] * unseen[index] * Math.exp(theta * (values[own] - worst.value));
  });
  for (const rows of [chosen, logged].filter(({ pair }) => pair.length > 0)) {
    const moves = movesOf(rows.table, REWARD_LEVELS);
    const { levels, slots, pairStart, probability, move } = moves;
    const account = accounts.of(rows.table, moves, step);
    const b = rows === chosen ? tiltAt(query, step).b : 1;
    rows.pair.forEach((pair, row) => {
      const own = rows.state[row] + STATE_OFFSET;
      if (present[own] === 0) return;
      const fall = (times * present[own]) / theta;
      const propensity = rows.table.propensity[pair];
      const beta = 1 + (1 - propensity) * (b - 1);
      let share = 0;
      for (let i = pairStart[pair]; i < pairStart[pair + 1]; i++) {
        const slot = move[i] % slots;
        const term =
          rows.weight[row] *
          beta *
          Math.exp(theta * (values[own] - sign * levels[(move[i] - slot) / slots] - future[slot]));
        account.entry[i] += fall * term;
        following[slot] += discount * present[own] * probability[i] * term;
        share += probability[i] * term;
      }
      for (let i = pairStart[pair]; i < pairStart[pair + 1]; i++) account.entry[i] -= fall * share;
      account.action[pair] += fall * share * (rows === chosen ? (1 - b) / beta : 1 / propensity);
      // Skipped steps' values lack what the steps after them add, which an ending would lose too.
      const loss = Math.max(values[own] - imagined.value, first[own] - worstEnding(model, table, sign));
      const imaginedTerm = rows.weight[row] * beta * Math.exp(theta * loss);
      account.imagined[pair] += fall * Math.log1p((imaginedTerm - share) / (account.rows[pair] + 1));
    });
  }
  following[END_SLOT] = 0;
  return following;
}
