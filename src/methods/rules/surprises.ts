// What each row's step adds to the return that a policy expects from there, r + discount·V′ − V, by either regression's V.
// The rest of a return is the sum of these, and the first holds all of an action's effect with little of the noise.
import { CENSORED } from '../../model/episodes.js';
import type { Objective, Side } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import { gathered } from '../../model/sort.js';
import { unconfounded } from '../pooled/bounds.js';
import { policyValue } from '../pooled/design.js';
import type { PooledFit } from '../pooled/fitted.js';
import { type Fitted, nominalsOf } from '../regression/fitted.js';
import type { OrderedLog } from '../regression/ordered-log.js';
import { policyValues } from '../regression/phases.js';

export interface Continuation {
  readonly policy: Policy;
  readonly objective: Objective;
  readonly side: Side;
}

/** For the rows within the horizon. */
export async function surprisesByStep(
  fitted: Fitted,
  { policy, objective, side }: Continuation,
): Promise<Float64Array> {
  const { phases, folds } = (await nominalsOf(fitted, policy, objective))[side];
  const means = phases.map(({ arm }) => new Float64Array(arm.length));
  for (const fold of folds) fold.addMeans(means);
  const values = phases.map((phase, index) => policyValues(phase, means[index]));
  const surprises = new Float64Array(fitted.log.stepStart[phases.at(-1)!.step + 1]);
  phases.forEach(({ rows, reward, next, step }, index) => {
    rows.forEach((row, place) => {
      const later = next[place] >= 0 ? values[index + 1][next[place]] : 0;
      // A censored row keeps the value that was expected of it.
      if (next[place] !== CENSORED)
        surprises[row] += (reward[place] + later - values[index][place]) / objective.discount ** step || 0;
    });
  });
  return surprises;
}

/** For the rows before the log's last step. It is NaN where the outcome or the next row is unknown. */
export function pooledSurprises(
  fit: PooledFit,
  log: OrderedLog,
  { policy, objective, side }: Continuation,
): Float64Array {
  const { model, value } = unconfounded(fit, policy, objective);
  const { now, next: later } = value[side].meanTheta;
  const { complete, next, episodes } = fit.pool;
  const surprises = new Float64Array(next.length).fill(NaN);
  for (const row of complete) {
    const target = episodes.reward[row] + objective.discount * policyValue(model.design, next[row], later);
    surprises[row] = (target - policyValue(model.design, row, now)) / log.rewardUnit;
  }
  return gathered(surprises, log.source.subarray(0, log.stepStart.at(-2)));
}
