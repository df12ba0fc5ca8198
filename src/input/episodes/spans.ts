import { MISSING } from '../columns/growable.js';
import type { LogColumns } from '../columns/log-columns.js';
import { LEFT_OUT, OUTCOME_LOST, TERMINAL, TRUNCATED } from '../columns/marks.js';
import type { Times } from '../columns/steps.js';
import { INPUT_LIMITS } from '../limits.js';
import { DAY } from '../values/dates.js';
import { grouped } from '../wording.js';
import type { Panel } from './panel.js';

/** Repeats each row for every step from its start up to its stop, and gives the time of each. */
export function spreadSpans(panel: Panel, log: LogColumns, starts: Times | undefined, stops: Times): Times {
  const { marks, lines } = panel;
  for (const column of [starts, stops]) if (column?.otherReadings.length) throw column.ambiguity;
  if (stops.kind !== (starts?.kind ?? 'numbers') || stops.kind === 'coded dates')
    throw lines.error('--step and --stop must both count steps, or both be dates such as 2024-01-31.');
  const { span, steps, total } = countSpanned(panel, starts, stops);
  if (log.propensity && total > steps.length)
    throw lines.error('--propensity needs a row for each decision, but with --stop a row holds for several.');

  const [rows, times, start] = [new Int32Array(total), new Float64Array(total), new Int32Array(panel.start.length)];
  for (let episode = 0, at = 0; episode + 1 < start.length; episode++) {
    let previous = -1;
    for (let row = panel.start[episode]; row < panel.start[episode + 1]; row++) {
      const from = starts?.values[row] ?? 0;
      if (!(marks[row] & LEFT_OUT)) {
        if (previous >= 0 && from < stops.values[previous] - 1e-9 * span)
          throw lines.error(
            `this row starts before the one on ${lines.place(previous)} stops. Correct one of them.`,
            row,
          );
        previous = row;
      }
      for (let step = 0; step < steps[row]; step++, at++) {
        rows[at] = row;
        times[at] = Math.max(from + step * span, at > start[episode] ? times[at - 1] : -Infinity);
      }
    }
    start[episode + 1] = at;
  }
  panel.select(rows, start);
  deferToLastStep(panel, rows, log.options.rewardTiming === 'end' ? NaN : 0);
  return panel.track({ ...stops, values: times, span });
}

/** How many steps each row lasts. A step is one unit or one day, unless all rows are equally long, when each is one. */
function countSpanned(
  { start, marks, lines }: Panel,
  starts: Times | undefined,
  stops: Times,
): { span: number; steps: Float64Array; total: number } {
  const lengths = stops.values
    .subarray(0, start.at(-1))
    .map((stop, row) => (marks[row] & LEFT_OUT ? NaN : stop - (starts?.values[row] ?? 0)));
  // Where the clocks change, local midnights are 23 or 25 hours apart.
  const wholeDays = (length: number): number => Math.max(1, Math.round(length / DAY)) * DAY;
  if (
    stops.kind === 'dates' &&
    !lengths.some((length) => ![0, DAY / 48, DAY / 24, NaN].includes(Math.abs(length - wholeDays(length))))
  )
    lengths.set(lengths.map(wholeDays));
  const first = lengths.find((length) => length > 0) ?? 1;
  const isEven = starts && !lengths.some((length) => Math.abs(length / first - 1) > 1e-9);
  const span = isEven ? first : stops.kind === 'dates' ? DAY : 1;
  let total = 0;
  const steps = lengths.map((length, row) => {
    const count = isEven || Number.isNaN(length) ? 1 : length / span;
    if (count <= 0) throw lines.error('this row does not stop after it starts. Correct it.', row);
    if (!Number.isInteger(count))
      throw lines.error(
        'this row does not last a whole number of steps. Give --step and --stop in whole numbers or dates.',
        row,
      );
    if ((total += count) <= INPUT_LIMITS.rows) return count;
    throw lines.error(
      `the rows span more steps than the limit of ${grouped(INPUT_LIMITS.rows)}. Count --step and --stop in a longer unit.`,
      row,
    );
  });
  return { span, steps, total };
}

/** Leaves a row's reward, ending and next state to its last step. Before that it pays `nothing`. */
function deferToLastStep({ marks, reward, states }: Panel, source: Int32Array, nothing: number): void {
  for (let row = 0; row + 1 < source.length; row++) {
    if (source[row] !== source[row + 1]) continue;
    marks[row] &= ~(TERMINAL | TRUNCATED | OUTCOME_LOST);
    reward[row] = nothing;
    if (states.next) states.next[row] = MISSING;
  }
}
