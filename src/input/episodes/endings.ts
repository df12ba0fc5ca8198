import { CENSORED, END } from '../../model/episodes.js';
import type { LogColumns } from '../columns/log-columns.js';
import { ARRIVED, FILTERED, LEFT_OUT, LOST, SKIPPED, TERMINAL, TRUNCATED, WITHOUT_START } from '../columns/marks.js';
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

/** What an unflagged last row means, where no option says. */
export function defaultEnding(panel: Panel, { decisions, options }: LogColumns): 'terminal' | 'censored' {
  const { start, marks } = panel;
  const long = start.findIndex((first, episode) => start[episode + 1] - first > 1);
  // A column that only says who was lost to follow-up does not say why the others stop.
  const truncates = decisions.truncated && !marks.some((mark) => mark & LOST);
  const flagged = decisions.terminal ?? (truncates || options.terminalStates?.length);
  if (flagged || decisions.hasNext || options.rewardTiming === 'end') return 'censored';
  if (long < 0) return 'terminal';
  throw panel.error(
    'an episode stops here, and the log does not say why. If some episodes end and others are only lost from view, say which end with --terminal. ' +
      'Give --episode-end terminal if nothing ever follows a last row, or --episode-end censored if it is always just the recording that stops.',
    start[long + 1] - 1,
  );
}

/** Completes `next`, which holds the next states that a column gave and −1 elsewhere. */
export function linkRows(panel: Panel, state: Int32Array, next: Int32Array, lastRowsEnd: boolean): void {
  const { start, marks, position } = panel;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    const end = start[episode + 1];
    let previous = -1;
    let arrival = -1;
    for (let row = start[episode]; row < end; row++) {
      if (marks[row] & ARRIVED && arrival < 0) arrival = row;
      if (marks[row] & LEFT_OUT) continue;
      if (arrival >= 0) throw carriesOn(panel, row, arrival, 'reached a terminal state');
      if (previous >= 0) {
        if (marks[previous] & TERMINAL) throw carriesOn(panel, row, previous, 'ended');
        if (marks[previous] & TRUNCATED) throw carriesOn(panel, row, previous, 'was truncated');
        if (next[previous] < 0) next[previous] = position[row] === position[previous] + 1 ? state[row] : CENSORED;
      }
      previous = row;
    }
    if (previous < 0) continue;
    const arrives = arrival >= 0 && position[arrival] === position[previous] + 1;
    const isLast = position[previous] === position[end - 1] && !(marks[previous] & TRUNCATED);
    if (marks[previous] & LOST) next[previous] = CENSORED;
    else if (marks[previous] & TERMINAL || arrives || (lastRowsEnd && isLast)) next[previous] = END;
    else if (next[previous] < 0) next[previous] = CENSORED;
  }
}

function carriesOn(panel: Panel, row: number, earlier: number, event: string): Error {
  return panel.error(
    `the episode goes on here, although it ${event} on ${panel.line(earlier)}. Flag only an episode's last row, ` +
      'give a new episode its own id, or leave the later rows out with --where. For an outcome that is copied onto every row, use --reward-timing end instead of a flag.',
    row,
  );
}
