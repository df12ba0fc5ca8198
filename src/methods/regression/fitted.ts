import { InputError } from '../../model/errors.js';
import { perObject } from '../../model/memo.js';
import type { Objective, Sign } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import { episodeWeights } from '../../model/tabulate.js';
import type { Sample } from '../method.js';
import { type Behaviour, fitBehaviour } from './behaviour.js';
import { historyOf, type Predictor } from './features.js';
import { REGRESSION_LIMITS } from './limits.js';
import { fitNominal, type Nominal } from './nominal.js';
import { type OrderedLog, orderedLog } from './ordered-log.js';
import { recent } from './recent.js';
import { type Stage, stagesOf } from './stages.js';

/** What all questions share. */
export interface Fitted {
  readonly log: OrderedLog;
  readonly history: readonly Predictor[];
  readonly behaviour: Behaviour;
}

/** A policy and an objective on one log, which every Γ and Δ share. */
export interface Problem {
  readonly stages: readonly Stage[];
  nominal(sign: Sign): Promise<Nominal>;
}

export async function fitRegression({ episodes, counts, seed }: Sample): Promise<Fitted> {
  const { actionCount, step, covariates = [], stateParts = [] } = episodes!;
  const weights = Float64Array.from(episodeWeights(episodes!, counts));
  const { fewestEpisodes, actions, columns, chances } = REGRESSION_LIMITS;
  if (weights.length < fewestEpisodes) {
    throw new InputError(`A regression needs at least ${fewestEpisodes} episodes, and the log has ${weights.length}.`);
  }
  for (const [what, size, most] of [
    ['actions', actionCount, actions],
    ['covariates and state columns', covariates.length + stateParts.length, columns],
    ['rows times actions', step.length * actionCount, chances],
  ] as const) {
    if (size > most) throw new InputError(`A regression takes at most ${most} ${what}, and the log has ${size}.`);
  }
  const log = orderedLog(episodes!, weights, seed);
  const history = historyOf(log);
  return { log, history, behaviour: await fitBehaviour(log, history) };
}

/** A problem holds several numbers for each row and fold, so only this many objectives of a policy are kept. */
const KEPT_OBJECTIVES = 3;

const problemsOf = perObject((_fitted: Fitted) => perObject((_policy: Policy) => recent<Problem>(KEPT_OBJECTIVES)));

export function problemOf(fitted: Fitted, policy: Policy, objective: Objective): Problem {
  const key = `${objective.horizon} ${objective.discount}`;
  return problemsOf(fitted)(policy)(key, () => newProblem(fitted, policy, objective));
}

function newProblem({ log, behaviour }: Fitted, policy: Policy, objective: Objective): Problem {
  const stages = stagesOf(log, behaviour, policy, objective);
  // Only what stands in for no data depends on the side.
  const hasSides = stages.some(({ hasNoData }) => hasNoData);
  const nominals: Partial<Record<Sign, Promise<Nominal>>> = {};
  return {
    stages,
    nominal: (sign) => (nominals[hasSides ? sign : 1] ??= fitNominal(log, stages, hasSides ? sign : 1)),
  };
}
