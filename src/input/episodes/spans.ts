import type { LogColumns } from '../columns/log-columns.js';
import { LEFT_OUT, LOST, TERMINAL, TRUNCATED } from '../columns/marks.js';
import { type Times } from '../columns/steps.js';
import { LIMITS } from '../limits.js';
import { DAY } from '../values/dates.js';
import { grouped } from '../wording.js';
import type { Order, Panel } from './panel.js';

/**
 * Gives a row a place for each step from its start up to its stop. A step is one unit or one day, unless all rows are
 * equally long, when each is one step.
 */
export function spreadSpans(log: LogColumns, order: Order, starts: Times | undefined): Order & { increment: number } {
  const { lines } = log.decisions;
  const marks = log.decisions.marks.view();
  const stops = log.stops!.finish();
  if (starts?.otherReadings.length) throw log.steps!.ambiguity();
  if (stops.otherReadings.length > 0) throw log.stops!.ambiguity();
  if (stops.kind !== (starts?.kind ?? 'numbers') || stops.kind === 'coded dates') {
    throw lines.error('--step and --stop must both count steps, or both be dates such as 2024-01-31.');
  }
  const places = order.start[order.start.length - 1];
  const rowAt = (place: number): number => order.rows?.[place] ?? place;
  const lengths = new Float64Array(places).fill(NaN);
  for (let place = 0; place < places; place++) {
    if (!(marks[rowAt(place)] & LEFT_OUT)) lengths[place] = stops.values[rowAt(place)] - (order.times?.[place] ?? 0);
  }
  const first = lengths.find((length) => length > 0) ?? 1;
  const unit = stops.kind === 'dates' ? DAY : 1;
  const isEven = starts && !lengths.some((length) => Math.abs(length / first - 1) > 1e-9);
  const increment = isEven ? first : unit;

  let total = 0;
  for (let place = 0; place < places; place++) {
    const steps = isEven || Number.isNaN(lengths[place]) ? 1 : lengths[place] / increment;
    const fault =
      steps <= 0
        ? 'this row does not stop after it starts. Correct it.'
        : !Number.isInteger(steps)
          ? 'this row does not last a whole number of steps. Give --step and --stop in whole numbers or dates.'
          : (total += steps) > LIMITS.rows
            ? `the rows span more steps than the limit of ${grouped(LIMITS.rows)}. Count --step and --stop in a longer unit.`
            : undefined;
    if (fault) throw lines.error(fault, rowAt(place));
    lengths[place] = steps;
  }
  if (log.propensity && total > places) {
    throw lines.error('--propensity needs a row for each decision, but with --stop a row holds for several.');
  }

  const [rows, times, start] = [new Int32Array(total), new Float64Array(total), new Int32Array(order.start.length)];
  for (let episode = 0, at = 0; episode + 1 < start.length; episode++) {
    let previous = -1;
    for (let place = order.start[episode]; place < order.start[episode + 1]; place++) {
      const row = rowAt(place);
      const from = order.times?.[place] ?? 0;
      if (!(marks[row] & LEFT_OUT)) {
        if (previous >= 0 && from < stops.values[previous] - 1e-9 * increment) {
          throw lines.error(
            `this row starts before the one on ${lines.place(previous)} stops. Correct one of them.`,
            row,
          );
        }
        previous = row;
      }
      for (let step = 0; step < lengths[place]; step++, at++) {
        rows[at] = row;
        times[at] = Math.max(from + step * increment, at > start[episode] ? times[at - 1] : -Infinity);
      }
    }
    start[episode + 1] = at;
  }
  return { rows, start, times, increment };
}

/** Leaves a row's reward, ending and next state to its last step. Before that it pays `nothing`. */
export function deferToLastStep({ marks, reward }: Panel, rows: Int32Array, next: Int32Array, nothing: number): void {
  for (let place = 0; place + 1 < rows.length; place++) {
    if (rows[place] !== rows[place + 1]) continue;
    marks[place] &= ~(TERMINAL | TRUNCATED | LOST);
    reward[place] = nothing;
    next[place] = -1;
  }
}
