import { fittedAmong } from '../inference/estimator.js';
import type { FitReason, MarkovTest } from '../inference/evaluation.js';
import { binsStillPredict } from '../inference/markov/bins.js';
import { markovTest } from '../inference/markov/markov.js';
import type { Log } from '../input/log.js';
import { named } from '../input/policies/conditions.js';
import { quoted } from '../input/wording.js';
import type { Diagnosis } from '../methods/diagnosis.js';
import type { Method, Sample } from '../methods/method.js';
import { dataSample, fitted, type Source } from '../methods/sample.js';
import { asksOfEarlySteps } from '../model/early-steps.js';
import { type Episodes, isEndedByClock, loggedSteps } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { once, perObject, remembered } from '../model/memo.js';
import type { Objective } from '../model/objective.js';
import type { Policy } from '../model/policy.js';
import type { Time } from '../model/table.js';
import { fitsTables, type IndexedLog, indexLog } from '../model/tabulate.js';
import type { MethodRequest } from './choose-method.js';
import type { Evidence } from './evidence.js';
import { groupColumns } from './groups.js';
import type { Settings } from './options.js';
import { reasonToPool } from './thin-steps.js';
import { defaultTime, requireHorizon, requireStationary, stepsStandAlone } from './time.js';

/** A state is crossed too finely if this share of a policy's episodes meet a pair with no data. */
const OFTEN = 0.05;

/** The method that the data call for, and the data as it takes them. */
export interface ChosenFit {
  readonly method: Method;
  readonly reason: FitReason;
  /** It tells rows apart by their state alone, and reads no other column. */
  readonly seesOnlyState: boolean;
  readonly source: Source;
  readonly sample: Sample;
  readonly objective: Objective;
  readonly markov?: MarkovTest;
  /** The fit for a policy that this one serves badly, and the test of that. */
  readonly fallback?: { readonly isNeeded: (diagnosis: Diagnosis) => boolean; fit(): ChosenFit };
}

// The same data give the same objects, so that a later call finds their fits.
const sourcesOf = perObject((_episodes: Episodes) => ({
  plain: new Map<Time, Source>(),
  indexed: new Map<Time, IndexedLog>(),
}));
const markovOf = perObject(markovTest);
const hasCoarseBins = perObject(binsStillPredict);

/** Why tables cannot be used, for each reason that rules them out. */
const OBSTACLES: Partial<Record<FitReason, string>> = {
  covariates: 'Tables cannot adjust for covariates',
  'policy column': 'Tables cannot follow a policy that reads more than the state',
  'split bin': 'Tables cannot serve a group that reads more than the state',
  'not markov': 'The log fails the Markov test, so tables on the state may mislead',
  'coarse bins': 'The values behind a bin still predict the action and the outcome, so tables on the bins may mislead',
};

/** Tables serve when they are enough, and regression takes over when they are not. */
export function chooseFit(evidence: Evidence, settings: Settings, request: MethodRequest): ChosenFit {
  const { data } = evidence;
  const steps = 'episodes' in data ? loggedSteps(data.episodes) : 1;
  const fitOf = (family: Method['family'], reason: FitReason, source: Source, markov?: MarkovTest): ChosenFit => {
    const method = request.methodOf(family);
    const { discount, minCount, seed } = settings;
    const horizon = evidence.followUp ? 1 : (settings.horizon ?? steps);
    const objective = { horizon: method.perStep ? Infinity : horizon, discount, minCount };
    const seesOnlyState = family === 'tables';
    return { method, reason, seesOnlyState, source, sample: dataSample(source, [seed]), objective, markov };
  };
  if ('model' in data) return checkedTables(fitOf('tables', 'asked', data.model), settings);

  const { episodes } = data;
  const time = settings.time ?? defaultTime(episodes);
  if (steps > LIMITS.horizon && (time === 'per-step' || settings.horizon === undefined)) {
    throw new InputError(
      `The longest episode has ${steps} steps, past the limit of ${LIMITS.horizon} for a horizon. Give a shorter --horizon with --time pooled, or check --episode.`,
    );
  }

  const { plain, indexed } = sourcesOf(episodes);
  const source = remembered(plain, time, () => ({ episodes, time }));
  const pooled = (reason: FitReason, fit: () => ChosenFit, markov?: MarkovTest): ChosenFit => ({
    ...fitOf('pooled', reason, source, markov),
    fallback: { isNeeded: failsFromTheStart, fit },
  });
  const regression = (reason: FitReason, markov?: MarkovTest): ChosenFit => {
    const apart = fitOf(request.family ?? 'regression', reason, source, markov);
    const toPool =
      !request.family &&
      reasonToPool(episodes, apart.objective.horizon, time === 'per-step' && isEndedByClock(episodes));
    return toPool ? pooled(toPool, () => apart, markov) : apart;
  };

  const beyondState = recordedBeyondState(data, evidence);
  if (request.family !== undefined && request.family !== 'tables') return regression('asked');
  if (beyondState && request.family === undefined) return regression(beyondState);
  if (beyondState && OBSTACLES[beyondState]) {
    const grouping = groupColumns(settings).find(
      ({ name }) => named(episodes.covariates ?? [], name)?.origin === 'covariate',
    );
    if (grouping) {
      throw new InputError(
        `${grouping.flag} reads a column that is not in the state, and ${request.because} needs tables. Put ${quoted(grouping.name)} in --state, with --bins if it is a measurement.`,
      );
    }
    throw new InputError(`${OBSTACLES[beyondState]}, and ${request.because} needs tables. Leave one of them out.`);
  }

  const indexedBy = (own: Time): IndexedLog => remembered(indexed, own, () => indexLog(episodes, own));
  const log = indexedBy(time);
  const markov = markovOf(log);
  if (request.family === undefined) {
    if (markov?.status === 'failed') return regression('not markov', markov);
    if (hasCoarseBins(log)) return regression('coarse bins', markov);
    if (!fitsTables(log)) return regression('fine state', markov);
  }

  const usual = fitOf('tables', request.family ? 'asked' : 'enough', log, markov);
  const { objective } = usual;
  // A horizon past the log itself takes the steps to be alike.
  const isEarly =
    settings.time === undefined &&
    time === 'pooled' &&
    objective.horizon <= steps &&
    steps <= LIMITS.horizon &&
    asksOfEarlySteps(episodes, objective);
  const isThin = isEarly && !stepsStandAlone(log, indexedBy('per-step'), objective);
  const tables = (): ChosenFit => {
    // Whoever asks for tables on thin steps takes them to be alike, and the verdict says so.
    if (!isEarly || (isThin && settings.fit === 'tables')) return checkedTables(usual, settings);
    const perStep = indexedBy('per-step');
    // The pooled test has more power, but steps that differ are no fault here.
    const test = markov?.strongest === 'step' ? markovOf(perStep) : markov;
    return checkedTables(fitOf('tables', request.family ? 'asked' : 'early steps', perStep, test), settings);
  };
  if (request.family) return tables();
  if (isThin) {
    const apart = once(() =>
      fitsTables(indexedBy('per-step')) ? tables() : fitOf('regression', 'fine state', source, markov),
    );
    return pooled('early steps', apart, markov);
  }
  if (data.labels.stateColumns.length === 1) return tables();
  const fit = once(() => regression('fine state', markov));
  return { ...tables(), fallback: { isNeeded: ({ noData }) => noData >= OFTEN, fit } };
}

/** A policy that strays too far for all the rows together is no better served by those of one step. */
function failsFromTheStart({ pooling }: Diagnosis): boolean {
  return pooling!.cutShort?.step === 0 && pooling!.cutShort.cause !== 'unstable';
}

/** The fit for one policy, whichever others are asked about. */
export async function fitForPolicy(fit: ChosenFit, policy: Policy, evidence: Evidence): Promise<ChosenFit> {
  const { method, sample, objective, seesOnlyState, fallback } = fit;
  const { baseline, practice } = evidence;
  if (!fallback) return fit;
  if (!seesOnlyState && (await obstacleTo(fit, practice))) return fallback.fit();
  const model = await fittedAmong(method, sample, evidence.groups.among?.group);
  // A gain needs both, and tables always serve current practice.
  for (const own of new Set([policy, baseline ?? (seesOnlyState ? policy : practice)])) {
    if (!fallback.isNeeded(await method.diagnose!(model, { policy: own, objective, gamma: 1, delta: Infinity })))
      continue;
    // The first fit is only wide here, not wrong, so it stays if the other cannot serve.
    const other = await fitForPolicy(fallback.fit(), policy, evidence);
    return (await obstacleTo(other, practice)) === undefined ? other : fit;
  }
  return fit;
}

/** Where neither tables nor regression can serve, there is no verdict. This fits the regression. */
export async function requireServes(fit: ChosenFit & Evidence): Promise<void> {
  const obstacle = !fit.seesOnlyState && (await obstacleTo(fit, fit.practice));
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

function recordedBeyondState({ episodes }: Log, { policies, baseline, groups }: Evidence): FitReason | undefined {
  if ([...policies, baseline].some((policy) => policy?.keyOfRow)) return 'policy column';
  const origins = episodes.covariates?.map(({ origin }) => origin) ?? [];
  if (origins.includes('covariate')) return 'covariates';
  if (origins.includes('continuous')) return 'continuous state';
  if ([groups.among, ...groups.levels].some((own) => own?.group.byEpisode)) return 'split bin';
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

async function obstacleTo({ method, sample, objective }: ChosenFit, policy: Policy): Promise<string | undefined> {
  try {
    await method.bound(await fitted(method, sample), { policy, objective, gamma: 1, delta: Infinity, side: 'lower' });
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}
