import type { FitReason, MarkovTest } from '../inference/evaluation.js';
import { binsStillPredict } from '../inference/markov/bins.js';
import { markovTest } from '../inference/markov/markov.js';
import type { Log } from '../input/log.js';
import type { Method, Sample } from '../methods/method.js';
import { dataSample, fitted, type Source } from '../methods/sample.js';
import { loggedSteps } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import type { Objective } from '../model/objective.js';
import { currentPractice } from '../model/policy.js';
import { fitsTables, indexLog } from '../model/tabulate.js';
import type { Wish } from './choose-method.js';
import type { Evidence } from './evidence.js';
import type { Settings } from './options.js';
import { defaultTime, requireHorizon, requireStationary } from './time.js';

/** A state is crossed too finely if this share of a policy's episodes meet a pair with no data. */
const OFTEN = 0.05;

/** The method that the data call for, and the data as it takes them. */
export interface ChosenFit {
  readonly method: Method;
  readonly reason: FitReason;
  readonly source: Source;
  readonly sample: Sample;
  readonly objective: Objective;
  readonly markov?: MarkovTest;
}

/** Why tables cannot be used, for each reason that rules them out. */
const OBSTACLES: Partial<Record<FitReason, string>> = {
  covariates: 'Tables cannot adjust for covariates',
  'policy column': 'Tables cannot follow a policy that reads more than the state',
  'not markov': 'The log fails the Markov test, so tables on the state may mislead',
  'coarse bins': 'The values behind a bin still predict the action and the outcome, so tables on the bins may mislead',
};

/** Tables serve when they are enough, and regression takes over when they are not. */
export async function chooseFit(evidence: Evidence, settings: Settings, wish: Wish): Promise<ChosenFit> {
  const { data } = evidence;
  const steps = 'episodes' in data ? loggedSteps(data.episodes) : 1;
  const fitOf = (family: Method['family'], reason: FitReason, source: Source, markov?: MarkovTest): ChosenFit => {
    const method = wish.methodOf(family);
    const { horizon = steps, discount, minCount, seed } = settings;
    const objective = { horizon: method.perStep ? Infinity : horizon, discount, minCount };
    return { method, reason, source, sample: dataSample(source, [seed]), objective, markov };
  };
  if ('model' in data) return checkedTables(fitOf('tables', 'asked', data.model), settings);

  const { episodes } = data;
  const time = settings.time ?? defaultTime(episodes);
  if (steps > LIMITS.horizon && (time === 'per-step' || settings.horizon === undefined)) {
    throw new InputError(
      `The longest episode has ${steps} steps, past the limit of ${LIMITS.horizon} for a horizon. Give a shorter --horizon with --time pooled, or check --episode.`,
    );
  }

  const beyondState = recordedBeyondState(data, evidence);
  if (wish.family === 'regression') return fitOf('regression', 'asked', { episodes, time });
  if (beyondState && wish.family === undefined) return fitOf('regression', beyondState, { episodes, time });
  if (beyondState && OBSTACLES[beyondState]) {
    throw new InputError(`${OBSTACLES[beyondState]}, and ${wish.because} needs tables. Leave one of them out.`);
  }

  const log = indexLog(episodes, time);
  const markov = markovTest(log);
  if (wish.family === 'tables') return checkedTables(fitOf('tables', 'asked', log, markov), settings);
  if (markov?.status === 'failed') return fitOf('regression', 'not markov', log, markov);
  if (binsStillPredict(log)) return fitOf('regression', 'coarse bins', log, markov);
  if (!fitsTables(log)) return fitOf('regression', 'fine state', log, markov);

  const tables = checkedTables(fitOf('tables', 'enough', log, markov), settings);
  if (data.labels.stateColumns.length === 1 || !(await oftenMeetsNoData(tables, evidence))) return tables;
  // Tables are only wide here, not wrong, so they stay if regression cannot serve.
  const regression = fitOf('regression', 'fine state', log, markov);
  return (await obstacleTo(regression)) === undefined ? regression : tables;
}

/** Where neither tables nor regression can serve, there is no verdict. This fits the regression. */
export async function requireServes(fit: ChosenFit): Promise<void> {
  const obstacle = fit.method.family === 'regression' && (await obstacleTo(fit));
  if (!obstacle) return;
  const why = OBSTACLES[fit.reason] ? `${OBSTACLES[fit.reason]}, and regression` : 'Regression';
  const remedy =
    fit.reason === 'covariates' || fit.reason === 'continuous state'
      ? 'Otherwise put what matters most in --state, with --bins, and give --fit tables'
      : 'Otherwise --fit tables gives bounds';
  throw new InputError(
    `There is no verdict. ${why} cannot serve: ${obstacle.replace(/\.$/, '').replace(/^./, (first) => first.toLowerCase())}. ` +
      `${remedy}, which assume that the state holds all that matters of the record.`,
  );
}

function recordedBeyondState({ episodes }: Log, { policies, baseline }: Evidence): FitReason | undefined {
  if ([...policies, baseline].some((policy) => policy?.keyOfRow)) return 'policy column';
  const origins = episodes.covariates?.map(({ origin }) => origin) ?? [];
  if (origins.includes('covariate')) return 'covariates';
  if (origins.includes('continuous')) return 'continuous state';
  return episodes.propensity && 'propensities';
}

function checkedTables(fit: ChosenFit, { time }: Settings): ChosenFit {
  const { method, sample, objective } = fit;
  // A method that weights whole episodes never pools their outcomes.
  if (time === undefined && sample.time === 'pooled' && sample.episodes && !method.needs?.episodes) {
    requireStationary(sample.episodes, sample.model, objective.horizon, objective.discount);
  }
  if (!method.perStep) requireHorizon(sample.model, objective);
  return fit;
}

async function oftenMeetsNoData({ method, sample, objective }: ChosenFit, evidence: Evidence): Promise<boolean> {
  const tables = await fitted(method, sample);
  for (const policy of evidence.baseline ? [...evidence.policies, evidence.baseline] : evidence.policies) {
    const { noData } = await method.diagnose!(tables, { policy, objective, gamma: 1, delta: Infinity });
    if (noData >= OFTEN) return true;
  }
  return false;
}

async function obstacleTo({ method, sample, objective }: ChosenFit): Promise<string | undefined> {
  try {
    const policy = currentPractice(sample.episodes!.stateCount);
    await method.bound(await fitted(method, sample), { policy, objective, gamma: 1, delta: Infinity, side: 'lower' });
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}
