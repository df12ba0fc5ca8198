import { CENSORED, END } from '../../model/episodes.js';
import { MISSING } from '../columns/growable.js';
import type { Lines } from '../columns/lines.js';
import type { LogColumns } from '../columns/log-columns.js';
import {
  anyMarked,
  ARRIVED,
  FILTERED,
  LEFT_OUT,
  OUTCOME_LOST,
  SKIPPED,
  TERMINAL,
  TRUNCATED,
  WITHOUT_START,
} from '../columns/marks.js';
import type { Panel } from './panel.js';

/** Starting an episode at its second decision would give it a false start, and end it a step early. */
export function dropEpisodesWithoutStart({ start, marks }: Panel): void {
  for (let episode = 0; episode + 1 < start.length; episode++) {
    const end = start[episode + 1];
    let row = start[episode];
    while (row < end && marks[row] & FILTERED) row++;
    if (row === end || !(marks[row] & SKIPPED)) continue;
    for (; row < end; row++) if (!(marks[row] & LEFT_OUT)) marks[row] |= WITHOUT_START;
  }
}

/** A filter on a column that changes keeps the steps at which it holds, which is not a subgroup of episodes. */
export function refuseCutEpisodes({ start, marks, step, lines }: Panel): void {
  if (!anyMarked(marks, FILTERED)) return;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    let [kept, removed] = [-1, -1];
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      if (marks[row] & FILTERED) {
        if (kept >= 0 && removed < 0 && step[row] > step[kept]) removed = row;
        continue;
      }
      if (removed >= 0 && step[removed] < step[row]) {
        throw lines.error(
          `--where removes this row but keeps those on ${lines.place(kept)} and ${lines.place(row)}, so it cuts an episode up and does not pick a subgroup. ` +
            'For the episodes that start that way, give the same condition to --among in its place. ' +
            'Only if such rows are meant to count as skipped visits, give --gaps censor.',
          removed,
        );
      }
      [kept, removed] = [row, -1];
    }
  }
}

/** Whether an unflagged last row is an ending, and not only the end of the record. */
export function lastRowsEnd({ start, marks, lines }: Panel, log: LogColumns): boolean {
  const { options } = log;
  if (options.episodeEnd) return options.episodeEnd === 'terminal';
  const long = start.findIndex((first, episode) => start[episode + 1] - first > 1);
  // A column that only says who was lost to follow-up does not say why the others stop.
  const truncates = log.truncated && !anyMarked(marks, OUTCOME_LOST);
  const flagged = log.terminal ?? (truncates || options.terminalStates?.length);
  if (flagged || log.hasNext || options.rewardTiming === 'end') return false;
  if (long < 0) return true;
  throw lines.error(
    'an episode stops here, and the log does not say why. If some episodes end and others are only lost from view, say which end with --terminal. ' +
      'Give --episode-end terminal if nothing ever follows a last row, or --episode-end censored if it is always just the recording that stops.',
    start[long + 1] - 1,
  );
}

/** Completes the next states that a column gave, if any did. Counts the rows that are censored at a gap. */
export function linkRows({ start, marks, step, states, lines }: Panel, endsIfLast: boolean): number {
  const state = states.values;
  const next = (states.next ??= new Int32Array(state.length).fill(MISSING));
  let gaps = 0;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    const end = start[episode + 1];
    let previous = -1;
    let arrival = -1;
    for (let row = start[episode]; row < end; row++) {
      if (marks[row] & ARRIVED && arrival < 0) arrival = row;
      if (marks[row] & LEFT_OUT) continue;
      if (arrival >= 0) throw carriesOn(lines, row, arrival, 'reached a terminal state');
      if (previous >= 0) {
        if (marks[previous] & TERMINAL) throw carriesOn(lines, row, previous, 'ended');
        if (marks[previous] & TRUNCATED) throw carriesOn(lines, row, previous, 'was truncated');
        if (next[previous] < 0) next[previous] = step[row] === step[previous] + 1 ? state[row] : CENSORED;
        if (next[previous] === CENSORED) gaps++;
      }
      previous = row;
    }
    if (previous < 0) continue;
    const arrives = arrival >= 0 && step[arrival] === step[previous] + 1;
    const isLast = step[previous] === step[end - 1];
    const ends = marks[previous] & TERMINAL || arrives || (endsIfLast && isLast && !(marks[previous] & TRUNCATED));
    if (marks[previous] & OUTCOME_LOST) next[previous] = CENSORED;
    else if (ends) next[previous] = END;
    else if (next[previous] < 0) next[previous] = CENSORED;
    if (next[previous] === CENSORED && !isLast) gaps++;
  }
  return gaps;
}

function carriesOn(lines: Lines, row: number, earlier: number, event: string): Error {
  return lines.error(
    `the episode goes on here, although it ${event} on ${lines.place(earlier)}. Flag only an episode's last row, ` +
      'give a new episode its own id, or leave the later rows out with --where. For an outcome that is copied onto every row, use --reward-timing end instead of a flag.',
    row,
  );
}
