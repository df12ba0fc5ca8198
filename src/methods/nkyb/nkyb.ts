import type { Episodes } from '../../model/episodes.js';
import { perObject, remembered } from '../../model/memo.js';
import { InputError } from '../../model/errors.js';
import { type Policy, readsOwnAction } from '../../model/policy.js';
import { type Objective, type Side, type Sign, signOf } from '../../model/objective.js';
import { type Returns, returnWeigher, type WeightedReturns, wholeReturns } from './weighted-returns.js';

// Namkoong, Keramati, Yadlowsky and Brunskill (2020). Only the first decision is confounded, by a factor that may last
// the episode, and Γ bounds the odds ratio between two of its values. Later decisions are importance-weighted.

/** One side of the bound. With `counts`, episode `e` occurs `counts[e]` times. */
export function nkybBound(
  episodes: Episodes,
  policy: Policy,
  objective: Objective,
  gamma: number,
  side: Side,
  counts?: Int32Array,
): number {
  const weigh = weighersOf(episodes, objective)(counts ?? episodes);
  if (readsOwnAction(policy)) {
    throw new InputError('NKYB cannot follow a policy that reads the action. Use the default method.');
  }
  const { firstPairs, unseenAtStart, least, greatest } = weigh(policy);
  const sign = signOf(side);
  const worst = sign > 0 ? least : -greatest;
  let value = unseenAtStart * worst;
  for (const { chosen, logged, propensity, ...returns } of firstPairs) {
    if (chosen + logged === 0) continue;
    const mean = expectile(returns, sign, worst, 1);
    const hidden = chosen > 0 ? expectile(returns, sign, worst, gamma) : 0;
    value += logged * mean + chosen * (propensity * mean + (1 - propensity) * hidden);
  }
  return sign * value;
}

type Weighers = (sample: Episodes | Int32Array) => (policy: Policy) => WeightedReturns;
const knownWeighers = perObject((_episodes: Episodes) => new Map<string, Weighers>());

/** A log's resamples share its returns, and a grid of Γ shares their weights. */
function weighersOf(episodes: Episodes, objective: Objective): Weighers {
  return remembered(knownWeighers(episodes), `${objective.horizon} ${objective.discount}`, () => {
    const returns = wholeReturns(episodes, objective);
    return perObject((sample: Episodes | Int32Array) =>
      returnWeigher(episodes, returns, objective.horizon, sample instanceof Int32Array ? sample : undefined),
    );
  });
}

/**
 * The κ with Σ(W − κ)₊ = Γ·Σ(κ − W)₊. That equation is piecewise linear, so Newton's method from the mean descends to
 * the exact root in a few passes.
 */
function expectile({ weight, known, unseen }: Returns, sign: Sign, worst: number, gamma: number): number {
  const weightAbove = Math.max(1 / gamma, 1e-300);
  for (let kappa = Infinity; ;) {
    let [belowMass, belowSum, aboveMass, aboveSum] = [0, 0, 0, 0];
    for (let i = 0; i < weight.length; i++) {
      const value = sign * known[i] + unseen[i] * worst;
      const below = weight[i] * +(value <= kappa);
      belowMass += below;
      belowSum += below * value;
      aboveMass += weight[i] - below;
      aboveSum += (weight[i] - below) * value;
    }
    const root = (belowSum + weightAbove * aboveSum) / (belowMass + weightAbove * aboveMass);
    if (gamma === 1) return root;
    if (!(root < kappa)) return kappa;
    kappa = root;
  }
}
