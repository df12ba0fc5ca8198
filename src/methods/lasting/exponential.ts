// A looser bound that costs the same at any horizon, and nears the exact one as steps × log Γ grows.
//
// As κ(m) ≤ b·m, a step scales the chance of any bad course of events by at most β = π + (1 − π)·b. So for every θ > 0
//
//     V(x) = −(1/θ) · log Σ_a π_e(a|x) · β · Σ_i P̂_i · exp(−θ·(reward_i + discount·V(next_i)))
//
// keeps E exp(−θ·return) ≤ exp(−θ·V) under the worst case, whose mean is then at least V by Jensen's inequality.
import { perObject } from '../../model/memo.js';
import { signOf } from '../../model/objective.js';
import type { Model } from '../../model/table.js';
import type { Query } from '../method.js';
import { STATE_OFFSET } from '../tables/branches.js';
import { effectiveHorizon, recurse, type Step, type Stepper } from '../tables/recursion.js';
import { fromEveryState, type Rows, type Selection, selectionAt } from '../tables/selection.js';
import { MOST_GRID_STEPS } from './choice.js';
import { movesOf, rewardsOf } from './rewards.js';
import { tiltAt } from './tilt.js';

export const REWARD_LEVELS = 256;
/** At most this many values are kept for a forward pass. Past that, neighbouring steps share theirs. */
const MOST_KEPT = 2 ** 22;
/** The search for θ, as a multiple of one over the range of the rewards. */
const [LEAST_THETA, MOST_THETA] = [1e-7, 1e6];
/** A small θ magnifies the rounding in a sum of chances, so that is taken off. */
const SUM_ROUNDING = 1e-14;
const SEARCH_ROUNDS = 24;
const GOLDEN = (Math.sqrt(5) - 1) / 2;

export interface Exponential {
  /** Like the states' values, with the rewards negated for an upper bound. */
  readonly value: number;
  readonly values: Float64Array;
  readonly theta: number;
  /** A step's values or, if it was skipped, those of the next that was not, which differ from them by a constant. */
  readonly stepAt: (step: number) => Pick<Step, 'future' | 'values'>;
}

/** From this step on, all are alike. */
export function steadyStep({ confoundedSteps = Infinity, policy, objective }: Query): number {
  return Math.max(policy.rules.length - 1, confoundedSteps < objective.horizon ? confoundedSteps : 0);
}

export function exponentialBound(model: Model, query: Query): Exponential {
  const span = model.tables
    .map(rewardsOf)
    .reduce((most, { least, greatest }) => Math.max(most, greatest - least, greatest, -least), 0);
  if (tiltAt(query, 0).b === Infinity || span === 0) return valueAt(model, query, Infinity);
  // The best θ hardly depends on the horizon, once that is long.
  const horizon = Math.min(effectiveHorizon(model, query.objective), MOST_GRID_STEPS);
  const shortened = { ...query, objective: { ...query.objective, horizon } };
  const isAlike = (query.confoundedSteps ?? Infinity) >= query.objective.horizon;
  const at = (logTheta: number): number => valueAt(model, isAlike ? shortened : query, Math.exp(logTheta) / span).value;
  const best = Math.exp(goldenSection(at, Math.log(LEAST_THETA), Math.log(MOST_THETA)));
  return valueAt(model, query, best > MOST_THETA / 10 ? Infinity : best / span);
}

/** Where a function with one peak is greatest. */
function goldenSection(f: (x: number) => number, low: number, high: number): number {
  let [left, right] = [high - GOLDEN * (high - low), low + GOLDEN * (high - low)];
  let [atLeft, atRight] = [f(left), f(right)];
  for (let round = 0; round < SEARCH_ROUNDS; round++) {
    if (atLeft > atRight) {
      [high, right, atRight] = [right, left, atLeft];
      atLeft = f((left = high - GOLDEN * (high - low)));
    } else {
      [low, left, atLeft] = [left, right, atRight];
      atRight = f((right = low + GOLDEN * (high - low)));
    }
  }
  return atLeft > atRight ? left : right;
}

function valueAt(model: Model, query: Query, theta: number): Exponential {
  const stepper = new ExponentialStepper(model, query, theta);
  const sign = signOf(query.side);
  const value = sign * recurse(model, query.objective, sign, stepper).value;
  let stepAt: Exponential['stepAt'] | undefined;
  return { value, values: stepper.values, theta, stepAt: (step) => (stepAt ??= recorded(model, query, theta))(step) };
}

function recorded(model: Model, query: Query, theta: number): Exponential['stepAt'] {
  const stepper = new ExponentialStepper(model, query, theta);
  const horizon = effectiveHorizon(model, query.objective);
  const stride =
    horizon === Infinity || model.time !== 'pooled' ? 1 : Math.ceil((horizon * model.stateCount) / MOST_KEPT);
  const placeOf = (step: number): number => step - (Math.max(0, step - stepper.steadyFrom) % stride);
  const kept = new Map<number, Pick<Step, 'future' | 'values'>>();
  let steady!: Pick<Step, 'future' | 'values'>;
  recurse(model, query.objective, signOf(query.side), {
    steadyFrom: stepper.steadyFrom,
    scope: (step) => stepper.scope(step),
    backUp(at) {
      const gap = stepper.backUp(at);
      const copy = { future: at.future.slice(), values: at.values.slice() };
      kept.set(placeOf(at.step), copy);
      if (at.step >= stepper.steadyFrom) steady = copy;
      return gap;
    },
  });
  return (step) => kept.get(placeOf(step)) ?? steady;
}

/** Each row's outcomes by next slot, with the certainty equivalent of their rewards: −(1/θ)·log E exp(−θ·reward). */
interface Terms {
  readonly row: number[];
  readonly slot: number[];
  readonly mass: number[];
  readonly reward: number[];
}

class ExponentialStepper implements Stepper {
  readonly steadyFrom: number;
  /** Those of the latest step. */
  values!: Float64Array;
  private readonly termsOf = perObject((rows: Rows) => this.terms(rows));

  constructor(
    private readonly model: Model,
    private readonly query: Query,
    private readonly theta: number,
  ) {
    this.steadyFrom = steadyStep(query);
  }

  scope(step: number): Selection {
    return selectionAt(fromEveryState(this.model), this.query.policy, this.query.objective, step);
  }

  backUp({ step, future, values, worst }: Step): number {
    const { theta } = this;
    const { chosen, logged, states, unseen } = this.scope(step);
    this.values = values;
    // Each state's sum is taken relative to its least term, so that nothing overflows.
    states.forEach((state, index) => (values[state + STATE_OFFSET] = unseen[index] > 0 ? worst : Infinity));
    for (const rows of [chosen, logged]) {
      const { row, slot, reward } = this.termsOf(rows);
      for (let term = 0; term < row.length; term++) {
        const own = rows.state[row[term]] + STATE_OFFSET;
        values[own] = Math.min(values[own], reward[term] + future[slot[term]]);
      }
    }
    if (theta === Infinity) return 0;
    const sums = new Float64Array(values.length);
    for (const rows of [chosen, logged]) {
      const { row, slot, mass, reward } = this.termsOf(rows);
      const b = rows === chosen ? tiltAt(this.query, step).b : 1;
      for (let term = 0; term < row.length; term++) {
        const own = rows.state[row[term]] + STATE_OFFSET;
        const beta = 1 + (1 - rows.table.propensity[rows.pair[row[term]]]) * (b - 1);
        sums[own] += beta * mass[term] * Math.exp(-theta * (reward[term] + future[slot[term]] - values[own]));
      }
    }
    states.forEach((state, index) => {
      const own = state + STATE_OFFSET;
      if (unseen[index] > 0) sums[own] += unseen[index] * Math.exp(-theta * (worst - values[own]));
      values[own] -= (Math.log(sums[own]) + SUM_ROUNDING) / theta;
    });
    return SUM_ROUNDING / theta;
  }

  private terms({ table, pair, weight }: Rows): Terms {
    const { theta } = this;
    const sign = signOf(this.query.side);
    const terms: Terms = { row: [], slot: [], mass: [], reward: [] };
    if (pair.length === 0) return terms;
    const { levels, slots, pairStart, probability, move } = movesOf(table, REWARD_LEVELS);
    const rewardOf = (entry: number): number => sign * levels[Math.floor(move[entry] / slots)];
    for (let row = 0; row < pair.length; row++) {
      for (let from = pairStart[pair[row]], to = from, end = pairStart[pair[row] + 1]; from < end; from = to) {
        while (to < end && move[to] % slots === move[from] % slots) to++;
        const least = Math.min(rewardOf(from), rewardOf(to - 1));
        let [mass, sum] = [0, 0];
        for (let entry = from; entry < to; entry++) {
          mass += probability[entry];
          sum += probability[entry] * Math.exp(-theta * (rewardOf(entry) - least));
        }
        terms.row.push(row);
        terms.slot.push(move[from] % slots);
        terms.mass.push(weight[row] * mass);
        terms.reward.push(theta === Infinity ? least : least - Math.log(sum / mass) / theta);
      }
    }
    return terms;
  }
}
