import type { Decisions } from '../columns/decisions.js';
import { ARRIVED, FILTERED, LEFT_OUT, LOST, missingValue, SKIPPED, TERMINAL, TRUNCATED } from '../columns/marks.js';
import { looseName } from '../formats/header.js';
import type { LogOptions } from '../options.js';
import { quoted } from '../wording.js';
import type { Panel } from './panel.js';

const DROP_OUT = /^(is)?(lost(tofollowup)?|ltfu|censor(ed)?|drop(ped)?out)$/;

/** Where every row has a reward, a blank one is lost if the recording stopped there, or else may be skipped. */
export function markBlankRewards({ marks, rewards }: Decisions, { dropMissing }: LogOptions): void {
  for (let row = 0; row < marks.length; row++) {
    if (!Number.isNaN(rewards.data[row]) || marks.data[row] & LEFT_OUT) continue;
    if (marks.data[row] & TRUNCATED) {
      marks.data[row] |= LOST;
      rewards.data[row] = 0;
    } else if (dropMissing) marks.data[row] |= SKIPPED;
  }
}

/** The remedy depends on where the blanks are, and the wrong one would bias the result. */
export function refuseBlankRewards(panel: Panel, decisions: Decisions): void {
  const { start, marks, reward } = panel;
  let first = 0;
  while (first < marks.length && (marks[first] & LEFT_OUT || !Number.isNaN(reward[first]))) first++;
  if (first === marks.length) return;
  let [blankEarly, paidEarly] = [false, false];
  for (let episode = 0; episode + 1 < start.length; episode++) {
    for (let row = start[episode]; row + 1 < start[episode + 1]; row++) {
      if (marks[row] & LEFT_OUT) continue;
      if (Number.isNaN(reward[row])) blankEarly = true;
      else paidEarly = true;
    }
  }
  if (!blankEarly) throw panel.error(blankOutcome(decisions, 'step'), first);
  if (paidEarly) throw panel.error(missingValue(decisions.reward, 'reward'), first);
  throw panel.error(
    `the reward (${decisions.reward.description}) is missing until each episode's last row, as a final outcome is. Give --reward-timing end.`,
    first,
  );
}

/** Filling every blank with 0 would count those who were lost as well, and dropping the rows would hide the deaths. */
function blankOutcome({ header, reward, truncated }: Decisions, timing: 'step' | 'end'): string {
  const column = `d[${JSON.stringify(header.names[reward.inputs[0]])}]`;
  const flag = truncated ? undefined : header.names.find((name) => DROP_OUT.test(looseName(name)));
  const marker = flag ? ` ${quoted(flag)}` : timing === 'step' && !truncated ? ` '${column} == null'` : '';
  const ruledOut =
    `an event such as death ruled the outcome out, say what that is worth, as in --reward 'd.died ? 0 : ${column}', ` +
    `and flag the rows of either event with --terminal${timing === 'end' && !truncated ? ' in place of --reward-timing end' : ''}`;
  const lost = `the subject was lost to follow-up, flag the row with --truncated${marker}`;
  const [likely, other] = flag ? [lost, ruledOut] : [ruledOut, lost];
  return `the reward (${reward.description}) is missing on an episode's last row. If ${likely}. Only if ${other}.`;
}

/** Summing an outcome that is copied onto every row would weight it by the episode's length. */
export function refuseRepeatedOutcome(panel: Panel): void {
  const { start, marks, reward } = panel;
  const outcomes = new Set<number>();
  let example = -1;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    let first = -1;
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      if (marks[row] & (LEFT_OUT | LOST)) continue;
      if (first < 0) first = row;
      else if (reward[row] !== reward[first]) return;
      else if (example < 0 && reward[row] !== 0) example = row;
    }
    if (first >= 0 && outcomes.size < 2) outcomes.add(reward[first]);
  }
  if (example < 0 || outcomes.size < 2) return;
  throw panel.error(
    'every episode repeats one reward on all its rows, as if it were a final outcome. ' +
      'Give --reward-timing end to pay it once, on the last row, or --reward-timing step if it is earned at each step.',
    example,
  );
}

/** Pays each episode's outcome on its last decision in use, whichever later rows are left out. */
export function payAtEnd(panel: Panel, decisions: Decisions, options: LogOptions): void {
  const { start, marks, reward, position } = panel;
  let [paid, lost] = [0, 0];
  for (let episode = 0; episode + 1 < start.length; episode++) {
    const first = start[episode];
    let last = start[episode + 1] - 1;
    while (last >= first && marks[last] & LEFT_OUT) last--;
    if (last < first) continue;

    // The record closes at its first ending. A filtered row that repeats a step is a note beside it, not a part of it.
    const isNote = (row: number): boolean =>
      (marks[row] & FILTERED) > 0 &&
      (position[row] === position[row - 1] || (row + 1 < start[episode + 1] && position[row] === position[row + 1]));
    let closing = last;
    for (let row = last + 1; row < start[episode + 1] && !(marks[closing] & (TERMINAL | TRUNCATED)); row++) {
      if (!isNote(row)) closing = row;
    }
    // The outcome may be on a row that records the terminal state, or on the decision before it.
    let outcome = reward[closing];
    for (let row = closing; row > last && !outcome; row--) {
      const earlier = isNote(row - 1) ? NaN : reward[row - 1];
      if (marks[row] & ARRIVED ? !Number.isNaN(earlier) : Number.isNaN(outcome) && earlier) outcome = earlier;
    }

    let recordedEarly = false;
    for (let row = first; row <= closing; row++) {
      if ((marks[row] & FILTERED && (row < last || isNote(row))) || Number.isNaN(reward[row])) continue;
      recordedEarly = true;
      if (reward[row] === 0 || reward[row] === outcome || Number.isNaN(outcome)) continue;
      throw panel.error(
        `--reward-timing end pays one outcome for each episode, but the reward is ${reward[row]} here and ${outcome} on ${panel.line(closing)}. Correct it, or give --reward-timing step.`,
        row,
      );
    }
    const isLost = Number.isNaN(outcome);
    if (isLost && !(marks[closing] & TRUNCATED) && !options.dropMissing) {
      // A blank is drop-out unless the log says otherwise, or an outcome under watch stops, as at a competing event.
      const ended = marks[closing] & (TERMINAL | ARRIVED) || decisions.truncated || options.episodeEnd === 'terminal';
      if (ended || (recordedEarly && options.episodeEnd !== 'censored'))
        throw panel.error(blankOutcome(decisions, 'end'), closing);
    }
    for (let row = first; row < last; row++) reward[row] = 0;
    reward[last] = isLost ? 0 : outcome;
    marks[last] |= isLost ? LOST : TERMINAL;
    if (isLost) lost++;
    else paid++;
  }
  if (paid === 0 && lost > 0)
    throw panel.error(`the reward (${decisions.reward.description}) is missing for every episode. Check --reward.`);
}

/** 1 for each row in use whose reward is unknown, if there is any. */
export function lostRows(panel: Panel): Uint8Array | undefined {
  const { marks } = panel;
  let row = 0;
  while (row < marks.length && !(marks[row] & LOST)) row++;
  return row < marks.length ? panel.kept(marks.map((mark) => (mark & LOST ? 1 : 0))) : undefined;
}
