// A policy's value with no hidden factor, and each episode's effect on it.
import { LIMITS } from '../../model/limits.js';
import type { Objective, Side } from '../../model/objective.js';
import { sumOf } from '../../model/sums.js';
import type { Pooling } from '../diagnosis.js';
import { addRow, type Design, offerValue, policyValue } from './design.js';
import {
  addScaled,
  atStep,
  backward,
  type Course,
  innerProduct,
  forward,
  type MeanThetas,
  meanThetas,
  type MeanBasis,
} from './fitted-q.js';
import type { PolicyModel, PooledFit } from './fitted.js';
import { type KeptStarts, keptStarts } from './members.js';
import type { TransitionPool } from './pool.js';

/** Steps are left out once the discount leaves this much of them. */
const NEGLIGIBLE = 1e-7;

/** A model whose share of running episodes leaves 0 to 1 by this much is wrong, and may have been from the first step. */
const ABSURD_SHARE = 0.25;

/** Where the policy goes, for as many steps as the model can follow it. */
export interface PolicyPath {
  /** Each episode's share of the starts. */
  readonly startShare: Float64Array;
  /** For a group that reads the action, the first decisions that are left as logged. They are not in the first occupancy. */
  readonly kept?: KeptStarts;
  /** At each step that is followed, and at one more. */
  readonly occupancies: readonly MeanBasis[];
  /** Why the later steps have no data, if they matter. */
  readonly cutShort?: NonNullable<Pooling['cutShort']>['cause'];
}

/**
 * A policy may drift to where no row has been, and a regression would follow it there. Once the weights count as less than
 * one row, the rest of the horizon has no data. Nor does any step past the log's last, if the step matters, and
 * nor does any step at all if the model fails its checks.
 */
export function followPolicy(fit: PooledFit, model: PolicyModel, { horizon, discount }: Objective): PolicyPath {
  const { pool, startWeight } = fit;
  const { design, whole } = model;
  const total = sumOf(startWeight);
  const startShare = startWeight.map((weight) => weight / total);
  const start = new Float64Array(design.size);
  startShare.forEach((share, episode) => addRow(design, pool.episodes.episodeStart[episode], share, start));

  const wanted = Math.min(horizon, LIMITS.horizon, Math.ceil(Math.log(NEGLIGIBLE) / -Math.abs(Math.log(discount))));
  const failure = model.failure ?? (fit.lastStepDiffers && wanted >= pool.steps ? 'last step' : undefined);
  const kept = fit.startsByAction && !failure ? keptStarts(pool, design, startShare) : undefined;
  if (kept) addScaled(start, -1, kept.leaving);
  const occupancies: MeanBasis[] = [];
  for (const occupancy of forward(whole, design, start, kept?.arriving)) {
    const step = occupancies.push(occupancy) - 1;
    if (failure) return { startShare, occupancies, cutShort: failure };
    if (Math.abs(runningShare(design, occupancy) - 0.5) > 0.5 + ABSURD_SHARE)
      return { startShare, kept, occupancies: occupancies.slice(0, 1), cutShort: 'unstable' };
    if (step === wanted) break;
    if (step === pool.steps && model.drifts?.()) return { startShare, kept, occupancies, cutShort: 'drift' };
    if (!(occupancy.leverage <= 1)) return { startShare, kept, occupancies, cutShort: 'extrapolation' };
  }
  return { startShare, kept, occupancies };
}

/** The probability that an episode is still running, with data. */
export function runningShare({ arms }: Design, { mean }: MeanBasis): number {
  return arms.reduce((sum, { first }) => sum + mean[first], 0);
}

export interface PooledValue {
  readonly value: number;
  readonly scores: Float64Array;
  readonly thetas: readonly Float64Array[];
  /** The policy's discounted probability of reaching each step, by which `meanTheta` weighs them. */
  readonly reach: Float64Array;
  readonly meanTheta: MeanThetas;
  /** Each example's weight, summed over the steps: w·Φ·Σ discountᵗ·v_t. */
  readonly weight: Float64Array;
  /** Each example's Bellman residual, as a mean over the steps, under the fit without its fold. */
  readonly residual: Float64Array;
}

/**
 * The value is m_0·θ_0. Leaving out some episodes changes it by exactly the sum of their scores, if θ is fitted without them:
 *
 *     share·(V_0 − value) + Σ_rows Σ_t discountᵗ · w·(Φ·v_t) · (r + discount·Φ′·θ_{t+1} − Φ·θ_t)
 *
 * So each episode takes θ from the other folds. With its own in the fit, a rare action's residuals would be too small.
 */
export function pooledValue(
  pool: TransitionPool,
  model: PolicyModel,
  path: PolicyPath,
  objective: Objective,
  side: Side,
): PooledValue {
  const { design, whole, withoutFold } = model;
  const { examples } = design;
  const { startShare, kept, occupancies } = path;
  const { discount, horizon } = objective;
  const course: Course = {
    steps: occupancies.length - 1,
    discount,
    withoutData: (step) => pool.possible({ discount, horizon: horizon - step })[side],
  };
  const reach = Float64Array.from(
    occupancies.slice(0, -1),
    (own, step) => discount ** step * Math.max(Number.EPSILON, runningShare(design, own)),
  );
  const balancing = occupancies.slice(0, -1).map((own, step) => own.balancing.map((v) => v * discount ** step));
  const totalBalancing = balancing.reduce<Float64Array>(
    (total, v) => addScaled(total, 1, v),
    new Float64Array(design.size),
  );
  const valueOf = ([first, second]: readonly Float64Array[]): number =>
    innerProduct(occupancies[0].mean, first) + (kept?.value(first, second, discount) ?? 0);
  const folds = withoutFold.map((without) => {
    const thetas = backward(without, design, course);
    return {
      first: thetas[0],
      second: thetas.at(1) && atStep(design, thetas[1], 1),
      value: valueOf(thetas),
      meanTheta: meanThetas(design, thetas, reach),
      // The sum over the steps is bilinear in a row's bases, so it takes one pass over the rows.
      now: outerSum(balancing, thetas, design.size),
      next: outerSum(
        balancing,
        thetas.slice(1).map((theta, step) => atStep(design, theta, step + 1)),
        design.size,
      ),
    };
  });

  const scores = startShare.map((share, episode) => {
    const { first, second, value } = folds[pool.fold[episode]];
    const surprise = (second && kept?.residual(episode, first, second, discount)) ?? 0;
    return share * (policyValue(design, pool.episodes.episodeStart[episode], first) + surprise - value);
  });
  const [weight, residual] = [new Float64Array(examples.row.length), new Float64Array(examples.row.length)];
  const { termStart, index, value } = design;
  for (let i = 0; i < weight.length; i++) {
    const [offer, row] = [examples.offer[i], examples.row[i]];
    const [episode, next, reward] = [pool.episode[row], pool.next[row], pool.episodes.reward[row]];
    const fold = folds[pool.fold[episode]];
    let change = 0;
    for (let term = termStart[offer]; term < termStart[offer + 1]; term++) {
      const [later, now] = [fold.next[index[term]], fold.now[index[term]]];
      if (value[term] !== 0)
        change += value[term] * (discount * policyValue(design, next, later) - offerValue(design, offer, now));
    }
    weight[i] = examples.weight[i] * offerValue(design, offer, totalBalancing);
    scores[episode] += weight[i] * reward + examples.weight[i] * change;
    residual[i] =
      reward +
      discount * policyValue(design, next, fold.meanTheta.next) -
      offerValue(design, offer, fold.meanTheta.now);
  }
  const thetas = backward(whole, design, course);
  return {
    value: valueOf(thetas),
    scores: centred(scores, pool.episodeWeight),
    thetas,
    reach,
    meanTheta: meanThetas(design, thetas, reach),
    weight,
    residual,
  };
}

/** The rows of Σ_t x_t·y_tᵀ. */
function outerSum(x: readonly Float64Array[], y: readonly Float64Array[], size: number): Float64Array[] {
  return Array.from({ length: size }, (_, j) =>
    x.reduce<Float64Array>((row, own, t) => addScaled(row, own[j], y[t]), new Float64Array(size)),
  );
}

/** Scores with a total of 0, in place. */
export function centred(scores: Float64Array, weight: Float64Array): Float64Array {
  return addScaled(scores, -sumOf(scores) / sumOf(weight), weight);
}
