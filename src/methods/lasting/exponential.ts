// A looser bound that costs the same at any horizon, and nears the exact one as steps × log Γ grows.
//
// As κ(m) ≤ b·m, a step scales the chance of any bad course of events by at most β = π + (1 − π)·b. So for every θ > 0
//
//     V(x) = −(1/θ) · log Σ_a π_e(a|x) · β · Σ_i P̂_i · exp(−θ·(reward_i + discount·V(next_i)))
//
// keeps E exp(−θ·return) ≤ exp(−θ·V) under the worst case, whose mean is then at least V by Jensen's inequality.
import { max } from 'd3-array';

import { signOf } from '../../model/objective.js';
import type { Model } from '../../model/table.js';
import type { Query } from '../method.js';
import { CENSORED_SLOT, END_SLOT, type ValuedOutcome, STATE_OFFSET } from '../tables/branches.js';
import { confoundedBefore, limitsOn, steadyStep } from '../tables/problem.js';
import { effectiveHorizon, recurse, type Step, type Stepper } from '../tables/recursion.js';
import { fromEveryState, type Rows, type Selection, selectionAt } from '../tables/selection.js';
import { MOST_GRID_STEPS } from './plan/choose.js';
import { onLevels, rewardSummary } from './plan/rewards.js';
import { tiltAt } from './tilt.js';

export const REWARD_LEVELS = 256;
/** The search for θ, as a multiple of one over the range of the rewards. */
const [LEAST_THETA, MOST_THETA] = [1e-7, 1e6];
/** A small θ magnifies the rounding in a sum of chances, so that is taken off. */
const SUM_ROUNDING = 1e-14;
const SEARCH_ROUNDS = 24;
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** V from the start and from each slot, with the rewards negated for an upper bound. */
interface ExponentialBound {
  readonly value: number;
  readonly values: Float64Array;
  readonly theta: number;
}

export function exponentialBound(model: Model, query: Query): ExponentialBound {
  const { objective } = query;
  const span = max(
    model.tables.map(rewardSummary),
    ({ least, greatest }) => Math.max(0, greatest) - Math.min(0, least),
  )!;
  if (tiltAt(query, 0).b === Infinity || span === 0) return boundAt(model, query, Infinity);
  // If all steps are confounded, the best θ hardly depends on the horizon, once that is long.
  const horizon = Math.min(effectiveHorizon(model, objective), MOST_GRID_STEPS);
  const isAlike = confoundedBefore(query, objective.horizon) === objective.horizon;
  const trial = isAlike ? { ...query, objective: { ...objective, horizon } } : query;
  const valueAt = (logTheta: number): number => boundAt(model, trial, Math.exp(logTheta) / span).value;
  const best = Math.exp(goldenSection(valueAt, Math.log(LEAST_THETA), Math.log(MOST_THETA)));
  return boundAt(model, query, best > MOST_THETA / 10 ? Infinity : best / span);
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

function boundAt(model: Model, query: Query, theta: number): ExponentialBound {
  const sign = signOf(query.side);
  let values!: Float64Array;
  const stepper = new ExponentialStepper(model, query, theta);
  const { value } = recurse(model, query.objective, sign, stepper, (step) => (values = step.values));
  return { value: sign * value, values, theta };
}

/** It adds weight·exp(−θ·(reward + discount·V(to))) to the sum of slot `from`. */
interface Term {
  readonly from: number;
  readonly to: number;
  readonly weight: number;
  readonly reward: number;
}

export class ExponentialStepper implements Stepper {
  readonly steadyFrom: number;
  /** The terms with data, which carry over while the steps stay alike. */
  private current?: { readonly selection: Selection; readonly b: number; readonly terms: Term[] };

  constructor(
    private readonly model: Model,
    private readonly query: Query,
    private readonly theta: number,
  ) {
    this.steadyFrom = steadyStep(model, query.policy, query.objective, query);
  }

  scope(step: number): Selection {
    return selectionAt(fromEveryState(this.model), this.query.policy, this.query.objective, step);
  }

  backUp({ step, future, values, worst }: Step): number {
    const { theta } = this;
    const { states } = this.scope(step);
    const terms = this.termsAt(step, { reward: worst, slot: END_SLOT });
    // Each state's sum is taken relative to its greatest term, so that nothing overflows.
    for (const state of states) values[state + STATE_OFFSET] = Infinity;
    for (const { from, to, reward } of terms) values[from] = Math.min(values[from], reward + future[to]);
    if (theta === Infinity) return 0;
    const sums = new Float64Array(values.length);
    for (const { from, to, weight, reward } of terms)
      sums[from] += weight * Math.exp(-theta * (reward + future[to] - values[from]));
    for (const state of states)
      values[state + STATE_OFFSET] -= (Math.log(sums[state + STATE_OFFSET]) + SUM_ROUNDING) / theta;
    return SUM_ROUNDING / theta;
  }

  /** A step's terms, where having no data leads to `worst`. */
  termsAt(step: number, { reward, slot: to }: Omit<ValuedOutcome, 'value'>): readonly Term[] {
    const selection = this.scope(step);
    const { chosen, logged, states, unseen } = selection;
    const { b } = tiltAt(limitsOn(chosen.table, this.query), step);
    if (this.current?.selection !== selection || this.current.b !== b)
      this.current = { selection, b, terms: [...this.termsOf(chosen, b), ...this.termsOf(logged, 1)] };
    const noData: Term[] = [{ from: CENSORED_SLOT, to, weight: 1, reward }];
    for (let index = 0; index < states.length; index++)
      if (unseen[index] > 0) noData.push({ from: states[index] + STATE_OFFSET, to, weight: unseen[index], reward });
    return this.current.terms.concat(noData);
  }

  /** One for each row and next slot, with the certainty equivalent of the rewards: −(1/θ)·log E exp(−θ·reward). */
  private *termsOf({ table, pair, state, weight }: Rows, b: number): Generator<Term> {
    if (pair.length === 0) return;
    const { theta } = this;
    const sign = signOf(this.query.side);
    const { levels, slots, pairStart, probability, move } = onLevels(table, REWARD_LEVELS);
    const rewardOf = (i: number): number => sign * levels[Math.floor(move[i] / slots)];
    for (let row = 0; row < pair.length; row++) {
      const beta = 1 + (1 - table.propensity[pair[row]]) * (b - 1);
      for (let first = pairStart[pair[row]], end = first; first < pairStart[pair[row] + 1]; first = end) {
        const to = move[first] % slots;
        while (end < pairStart[pair[row] + 1] && move[end] % slots === to) end++;
        const least = Math.min(rewardOf(first), rewardOf(end - 1));
        let [mass, sum] = [0, 0];
        for (let i = first; i < end; i++) {
          mass += probability[i];
          sum += probability[i] * Math.exp(-theta * (rewardOf(i) - least));
        }
        const reward = theta === Infinity ? least : least - Math.log(sum / mass) / theta;
        yield { from: state[row] + STATE_OFFSET, to, weight: beta * (weight[row] * mass), reward };
      }
    }
  }
}
