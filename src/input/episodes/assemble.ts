import { bisectRight } from 'd3-array';

import type { BenchmarkColumn, Episodes } from '../../model/episodes.js';
import type { InputError } from '../../model/errors.js';
import type { LogColumns } from '../columns/log-columns.js';
import type { Measured } from '../columns/measure.js';
import { accountFor, accountForLeftOut, type Accounting } from './accounting.js';
import { compareSteps, countSteps } from './clock.js';
import { Recorded, stateParts } from './covariates.js';
import { defaultEnding, dropEpisodesWithoutStart, linkRows } from './endings.js';
import { actedSteps, type LogLabels } from './labels.js';
import { layOut } from './layout.js';
import type { Panel } from './panel.js';
import { lostRows, payAtEnd, refuseBlankRewards, refuseRepeatedOutcome } from './rewards.js';
import { episodeClusters, refuseChanceOfOneAction, samplingWeights } from './sampling.js';

export interface AssembledLog {
  readonly episodes: Episodes;
  readonly labels: LogLabels;
  readonly benchmarkColumns: readonly BenchmarkColumn[];
  /** The columns that the policies in the options name, by those names. */
  readonly policyColumns: ReadonlyMap<string, Measured>;
  readonly accounting: Accounting;
  /** An episode's id, or its first line where it has none. */
  readonly episodeLabel: (episode: number) => string;
  /** Blames a row of the episodes, by its line in the file. */
  readonly error: (message: string, row: number) => InputError;
}

/** From columns in file order to episodes. */
export function assembleLog(log: LogColumns): AssembledLog {
  const { decisions, options } = log;
  const { panel, times, steps, states, actions, next, exact } = layOut(log);
  const recorded = new Recorded(log, panel);
  if (options.fit === 'tables') recorded.splitByPolicies(states);

  if (options.rewardTiming === 'end') payAtEnd(panel, decisions, options);
  else refuseBlankRewards(panel, decisions);
  if (options.rewardTiming === undefined) refuseRepeatedOutcome(panel);
  dropEpisodesWithoutStart(panel);
  const weight = log.weight && samplingWeights(panel, panel.arranged(log.weight.values.view()));
  const cluster = log.cluster && episodeClusters(panel, panel.arranged(log.cluster.codes.view()), log.cluster.count);
  const leftOut = accountForLeftOut(decisions.header, panel.marks);
  linkRows(panel, states.codes, next, (options.episodeEnd ?? defaultEnding(panel, log)) === 'terminal');

  const { episodeStart, gaps } = countSteps(panel, next);
  const [state, action, nextState, step] = [states.codes, actions.codes, next, panel.position].map((column) =>
    panel.kept(column),
  );
  const stateLabels = states.settle([state, nextState]);
  const actionLabels = actions.settle([action]);
  const covariates = recorded.covariates(exact, episodeStart, state, stateLabels.labels.length);
  const lost = lostRows(panel);
  const episodes: Episodes = {
    stateCount: stateLabels.labels.length,
    actionCount: actionLabels.labels.length,
    episodeStart,
    step,
    state,
    action,
    next: nextState,
    reward: panel.kept(panel.reward),
    stateParts: stateParts(states.isEmpty ? [] : stateLabels.columns),
    ...(covariates.length > 0 && { covariates }),
    ...(cluster && { cluster }),
    ...(weight && { weight }),
    ...(log.propensity && { propensity: panel.kept(panel.arranged(log.propensity.values.view())) }),
    ...(lost && { lost }),
  };
  if (log.propensity) refuseChanceOfOneAction(panel, episodes, log.propensity.field, actionLabels.labels);

  const { ownSteps, staggered } = compareSteps(episodes, times && panel.kept(times), steps.column);
  return {
    episodes,
    labels: {
      states: stateLabels.labels,
      actions: actionLabels.labels,
      stateColumns: stateLabels.columns,
      actionColumns: actionLabels.columns,
      ...actedSteps(episodes.stateCount, state, step),
      ownSteps,
    },
    benchmarkColumns: log.benchmarks.flatMap((group) => recorded.benchmarks(group, covariates)),
    policyColumns: new Map([...log.policyColumns].map(([name, measure]) => [name, recorded.kept(measure)])),
    accounting: {
      ...accountFor(episodes, leftOut, gaps),
      episodes: episodeStart.length - 1,
      ...(state.length >= episodeStart.length && { steps, staggered }),
    },
    ...sourcesOf(panel, episodeStart, log.episode?.labeller()),
  };
}

/** Apart from `assembleLog`, so that these functions keep none of its working columns alive. */
function sourcesOf(
  panel: Panel,
  episodeStart: Int32Array,
  idOf?: (code: number) => string,
): Pick<AssembledLog, 'episodeLabel' | 'error'> {
  return {
    episodeLabel(episode) {
      const place = panel.placeOfKept(episodeStart[episode]);
      return idOf ? idOf(bisectRight(panel.start, place) - 1) : panel.line(place);
    },
    error: (message, row) => panel.error(message, panel.placeOfKept(row)),
  };
}
