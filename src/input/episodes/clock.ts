// When each row happened: its step in its episode.
import { sum } from 'd3-array';

import type { LogColumns } from '../columns/log-columns.js';
import { FILTERED, LEFT_OUT } from '../columns/marks.js';
import type { Times } from '../columns/steps.js';
import { INPUT_LIMITS } from '../limits.js';
import { DAY } from '../values/dates.js';
import { folded } from '../values/text.js';
import { grouped } from '../wording.js';
import type { LogLabels } from './labels.js';
import type { Panel } from './panel.js';

const ENOUGH_TO_JUDGE = 20;
const MOST_INCREMENTS = 100_000;
const BELIEVABLE_GAP = 500;
/** A spreadsheet's numbers for the days from 1927 to 2064. Those of R, SAS and Stata for recent years are here too. */
const [FIRST_DAY, LAST_DAY] = [10_000, 60_000];
const OTHER_STEPS =
  'If each row holds until a later step, name that column with --stop. Only if each row is one decision, however long it lasts, give --gaps ignore.';

/** How the steps were understood. */
export interface StepReading {
  readonly kind: 'file order' | 'periods' | 'spans' | 'counts' | 'dates' | 'order';
  readonly column?: string;
  /** The length of a step, for counts and spans. With dates it is in days. */
  readonly increment?: number;
  /** Whether spans were too long to keep their steps past the horizon. */
  readonly isCut?: boolean;
  /** For a wide file, the periods in order, and the columns of a stem in use that belong to none of them. */
  readonly periods?: readonly string[];
  readonly unused?: readonly string[];
}

/**
 * Fills in each row's step: 0 for an episode's first row, one more for each decision after it,
 * and more than that after a skipped visit. A filtered row that repeats a time shares that time's step.
 */
export function placeInTime(panel: Panel, { steps, options, wide }: LogColumns, times?: Times): StepReading {
  const { values, kind, span, isCut } = times ?? {};
  const findsGaps = options.gaps !== 'ignore';
  const usual = findsGaps ? (span ?? (kind === 'numbers' ? usualIncrement(panel, values!) : Infinity)) : Infinity;
  const mayBeDays = !span && !options.gaps && !values?.some((time) => time < FIRST_DAY || time > LAST_DAY);
  countSteps(panel, values, usual, mayBeDays);
  const column = steps?.field.name;
  if (span) return { kind: 'spans', column, increment: kind === 'dates' ? span / DAY : span, ...(isCut && { isCut }) };
  if (wide) return { kind: 'periods', ...wide };
  if (!steps) return { kind: 'file order' };
  return usual < Infinity
    ? { kind: 'counts', column, increment: usual }
    : { kind: kind === 'numbers' ? 'order' : 'dates', column };
}

function countSteps(
  { start, marks, step, lines }: Panel,
  times: Float64Array | undefined,
  usual: number,
  mayBeDays: boolean,
): void {
  // A mistyped step would otherwise set the horizon.
  let longestGap = BELIEVABLE_GAP;
  for (let episode = 1; episode < start.length; episode++)
    longestGap = Math.max(longestGap, 10 * (start[episode] - start[episode - 1]));
  for (let episode = 0; episode + 1 < start.length; episode++) {
    let now = 0;
    let holder = -1;
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      const elapsed = row === start[episode] ? 0 : times ? times[row] - times[row - 1] : 1;
      if (elapsed !== 0) {
        // Rounding lets months and years differ in length.
        const advance = elapsed > usual ? Math.round(elapsed / usual) : 1;
        if (advance > 1 && mayBeDays) {
          throw lines.error(
            `the steps look like a spreadsheet's day numbers, and this one is ${elapsed} after the last, where ${usual} is usual. ` +
              'Give --gaps ignore if they are dates, which only order the rows, or --gaps censor if such a jump is a skipped visit.',
            row,
          );
        }
        if (advance > longestGap) {
          throw lines.error(
            `this step comes after ${grouped(advance - 1)} skipped visits, far more than any episode has rows. Correct it. ${OTHER_STEPS}`,
            row,
          );
        }
        now += advance;
        holder = -1;
      }
      if (now > INPUT_LIMITS.rows) {
        throw lines.error(
          `this step is past the limit of ${grouped(INPUT_LIMITS.rows)} steps in an episode. Correct it, or give --gaps ignore if steps are timestamps.`,
          row,
        );
      }
      step[row] = now;
      if (marks[row] & FILTERED) continue;
      if (holder >= 0) {
        throw lines.error(
          `this row has the same episode and step as ${lines.place(holder)}. Remove the repeat or, if they are different episodes, list all the columns that identify one in --episode.`,
          row,
        );
      }
      holder = row;
    }
  }
}

/** The commonest increment of whole-number steps, the least on a tie. Infinite where steps cannot show a gap. */
function usualIncrement({ start, marks, lines }: Panel, times: Float64Array): number {
  const tallies = new Map<number, { increment: number; count: number }>();
  let tally = { increment: 0, count: 0 };
  for (let episode = 0; episode + 1 < start.length; episode++) {
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      if (!Number.isInteger(times[row]) && !(marks[row] & LEFT_OUT)) return Infinity;
      const increment = row > start[episode] ? times[row] - times[row - 1] : 0;
      if (!(increment > 0) || tallies.size === MOST_INCREMENTS) continue;
      if (increment !== tally.increment)
        tallies.set(increment, (tally = tallies.get(increment) ?? { increment, count: 0 }));
      tally.count++;
    }
  }
  const all = [...tallies.values()].sort((a, b) => b.count - a.count || a.increment - b.increment);
  if (all.length === 0) return Infinity;
  const [{ increment: usual, count }] = all;
  const total = sum(all, (other) => other.count);
  if (total < ENOUGH_TO_JUDGE || count >= total / 3 || all.every(({ increment }) => increment <= usual)) return usual;
  throw lines.error(
    `the steps have no usual increment (the commonest is ${usual}), so skipped visits cannot be told from irregular ones. ${OTHER_STEPS}`,
  );
}

/** How the log's own steps relate to the count of decisions, and whether episodes begin at different ones. */
export function compareSteps(
  { step, start }: Panel,
  times?: Times,
  name = '',
): { ownSteps: LogLabels['ownSteps']; staggered: boolean } {
  const own = times?.values ?? step;
  let row = 0;
  while (row < step.length && own[row] === step[row]) row++;
  if (row === step.length) return { ownSteps: 'same', staggered: false };
  const staggered = start.subarray(0, -1).some((first) => own[first] !== own[0]);
  return { ownSteps: folded(name) === 'step' ? 'clashing' : 'different', staggered };
}
