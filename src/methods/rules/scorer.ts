// A score for each row and choice, whose total is near the worst-case gain of a rule that makes those choices. Each row is
// one decision whose outcome is the rest of its episode, and the steps are pooled.
import { perObject } from '../../model/memo.js';
import { type Objective, type Side, signOf } from '../../model/objective.js';
import { LOST } from '../../model/patterns.js';
import { currentPractice, type Policy } from '../../model/policy.js';
import { episodeWeights } from '../../model/tabulate.js';
import type { Strengths } from '../lasting/tilt.js';
import type { Method, Sample } from '../method.js';
import type { PooledFit } from '../pooled/fitted.js';
import { fitBehaviour } from '../regression/behaviour.js';
import { partitionsOf } from '../regression/cross-fitting.js';
import { featuresOf } from '../regression/features.js';
import { type Fitted, keepingRecent } from '../regression/fitted.js';
import { orderedLog } from '../regression/ordered-log.js';
import { fitted } from '../sample.js';
import { isConfounded } from '../tables/problem.js';
import { type ActionScores, actionScores } from './one-decision.js';
import { pooledSurprises, surprisesByStep } from './surprises.js';

/** Each action's weighted gain over acting as logged, at `place * actions + action`. */
export type ScoresAt = (strengths: Strengths) => Float64Array;

export interface RuleScorer {
  /** The rows of the episodes that are scored, in the scores' order. */
  readonly rows: Int32Array;
  /** By the rest of each episode's logged return. */
  readonly byReturn: ScoresAt;
  /** Absent for a single decision. */
  readonly later?: LaterSteps;
}

/** Scores by the fitted value of the next row. They have far less noise, but miss any effect that the fit does. */
export interface LaterSteps {
  /** If the later steps are as logged, or if a policy takes them. */
  readonly asLogged: ScoresAt;
  under(policy: Policy): Promise<ScoresAt>;
  /** The method's own worst case for a policy on these episodes. Greater is better. */
  worstCase(policy: Policy, strengths: Strengths): Promise<number>;
}

const knownScorers = perObject((_sample: Sample) => keepingRecent<Promise<RuleScorer>>(1));

/** `method` is either regression, and `side` the worst case's. It is kept for a later call at another Γ, depth or budget. */
export function ruleScorer(method: Method, sample: Sample, objective: Objective, side: Side): Promise<RuleScorer> {
  return knownScorers(sample)(`${method.name} ${objective.horizon} ${objective.discount} ${side}`, () =>
    fitScorer(method, sample, objective, side),
  );
}

async function fitScorer(method: Method, sample: Sample, objective: Objective, side: Side): Promise<RuleScorer> {
  const { stateCount, actionCount, step } = sample.episodes!;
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

  const practice = currentPractice(stateCount);
  const asLogged = await surprisesOf(practice);
  const weight = asLogged.map((surprise, row) => {
    if (Number.isNaN(surprise) && log.next[row] !== LOST) return 0;
    return log.weight[row] * (pool ? 1 : discount ** step[rows[row]]);
  });
  const known = (surprises: Float64Array): Float64Array => surprises.map((surprise) => surprise || 0);

  // A pooled row stands for any step, and so has half the horizon left.
  const kept = discount * (pool && horizon < steps ? Math.sqrt(1 - 2 / (horizon + 1)) : 1);
  const rest = known(asLogged);
  for (let row = rest.length - 1; row >= 0; row--) rest[row] += kept * (rest[log.next[row]] ?? 0);
  const byRest = await actionScores(own, rest, sign);

  const withLoss =
    (scores: ActionScores): ScoresAt =>
    ({ gamma, delta, confoundedSteps = Infinity }) => {
      // A factor that lasts tilts all the rest of the return, and a fresh one only the next step.
      const tilted = method.hidden === 'lasting' ? byRest : scores;
      const loss = isConfounded({ gamma, delta, confoundedSteps }, 0) ? tilted.lossAt({ gamma, delta }) : undefined;
      return scores.advantage.map((advantage, offer) => {
        const row = Math.floor(offer / actionCount);
        return weight[row] * (advantage + (loss && step[rows[row]] < confoundedSteps ? loss[offer] : 0));
      });
    };
  const byValues = async (surprises: Float64Array): Promise<ScoresAt> =>
    withLoss(await actionScores(own, known(surprises), sign));

  return {
    rows,
    byReturn: withLoss(byRest),
    later: hasLaterSteps
      ? {
          asLogged: await byValues(asLogged),
          under: async (policy) => byValues(await surprisesOf(policy)),
          worstCase: async (policy, strengths) =>
            sign * (await method.bound(pool ?? own, { ...strengths, policy, objective, side })).value,
        }
      : undefined,
  };
}
