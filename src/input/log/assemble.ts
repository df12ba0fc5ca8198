import type { BenchmarkColumn, Episodes } from '../../model/episodes.js';
import type { Accounting } from '../accounting.js';
import { actedSteps, type LogLabels } from '../labels.js';
import { LIMITS } from '../limits.js';
import type { LogOptions } from '../options.js';
import { accountFor, accountForLeftOut } from '../shaping/account.js';
import { MISSING } from '../shaping/levels.js';
import { finishDecisions } from '../shaping/marking.js';
import { countInUse, LEFT_OUT } from '../shaping/row-marks.js';
import { Space } from '../shaping/space.js';
import type { LogCollector } from './collector.js';
import { compact, episodeClusters } from './compact.js';
import { lagged } from './lags.js';
import { defaultEnding, dropEpisodesWithoutStart, linkRows } from './link.js';
import { orderRows, rearrange } from './order.js';
import { payAtEnd, refuseRepeatedOutcome } from './outcomes.js';
import type { Panel } from './panel.js';
import { compareSteps, placeInTime } from './positions.js';

export interface AssembledLog {
  readonly episodes: Episodes;
  readonly labels: LogLabels;
  readonly benchmarkColumns: readonly BenchmarkColumn[];
  readonly accounting: Accounting;
}

/** From rows in file order to episodes. Each stage rewrites the collected columns in place, to spare memory. */
export function assembleLog(log: LogCollector, options: LogOptions): AssembledLog {
  const { decisions } = log;
  const { header } = decisions;
  const marks = decisions.marks.view();
  const reward = decisions.rewards.view();
  const parts = finishDecisions(decisions, options);
  const lags = log.lags.map((variable) => variable.finish((row) => !(marks[row] & LEFT_OUT)));
  const inUse = countInUse(marks);
  for (const variable of [...decisions.states, ...decisions.actions, ...log.lags]) variable.refuseContinuous(inUse);

  const order = orderRows(log, parts.states);
  const states = new Space(header, 'state', LIMITS.states, parts.states);
  const actions = new Space(header, 'action', LIMITS.actions, parts.actions);
  const clusterOfRow = log.cluster?.codes.view();
  const carried = [
    states.codes,
    actions.codes,
    reward,
    ...log.benchmarks.flatMap((b) => [b.numbers.view(), b.texts.view()]),
  ];
  rearrange(
    [...carried, marks, states.nextCodes, order.times, clusterOfRow, ...lags.map(({ codes }) => codes)],
    order.rows,
  );
  const lineOf = (row: number): number => decisions.lines.lineOf(order.rows?.[row] ?? row);
  // The ids have done their work, so their array is free.
  const position = log.episode?.codes.view() ?? new Int32Array(marks.length);
  const panel: Panel = {
    start: order.start,
    position,
    marks,
    reward,
    place: (row) => header.place(lineOf(row)),
    error: (message, row) => header.error(message, row === undefined ? undefined : lineOf(row)),
  };

  placeInTime(panel, order.times, log.steps?.areCounts === true && options.gaps !== 'ignore');
  for (const part of lags) states.extend(lagged(panel, part, part.codes));
  if (options.previousAction) states.extend(lagged(panel, { name: 'action', levels: actions.labels }, actions.codes));

  if (options.rewardTiming === 'end') payAtEnd(panel, decisions.reward, options);
  else if (options.rewardTiming === undefined) refuseRepeatedOutcome(panel);
  dropEpisodesWithoutStart(panel);
  const leftOut = accountForLeftOut(header, marks);
  const flagged = Boolean(decisions.terminal ?? decisions.truncated ?? options.terminalStates?.length);
  const ending =
    options.episodeEnd ?? defaultEnding(panel, flagged || decisions.hasNext || options.rewardTiming === 'end');
  const next = states.nextCodes ?? new Int32Array(marks.length).fill(MISSING);
  linkRows(panel, states.codes, next, ending === 'terminal');

  const cluster = clusterOfRow && episodeClusters(panel, clusterOfRow, log.cluster!.ids.count);
  const { episodeStart, rows, gaps } = compact(panel, next, order.times ? [...carried, order.times] : carried);
  const columns = {
    state: states.codes.subarray(0, rows),
    action: actions.codes.subarray(0, rows),
    reward: reward.subarray(0, rows),
    next: next.subarray(0, rows),
    step: position.subarray(0, rows),
  };
  const stateLabels = states.settle([columns.state, columns.next]);
  const actionLabels = actions.settle([columns.action]);
  const sizes = { stateCount: stateLabels.labels.length, actionCount: actionLabels.labels.length };
  const episodes: Episodes = { ...sizes, ...columns, episodeStart, ...(cluster && { cluster }) };
  return {
    episodes,
    labels: {
      states: stateLabels.labels,
      actions: actionLabels.labels,
      stateColumns: stateLabels.columns,
      actionColumns: actionLabels.columns,
      ...actedSteps(sizes.stateCount, columns.state, columns.step),
      ownSteps: compareSteps(columns.step, order.times, log.steps?.field.name),
    },
    benchmarkColumns: log.benchmarks.map((benchmark) => benchmark.finish(rows)),
    accounting: { ...accountFor(episodes, leftOut, gaps), episodes: episodeStart.length - 1 },
  };
}
