import { LIMITS } from '../../model/limits.js';
import { MISSING } from '../columns/growable.js';
import type { LogColumns } from '../columns/log-columns.js';
import { LEFT_OUT, OUTCOME_LOST, TERMINAL, TRUNCATED } from '../columns/marks.js';
import type { Times } from '../columns/steps.js';
import { INPUT_LIMITS } from '../limits.js';
import { DAY } from '../values/dates.js';
import { grouped } from '../wording.js';
import type { Panel } from './panel.js';

/** Repeats each row for every step from its start up to its stop, and gives the time of each. */
export function spreadSpans(panel: Panel, log: LogColumns, starts: Times, stops: Times): Times {
  const { marks, lines } = panel;
  const { rewardTiming, horizon = Infinity } = log.options;
  for (const column of [starts, stops]) if (column.otherReadings.length) throw column.ambiguity;
  if (stops.kind !== starts.kind || stops.kind === 'coded dates')
    throw lines.error('--step and --stop must both count steps, or both be dates such as 2024-01-31.');
  const { span, steps: whole } = countSpanned(panel, starts, stops);
  // Steps past the horizon inform a pooled fit, so they go only if there is no room for them.
  const isCut = horizon < Infinity && excessOf(panel, whole) !== undefined;
  const steps = isCut ? upToHorizon(panel, whole, horizon) : whole;
  const excess = excessOf(panel, steps);
  if (excess) throw excess;
  const total = steps.reduce((sum, count) => sum + count, 0);
  if (log.propensity && total > steps.length)
    throw lines.error('--propensity needs a row for each decision, but with --stop a row holds for several.');

  const [rows, times, start] = [new Int32Array(total), new Float64Array(total), new Int32Array(panel.start.length)];
  for (let episode = 0, at = 0; episode + 1 < start.length; episode++) {
    let previous = -1;
    for (let row = panel.start[episode]; row < panel.start[episode + 1]; row++) {
      const from = starts.values[row];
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

  // A row's reward, ending and next state belong to its last step, unless the reward is earned at each.
  const { marks: spreadMarks, reward, states } = panel;
  for (let at = 0; at < total; at++) {
    const row = rows[at];
    const isLast = row !== rows[at + 1];
    if (isLast && steps[row] === whole[row]) continue;
    spreadMarks[at] &= ~(TERMINAL | TRUNCATED | OUTCOME_LOST);
    if (isLast) spreadMarks[at] |= TRUNCATED;
    if (rewardTiming !== 'step') reward[at] = rewardTiming === 'end' ? NaN : 0;
    if (states.next) states.next[at] = MISSING;
  }
  return panel.track({ ...stops, values: times, span, isCut });
}

/** How many steps each row lasts. A step is one unit or one day, unless all rows are equally long, when each is one. */
function countSpanned(
  { start, marks, lines }: Panel,
  starts: Times,
  stops: Times,
): { span: number; steps: Float64Array } {
  const exact = stops.values
    .subarray(0, start.at(-1))
    .map((stop, row) => (marks[row] & LEFT_OUT ? NaN : stop - starts.values[row]));
  const lengths = stops.kind === 'dates' ? inWholeDays(exact) : exact;
  const first = lengths.find((length) => length > 0) ?? 1;
  const isEven = !lengths.some((length) => Math.abs(length / first - 1) > 1e-9);
  const span = isEven ? first : stops.kind === 'dates' ? DAY : 1;
  const steps = lengths.map((length, row) => {
    const count = isEven || Number.isNaN(length) ? 1 : length / span;
    if (count <= 0) throw lines.error('this row does not stop after it starts. Correct it.', row);
    if (Number.isInteger(count)) return count;
    throw lines.error(
      'this row does not last a whole number of steps. Give --step and --stop in whole numbers or dates.',
      row,
    );
  });
  return { span, steps };
}

/** Where the clocks change, local midnights are an hour or half an hour off a whole number of days apart. */
function inWholeDays(lengths: Float64Array): Float64Array {
  const days = lengths.map((length) => Math.max(1, Math.round(length / DAY)) * DAY);
  const areDays = lengths.every((length, row) => [0, DAY / 48, DAY / 24, NaN].includes(Math.abs(length - days[row])));
  return areDays ? days : lengths;
}

/** The fault of the first row that passes a limit, found before any memory is spent on it. */
function excessOf({ start, lines }: Panel, steps: Float64Array): Error | undefined {
  const remedy = 'Correct it, give a shorter --horizon, or count --step and --stop in a longer unit.';
  let added = 0;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    const before = added;
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      added += Math.max(0, steps[row] - 1);
      if (added - before > LIMITS.horizon)
        return lines.error(
          `this episode spans more steps than the limit of ${grouped(LIMITS.horizon)}. ${remedy}`,
          row,
        );
      if (added > INPUT_LIMITS.spannedSteps)
        return lines.error(
          `the rows span more steps than the limit of ${grouped(INPUT_LIMITS.spannedSteps)}. ${remedy}`,
          row,
        );
    }
  }
  return undefined;
}

/** Each episode keeps one step past the horizon, which shows where its last one led, and is then censored. */
function upToHorizon({ start, marks }: Panel, steps: Float64Array, horizon: number): Float64Array {
  const kept = steps.slice();
  for (let episode = 0; episode + 1 < start.length; episode++) {
    let left = Math.ceil(horizon) + 1;
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      if (marks[row] & LEFT_OUT && left > 0) continue;
      left -= kept[row] = Math.min(steps[row], left);
      if (left === 0 && kept[row] > 0 && row + 1 < start[episode + 1]) marks[row] |= TRUNCATED;
    }
  }
  return kept;
}
