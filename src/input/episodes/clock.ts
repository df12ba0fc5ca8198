// When each row happened: its step in its episode, and what came one step before.
import { CENSORED, type Episodes } from '../../model/episodes.js';
import type { LogColumns } from '../columns/log-columns.js';
import { FILTERED, LEFT_OUT } from '../columns/marks.js';
import { type Times } from '../columns/steps.js';
import type { Part } from '../columns/variable.js';
import { LIMITS } from '../limits.js';
import { DAY } from '../values/dates.js';
import { folded } from '../values/text.js';
import { grouped } from '../wording.js';
import type { LabelColumn, LogLabels } from './labels.js';
import type { Panel } from './panel.js';

const ENOUGH_TO_JUDGE = 20;
const BELIEVABLE_GAP = 500;
const OTHER_STEPS =
  'If each row holds until a later step, name that column with --stop. Only if each row is one decision, however long it lasts, give --gaps ignore.';

/** How the steps were understood. */
export interface StepReading {
  readonly kind: 'file order' | 'periods' | 'spans' | 'counts' | 'dates' | 'order';
  readonly column?: string;
  /** The length of a step, for counts and spans. With dates it is in days. */
  readonly increment?: number;
}

/**
 * Fills in each row's position: 0 for an episode's first row, one more for each decision after it,
 * and more than that after a skipped visit. A filtered row that repeats a step shares that step's position.
 */
export function placeInTime(
  panel: Panel,
  { steps, stops, options }: LogColumns,
  times?: Float64Array,
  kind?: Times['kind'],
  span?: number,
): StepReading {
  const findsGaps = options.gaps !== 'ignore';
  const usual = findsGaps ? (span ?? (kind === 'numbers' ? usualIncrement(panel, times!) : Infinity)) : Infinity;
  fillPositions(panel, times, usual);
  const column = (steps ?? stops)?.field.name;
  if (span) return { kind: 'spans', column, increment: kind === 'dates' ? span / DAY : span };
  if (options.wide || !steps) return { kind: steps ? 'periods' : 'file order' };
  return usual < Infinity
    ? { kind: 'counts', column, increment: usual }
    : { kind: kind === 'numbers' ? 'order' : 'dates', column };
}

function fillPositions(panel: Panel, times: Float64Array | undefined, usual: number): void {
  const { start, marks, position } = panel;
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
        if (advance > longestGap) {
          throw panel.error(
            `this step comes after ${grouped(advance - 1)} skipped visits, far more than any episode has rows. Correct it. ${OTHER_STEPS}`,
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
          `this row has the same episode and step as ${panel.line(holder)}. Remove the repeat or, if they are different episodes, list all the columns that identify one in --episode.`,
          row,
        );
      }
      holder = row;
    }
  }
}

/** The commonest increment of whole-number steps, the least on a tie. Infinite where steps cannot show a gap. */
function usualIncrement(panel: Panel, times: Float64Array): number {
  const { start, marks } = panel;
  const counts = new Map<number, number>();
  let streak = { increment: 0, length: 0 };
  const tally = (): unknown =>
    counts.size < 100_000 && counts.set(streak.increment, (counts.get(streak.increment) ?? 0) + streak.length);
  for (let episode = 0; episode + 1 < start.length; episode++) {
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      if (!Number.isInteger(times[row]) && !(marks[row] & LEFT_OUT)) return Infinity;
      const increment = row > start[episode] ? times[row] - times[row - 1] : 0;
      if (!(increment > 0)) continue;
      if (increment !== streak.increment) {
        tally();
        streak = { increment, length: 0 };
      }
      streak.length++;
    }
  }
  tally();
  counts.delete(0);
  if (counts.size === 0) return Infinity;
  const [[usual]] = [...counts].sort(([a, timesA], [b, timesB]) => timesB - timesA || a - b);
  let total = 0;
  let longer = 0;
  for (const [increment, count] of counts) {
    total += count;
    if (increment > usual) longer += count;
  }
  if (total < ENOUGH_TO_JUDGE || counts.get(usual)! >= total / 3 || longer === 0) return usual;
  throw panel.error(
    `the steps have no usual increment (the commonest is ${usual}), so skipped visits cannot be told from irregular ones. ${OTHER_STEPS}`,
  );
}

/** Counts `position` from each episode's first row in use, and says where episodes start among those rows. */
export function countSteps(
  { start, marks, position }: Panel,
  next: Int32Array,
): { episodeStart: Int32Array; gaps: number } {
  const episodeStart = new Int32Array(start.length);
  let [rows, episodes, gaps] = [0, 0, 0];
  for (let episode = 0; episode + 1 < start.length; episode++) {
    const end = start[episode + 1];
    let origin = -1;
    for (let row = start[episode]; row < end; row++) {
      if (marks[row] & LEFT_OUT) continue;
      if (origin < 0) origin = position[row];
      if (next[row] === CENSORED && position[row] < position[end - 1]) gaps++;
      position[row] -= origin;
      rows++;
    }
    if (origin >= 0) episodeStart[++episodes] = rows;
  }
  // The panel keeps its own, so in the usual case one serves both.
  const isWhole = episodes + 1 === start.length && rows === start[episodes];
  return { episodeStart: isWhole ? start : episodeStart.subarray(0, episodes + 1), gaps };
}

/** How the log's own steps relate to the count of decisions, and whether episodes begin at different ones. */
export function compareSteps(
  { step, episodeStart }: Episodes,
  times?: Float64Array,
  name = '',
): { ownSteps: LogLabels['ownSteps']; staggered: boolean } {
  let row = times ? 0 : step.length;
  while (row < step.length && times![row] === step[row]) row++;
  if (row === step.length) return { ownSteps: 'same', staggered: false };
  const staggered = episodeStart.subarray(0, -1).some((first) => times![first] !== times![0]);
  return { ownSteps: folded(name) === 'step' ? 'clashing' : 'different', staggered };
}

/** A column's level on the step before, as a part of the state. */
export function lagged(panel: Panel, source: LabelColumn, codes: Int32Array): Part {
  const [none, unknown] = [source.levels.length, source.levels.length + 1];
  const known = codes.map((code) => (code < 0 ? unknown : code));
  return {
    name: `previous_${source.name}`,
    levels: [...source.levels, '(none)', '(unknown)'],
    bins: source.bins,
    codes: shifted(panel, known, none, unknown),
    // What is previous in the next state is this row's own value.
    nextCodes: known,
  };
}

export function shifted<T extends Int32Array | Float64Array>(
  { start, marks, position }: Panel,
  values: T,
  none: number,
  unknown: number,
): T {
  const previous = values.slice() as T;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    let before = none;
    let current = none;
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      const elapsed = row === start[episode] ? 1 : position[row] - position[row - 1];
      if (elapsed > 0) before = elapsed === 1 ? current : unknown;
      if (elapsed > 0 || !(marks[row] & FILTERED)) current = values[row];
      previous[row] = before;
    }
  }
  return previous;
}
