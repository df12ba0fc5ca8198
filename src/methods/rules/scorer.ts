// A score for each row and choice, whose total is near the worst-case gain of a rule that makes those choices. Each row is
// one decision whose outcome is the rest of its episode, and the steps are pooled.
import { perObject } from '../../model/memo.js';
import { type Objective, type Side, signOf } from '../../model/objective.js';
import { LOST } from '../../model/patterns.js';
import type { Policy } from '../../model/policy.js';
import { episodeWeights } from '../../model/tabulate.js';
import { NO_TILT, type Strengths, tiltAt } from '../lasting/tilt.js';
import type { Method, Sample } from '../method.js';
import type { PooledFit } from '../pooled/fitted.js';
import { fitBehaviour } from '../regression/behaviour.js';
import { partitionsOf } from '../regression/cross-fitting.js';
import { featuresOf } from '../regression/features.js';
import { type Fitted, keepingRecent } from '../regression/fitted.js';
import { orderedLog } from '../regression/ordered-log.js';
import { fitted } from '../sample.js';
import { type ActionScores, actionScores } from './one-decision.js';
import { pooledSurprises, surprisesByStep } from './surprises.js';

/** Each action's weighted gain over acting as logged, at `place * actions + action`. */
export type ScoresAt = (strengths: Strengths) => Promise<Float64Array>;

export interface RuleScorer {
  /** The rows of the episodes that are scored, in the scores' order. */
  readonly rows: Int32Array;
  /** Whether a choice's score depends on what is chosen later. */
  readonly hasLaterSteps: boolean;
  /** The scores if `policy` acts afterwards. */
  scoresBefore(policy: Policy): Promise<ScoresAt>;
  /** The method's own worst case for a policy on these episodes. Greater is better. */
  worstCase(policy: Policy, strengths: Strengths): Promise<number>;
}

/** Past this Γ nothing changes, and infinity would give 0 · ∞. */
const STRONGEST = 1e9;

const knownScorers = perObject((_sample: Sample) => keepingRecent<Promise<RuleScorer>>(1));

/** `method` is either regression, and `side` the worst case's. It is kept for a later call at another Γ, depth or budget. */
export function ruleScorer(method: Method, sample: Sample, objective: Objective, side: Side): Promise<RuleScorer> {
  return knownScorers(sample)(`${method.name} ${objective.horizon} ${objective.discount} ${side}`, () => fitScorer(method, sample, objective, side));
}

async function fitScorer(
  method: Method,
  sample: Sample,
  objective: Objective,
  side: Side,
): Promise<RuleScorer> {
  const { actionCount, step } = sample.episodes!;
  const { horizon, discount } = objective;
  const sign = signOf(side);
  const log = orderedLog(sample.episodes!, Float64Array.from(episodeWeights(sample.episodes!)), sample.seed);
  // Further partitions only steady a result's last digit, which a rule does not have.
  const [partitions, features] = [partitionsOf(log, sample.seed).slice(0, 1), featuresOf(log)];
  const own: Fitted = { log, partitions, features, behaviour: await fitBehaviour(log, partitions, features) };
  const pool = method.family === 'pooled' ? ((await fitted(method, sample)) as PooledFit) : undefined;

  const steps = log.stepStart.length - 1;
  const rows = log.source.subarray(0, log.stepStart[pool ? steps - 1 : Math.min(steps, horizon)]);
  const hasLaterSteps = Math.min(steps, horizon) > 1;
  const surprisesOf = async (policy: Policy): Promise<Float64Array> => {
    if (pool) return pooledSurprises(pool, log, { policy, objective, side });
    return hasLaterSteps ? surprisesByStep(own, { policy, objective, side }) : log.reward.slice(0, rows.length);
  };

  /** A factor that lasts tilts all the rest of the return. A pooled row stands for any step, with half the horizon left. */
  const restOf = (surprises: Float64Array): Float64Array => {
    const kept = discount * (pool && horizon < steps ? Math.sqrt(1 - 2 / (horizon + 1)) : 1);
    const rest = surprises.slice();
    for (let row = rest.length - 1; row >= 0; row--) rest[row] += kept * (rest[log.next[row]] ?? 0);
    return rest;
  };
  let lasting: Promise<ActionScores> | undefined;

  return {
    rows,
    hasLaterSteps,
    worstCase: async (policy, strengths) =>
      sign * (await method.bound(pool ?? own, { ...strengths, policy, objective, side })).value,
    scoresBefore: perObject(async (policy: Policy): Promise<ScoresAt> => {
      const surprises = await surprisesOf(policy);
      const outcome = surprises.map((surprise) => surprise || 0);
      const scores = await actionScores(own, outcome, sign);
      const weight = surprises.map((surprise, row) => {
        if (Number.isNaN(surprise) && log.next[row] !== LOST) return 0;
        return log.weight[row] * (pool ? 1 : discount ** step[rows[row]]);
      });
      return async ({ gamma, delta, confoundedSteps = Infinity }) => {
        const tilt = tiltAt({ gamma: Math.min(gamma, STRONGEST), delta, confoundedSteps }, 0);
        const lasts = tilt !== NO_TILT && hasLaterSteps && method.hidden === 'lasting';
        const tilted = lasts ? await (lasting ??= actionScores(own, restOf(outcome), sign)) : scores;
        const loss = tilt === NO_TILT ? undefined : tilted.lossAt({ gamma, delta });
        return scores.advantage.map((advantage, offer) => {
          const row = Math.floor(offer / actionCount);
          return weight[row] * (advantage + (loss && step[rows[row]] < confoundedSteps ? loss[offer] : 0));
        });
      };
    }),
  };
}
