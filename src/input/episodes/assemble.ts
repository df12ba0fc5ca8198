import { bisectRight } from 'd3-array';

import type { BenchmarkColumn, Covariate, Episodes } from '../../model/episodes.js';
import type { InputError } from '../../model/errors.js';
import { perObject } from '../../model/memo.js';
import { MISSING } from '../columns/levels.js';
import type { LogColumns } from '../columns/log-columns.js';
import { countInUse, LEFT_OUT, LOST, markRows, partsOf } from '../columns/marks.js';
import type { Measure, Measured } from '../columns/measure.js';
import type { Shaped } from '../columns/variable.js';
import { LIMITS } from '../limits.js';
import { type Accounting, accountFor, accountForLeftOut } from './accounting.js';
import { compareSteps, countSteps, lagged, placeInTime, shifted, type StepReading } from './clock.js';
import {
  benchmarksOf,
  distinctByName,
  refuseUninformative,
  splitStates,
  stateParts,
  valuesByState,
} from './covariates.js';
import { defaultEnding, dropEpisodesWithoutStart, linkRows } from './endings.js';
import { actedSteps, type LogLabels } from './labels.js';
import { orderRows } from './order.js';
import { type Order, Panel } from './panel.js';
import { markBlankRewards, payAtEnd, refuseBlankRewards, refuseRepeatedOutcome } from './rewards.js';
import { episodeClusters, episodeWeights, refuseChanceOfOneAction } from './sampling.js';
import { Space } from './space.js';
import { deferToLastStep, spreadSpans } from './spans.js';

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
  const { panel, order, steps, states, actions, next, exact } = layOut(log);
  const measured = perObject((measure: Measure): Measured => {
    const column = measure.finish();
    return { ...column, values: panel.arranged(column.values) };
  });
  if (options.fit === 'tables') {
    for (const measure of new Set(log.policyColumns.values())) splitStates(states, measured(measure), panel);
  }

  if (options.rewardTiming === 'end') payAtEnd(panel, decisions, options);
  else refuseBlankRewards(panel, decisions);
  if (options.rewardTiming === undefined) refuseRepeatedOutcome(panel);
  dropEpisodesWithoutStart(panel);
  const weight = log.weight && episodeWeights(panel, panel.arranged(log.weight.values.view()));
  const cluster = log.cluster && episodeClusters(panel, panel.arranged(log.cluster.codes.view()), log.cluster.count);
  const leftOut = accountForLeftOut(decisions.header, panel.marks);
  linkRows(panel, states.codes, next, (options.episodeEnd ?? defaultEnding(panel, log)) === 'terminal');

  const { episodeStart, gaps } = countSteps(panel, next);
  const [state, action, nextState, step] = [states.codes, actions.codes, next, panel.position].map((column) =>
    panel.kept(column),
  );
  const stateLabels = states.settle([state, nextState]);
  const actionLabels = actions.settle([action]);
  const recorded = perObject((measure: Measure) => ({
    ...measured(measure),
    values: panel.kept(measured(measure).values),
  }));
  for (const measure of log.covariates) {
    measure.refuseLookAlikes();
    refuseUninformative(panel, recorded(measure), episodeStart);
  }
  // What a policy reads may have swayed the logged action too, so it is adjusted for unless the state holds it already.
  const read = [...log.policyColumns.values()]
    .map(recorded)
    .filter(({ values }) => !valuesByState(values, state, stateLabels.labels.length));
  const covariates = distinctByName<Covariate>([
    ...[...log.covariates.map(recorded), ...(options.fit === 'tables' ? [] : read)].map((column): Covariate => ({
      ...column,
      origin: 'covariate',
    })),
    ...exact.map((column) => ({ ...column, values: panel.kept(column.values) })),
  ]);
  const isLost = panel.marks.some((mark) => mark & LOST);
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
    ...(isLost && { lost: panel.kept(panel.marks.map((mark) => (mark & LOST ? 1 : 0))) }),
  };
  if (log.propensity) refuseChanceOfOneAction(panel, episodes, log.propensity.field, actionLabels.labels);

  const { ownSteps, staggered } = compareSteps(episodes, order.times && panel.kept(order.times), steps.column);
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
    benchmarkColumns: log.benchmarks.flatMap((group) => benchmarksOf(panel, group, recorded, covariates)),
    policyColumns: new Map([...log.policyColumns].map(([name, measure]) => [name, recorded(measure)])),
    accounting: {
      ...accountFor(episodes, leftOut, gaps),
      episodes: episodeStart.length - 1,
      ...(state.length >= episodeStart.length && { steps, staggered }),
    },
    ...sourcesOf(panel, episodeStart, log.episode?.labeller()),
  };
}

interface Layout {
  readonly panel: Panel;
  readonly order: Order;
  readonly steps: StepReading;
  readonly states: Space;
  readonly actions: Space;
  /** The next states that a column gave, and `MISSING` elsewhere. */
  readonly next: Int32Array;
  /** The numbers behind the state's binned and continuous columns. */
  readonly exact: Covariate[];
}

/** Puts each row at its step of its episode, with its whole state. */
function layOut(log: LogColumns): Layout {
  const { decisions, options } = log;
  const { header } = decisions;
  const marks = decisions.marks.view();
  const rows = countInUse(marks);
  for (const variable of [...decisions.states, ...decisions.actions, ...log.lags]) variable.settleKind(rows);
  const columns = markRows(decisions, options);
  if (options.rewardTiming !== 'end') markBlankRewards(decisions, options);
  const lags = log.lags.map((variable) => variable.finish((row) => !(marks[row] & LEFT_OUT)));

  const times = log.steps?.finish();
  const ordered = orderRows(log, columns.states, times);
  const spans = log.stops && spreadSpans(log, ordered, times);
  const order = spans ?? ordered;
  const panel = new Panel(decisions, order, log.episode?.codes.view());
  const steps = placeInTime(panel, log, order.times, times?.kind, spans?.increment);

  const arrange = (column: Shaped): Shaped => {
    const { part, values } = column;
    const nextCodes = part?.nextCodes && panel.arranged(part.nextCodes);
    const arranged = part && { ...part, codes: panel.arranged(part.codes), nextCodes };
    return { ...column, part: arranged, values: values && panel.arranged(values) };
  };
  const own = columns.states.map(arrange);
  const states = new Space(header, 'state', LIMITS.states, partsOf(own), panel.marks.length);
  const actions = new Space(header, 'action', LIMITS.actions, partsOf(columns.actions.map(arrange)));
  const exact: Covariate[] = [];
  const keep = (name: string, values: Float64Array, isBinned: unknown): unknown =>
    exact.push({ name, values, origin: isBinned ? 'binned' : 'continuous' });
  for (const { field, part, values } of own) if (values) keep(field.name, values, part);
  for (const { field, part, values } of lags.map(arrange)) {
    if (part) states.extend(lagged(panel, part, part.codes));
    if (values) keep(`previous_${field.name}`, shifted(panel, values, NaN, NaN), part);
  }
  if (options.previousAction) states.extend(lagged(panel, { name: 'action', levels: actions.labels }, actions.codes));

  const next = states.nextCodes ?? new Int32Array(panel.marks.length).fill(MISSING);
  if (spans) deferToLastStep(panel, spans.rows!, next, options.rewardTiming === 'end' ? NaN : 0);
  return { panel, order, steps, states, actions, next, exact };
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
