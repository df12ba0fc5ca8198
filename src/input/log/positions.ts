import { isCompactDate } from '../values/dates.js';
import { folded } from '../values/text.js';
import type { LogLabels } from '../labels.js';
import { LIMITS } from '../limits.js';
import { FILTERED, LEFT_OUT } from '../shaping/row-marks.js';
import { grouped } from '../wording.js';
import type { Panel } from './panel.js';

const ENOUGH_TO_JUDGE = 20;
const BELIEVABLE_GAP = 500;

/**
 * Fills in each row's position: 0 for an episode's first row, one more for each decision after it,
 * and more than that after a skipped visit. A filtered row that repeats a step shares that step's position.
 */
export function placeInTime(panel: Panel, times: Float64Array | undefined, findGaps: boolean): void {
  const { start, marks, position } = panel;
  const usual = times && findGaps ? usualIncrement(panel, times) : Infinity;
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
        const advance = elapsed > usual ? Math.max(2, Math.round(elapsed / usual)) : 1;
        if (advance > longestGap) {
          throw panel.error(
            `this step comes after ${grouped(advance - 1)} skipped visits, far more than any episode has rows. Correct it, or give --gaps ignore to take each row as the next decision.`,
            row,
          );
        }
        now += advance;
        holder = -1;
      }
      if (now > LIMITS.rows) {
        throw panel.error(
          `this step is past the limit of ${grouped(LIMITS.rows)} steps in an episode. Correct it, or give --gaps ignore if steps are timestamps.`,
          row,
        );
      }
      position[row] = now;
      if (marks[row] & FILTERED) continue;
      if (holder >= 0) {
        throw panel.error(
          `this row has the same episode and step as ${panel.place(holder)}. Remove the repeat or, if they are different episodes, list all the columns that identify one in --episode.`,
          row,
        );
      }
      holder = row;
    }
  }
}

export function compareSteps(step: Int32Array, times?: Float64Array, name = ''): LogLabels['ownSteps'] {
  for (let row = 0; times && row < step.length; row++) {
    if (times[row] !== step[row]) return folded(name) === 'step' ? 'clashing' : 'different';
  }
  return 'same';
}

/** The commonest increment of whole-number steps, the least on a tie. Infinite where steps cannot show a gap. */
function usualIncrement({ start, marks, error }: Panel, times: Float64Array): number {
  const counts = new Map<number, number>();
  let calendar = true;
  let run = { increment: 0, length: 0 };
  const tally = (): unknown =>
    counts.size < 100_000 && counts.set(run.increment, (counts.get(run.increment) ?? 0) + run.length);
  for (let episode = 0; episode + 1 < start.length; episode++) {
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      if (!Number.isInteger(times[row]) && !(marks[row] & LEFT_OUT)) return Infinity;
      calendar &&= isCompactDate(times[row]);
      const increment = row > start[episode] ? times[row] - times[row - 1] : 0;
      if (!(increment > 0)) continue;
      if (increment !== run.increment) {
        tally();
        run = { increment, length: 0 };
      }
      run.length++;
    }
  }
  tally();
  counts.delete(0);
  if (calendar || counts.size === 0) return Infinity;
  const [[usual]] = [...counts].sort(([a, timesA], [b, timesB]) => timesB - timesA || a - b);
  let total = 0;
  let longer = 0;
  for (const [increment, count] of counts) {
    total += count;
    if (increment > usual) longer += count;
  }
  if (total < ENOUGH_TO_JUDGE || counts.get(usual)! >= total / 3 || longer === 0) return usual;
  throw error(
    `the steps have no usual increment (the commonest is ${usual}), so skipped visits cannot be told from irregular ones. Give --gaps ignore to take each row as the next decision.`,
  );
}
