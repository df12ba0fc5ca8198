import type { BenchmarkColumn, Covariate, CovariateReading, Episodes } from '../../model/episodes.js';
import type { InputError } from '../../model/errors.js';
import type { Lines } from '../columns/lines.js';
import type { LogColumns } from '../columns/log-columns.js';
import { type Measured, measured } from '../columns/measure.js';
import { shaped } from '../columns/parts.js';
import { accountFor, accountForLeftOut, type Accounting } from './accounting.js';
import { compareSteps, placeInTime } from './clock.js';
import { benchmarkColumns, covariateReadings, covariatesOf, splitByPolicyColumn, stateParts } from './covariates.js';
import { dropEpisodesWithoutStart, lastRowsEnd, linkRows, refuseCutEpisodes } from './endings.js';
import { type FollowUpTimes, refuseStatusAsReward, settleFollowUp } from './follow-up.js';
import { actedSteps, type LogLabels } from './labels.js';
import { addLags } from './lags.js';
import { orderRows } from './order.js';
import { Panel } from './panel.js';
import { lostRows, markBlankRewards, settleRewards } from './rewards.js';
import { episodeClusters, refuseChanceOfOneAction, refuseRowsLeftOutByAction, samplingWeights } from './sampling.js';
import { spreadSpans } from './spans.js';

export interface AssembledLog {
  readonly episodes: Episodes;
  readonly labels: LogLabels;
  readonly benchmarkColumns: readonly BenchmarkColumn[];
  /** The columns that the policies in the options name, by those names. */
  readonly policyColumns: ReadonlyMap<string, Measured>;
  /** The covariates that the episodes would have if no policy named a column. */
  readonly ownCovariates: readonly Covariate[];
  readonly followUpTimes?: FollowUpTimes;
  readonly accounting: Accounting;
  readonly covariateReadings: readonly CovariateReading[];
  /** An episode's id, or its first line where it has none. */
  readonly episodeLabel: (episode: number) => string;
  /** Blames a row of the episodes, by its line in the file. */
  readonly error: (message: string, row: number) => InputError;
}

/** From columns in file order to episodes. */
export function assembleLog(log: LogColumns): AssembledLog {
  const { options } = log;
  log.refuseSuspects();

  // Finish each column.
  const panel = new Panel(log);
  const { states, actions } = panel;
  const rows = panel.marks.length;
  const isFollowUp = log.stops !== undefined && !log.steps;
  if (options.rewardTiming !== 'end' && !isFollowUp) markBlankRewards(panel, options);
  const lags = log.lags
    .map((lag) => shaped(lag, log))
    .map(({ part, exact }) => ({ part: panel.track(part), exact: panel.track(exact) }));
  const starts = panel.track(log.steps?.finish(rows));
  const stops = panel.track(log.stops?.finish(rows));
  const weights = panel.track(log.weight?.finish(rows));
  const propensities = panel.track(log.propensity?.finish(rows));
  const clusters = panel.track(log.cluster?.finish(rows));
  const ofPolicies = new Set(log.policyColumns.values());
  const recorded = new Map(
    log.recorded.map((column) => [column, panel.track(measured(column, rows, options, ofPolicies.has(column)))]),
  );
  const policyColumns = new Map([...log.policyColumns].map(([name, column]) => [name, recorded.get(column)!]));

  // Put each row at its step of its episode, with its whole state.
  orderRows(panel, log, starts);
  if (stops && options.rewardTiming !== 'step') refuseStatusAsReward(panel, log);
  if (isFollowUp) settleFollowUp(panel, log, stops!);
  const times = starts && stops ? spreadSpans(panel, log, starts, stops) : starts;
  const steps = placeInTime(panel, log, times);
  if (options.gaps !== 'censor') refuseCutEpisodes(panel);
  addLags(panel, lags, options);
  if (options.fit === 'tables') for (const column of policyColumns.values()) splitByPolicyColumn(panel, column);

  // Settle what each row pays and what follows it.
  if (!isFollowUp) settleRewards(panel, log);
  dropEpisodesWithoutStart(panel);
  const weight = weights && samplingWeights(panel, weights.values);
  const cluster = clusters && episodeClusters(panel, clusters.values);
  const leftOut = accountForLeftOut(panel);
  const gaps = linkRows(panel, !isFollowUp && lastRowsEnd(panel, log));

  // Keep the rows in use, and the states and actions that they have.
  const remaining = panel.dropLeftOut();
  states.settle();
  actions.settle();
  const { covariates, ownCovariates } = covariatesOf(panel, log, recorded);
  const lost = lostRows(panel);
  const episodes: Episodes = {
    stateCount: states.count,
    actionCount: actions.count,
    episodeStart: panel.start,
    step: panel.step,
    state: states.values,
    action: actions.values,
    next: states.next!,
    reward: panel.reward,
    stateParts: stateParts(states.parts),
    ...(covariates.length > 0 && { covariates }),
    ...(cluster && { cluster }),
    ...(weight && { weight }),
    ...(propensities && { propensity: propensities.values }),
    ...(lost && { lost }),
  };
  if (log.propensity) {
    refuseChanceOfOneAction(episodes, log.propensity.field, actions.labels);
    refuseRowsLeftOutByAction(episodes, log.propensity.field, actions.labels);
  }

  const { ownSteps, staggered } = compareSteps(panel, times, steps.column);
  return {
    episodes,
    labels: {
      states: states.labels,
      actions: actions.labels,
      stateColumns: states.columns,
      actionColumns: actions.columns,
      ...actedSteps(states.count, states.values, panel.step),
      ownSteps,
    },
    benchmarkColumns: log.benchmarks.flatMap((group) => benchmarkColumns(group, recorded, covariates)),
    policyColumns,
    ...(isFollowUp && {
      followUpTimes: { column: log.stops.field.name, time: stops!.values, isRate: options.rewardTiming === 'step' },
    }),
    ownCovariates,
    covariateReadings: covariateReadings(covariates, log),
    accounting: {
      ...accountFor(episodes, leftOut, gaps),
      episodes: panel.start.length - 1,
      ...((panel.step.length >= panel.start.length || log.wide) && { steps, staggered }),
    },
    ...sourcesOf(panel.lines, panel.start, remaining, log.episode?.labeller()),
  };
}

/** Apart from `assembleLog`, so that these functions keep none of its working columns alive. */
function sourcesOf(
  lines: Lines,
  episodeStart: Int32Array,
  remaining?: Int32Array,
  idOf?: (code: number) => string,
): Pick<AssembledLog, 'episodeLabel' | 'error'> {
  return {
    episodeLabel: (episode) => (idOf ? idOf(remaining?.[episode] ?? episode) : lines.place(episodeStart[episode])),
    error: (message, row) => lines.error(message, row),
  };
}
