import type { Covariate } from '../../model/episodes.js';
import { MISSING } from '../columns/levels.js';
import type { LogColumns } from '../columns/log-columns.js';
import { countInUse, LEFT_OUT, markRows, partsOf } from '../columns/marks.js';
import type { Shaped } from '../columns/variable.js';
import { LIMITS } from '../limits.js';
import { lagged, placeInTime, shifted, type StepReading } from './clock.js';
import { orderRows } from './order.js';
import { Panel } from './panel.js';
import { markBlankRewards } from './rewards.js';
import { Space } from './space.js';
import { deferToLastStep, spreadSpans } from './spans.js';

interface Layout {
  readonly panel: Panel;
  /** The log's own step on each row. */
  readonly times?: Float64Array;
  readonly steps: StepReading;
  readonly states: Space;
  readonly actions: Space;
  /** The next states that a column gave, and `MISSING` elsewhere. */
  readonly next: Int32Array;
  /** The numbers behind the state's binned and continuous columns. */
  readonly exact: Covariate[];
}

/** Puts each row at its step of its episode, with its whole state. */
export function layOut(log: LogColumns): Layout {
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
  return { panel, times: order.times, steps, states, actions, next, exact };
}
