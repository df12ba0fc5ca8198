import type { Decisions } from '../columns/decisions.js';
import {
  anyMarked,
  ARRIVED,
  FILTERED,
  LEFT_OUT,
  OUTCOME_LOST,
  missingValue,
  SKIPPED,
  TERMINAL,
  TRUNCATED,
} from '../columns/marks.js';
import { looseName } from '../formats/header.js';
import type { LogOptions } from '../options.js';
import { quoted } from '../wording.js';
import type { Panel } from './panel.js';

const DROP_OUT = /^(is)?(lost(tofollowup)?|ltfu|censor(ed)?|drop(ped)?out)$/;

/** Where every row has a reward, a blank one is lost if the recording stopped there, or else may be skipped. */
export function markBlankRewards({ marks, reward }: Panel, { dropMissing }: LogOptions): void {
  for (let row = 0; row < marks.length; row++) {
    if (!Number.isNaN(reward[row]) || marks[row] & LEFT_OUT) continue;
    if (marks[row] & TRUNCATED) {
      marks[row] |= OUTCOME_LOST;
      reward[row] = 0;
    } else if (dropMissing) marks[row] |= SKIPPED;
  }
}

export function settleRewards(panel: Panel, decisions: Decisions): void {
  const { rewardTiming } = decisions.options;
  if (rewardTiming === 'end') payAtEnd(panel, decisions);
  else refuseBlankRewards(panel, decisions);
  if (rewardTiming === undefined) refuseRepeatedOutcome(panel);
}

/** The remedy depends on where the blanks are, and the wrong one would bias the result. */
function refuseBlankRewards({ start, marks, reward, lines }: Panel, decisions: Decisions): void {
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
  if (!blankEarly) throw lines.error(blankOutcome(decisions, 'step'), first);
  if (paidEarly) throw lines.error(missingValue(decisions.reward.field, 'reward'), first);
  throw lines.error(
    `the reward (${decisions.reward.field.description}) is missing until each episode's last row, as a final outcome is. Give --reward-timing end.`,
    first,
  );
}

/** Filling every blank with 0 would count those who were lost as well, and dropping the rows would hide the deaths. */
function blankOutcome({ header, reward: { field }, truncated }: Decisions, timing: 'step' | 'end'): string {
  const column = `d[${JSON.stringify(header.names[field.inputs[0]])}]`;
  const flag = truncated ? undefined : header.names.find((name) => DROP_OUT.test(looseName(name)));
  const marker = flag ? ` ${quoted(flag)}` : timing === 'step' && !truncated ? ` '${column} == null'` : '';
  const ruledOut =
    `an event such as death ruled the outcome out, say what that is worth, as in --reward 'd.died ? 0 : ${column}', ` +
    `and flag the rows of either event with --terminal${timing === 'end' && !truncated ? ' in place of --reward-timing end' : ''}`;
  const lost = `the subject was lost to follow-up, flag the row with --truncated${marker}`;
  const [likely, other] = flag ? [lost, ruledOut] : [ruledOut, lost];
  return `the reward (${field.description}) is missing on an episode's last row. If ${likely}. Only if ${other}.`;
}

/** Summing an outcome that is copied onto every row would weight it by the episode's length. */
function refuseRepeatedOutcome({ start, marks, reward, lines }: Panel): void {
  const outcomes = new Set<number>();
  let example = -1;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    let first = -1;
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      if (marks[row] & (LEFT_OUT | OUTCOME_LOST)) continue;
      if (first < 0) first = row;
      else if (reward[row] !== reward[first]) return;
      else if (example < 0 && reward[row] !== 0) example = row;
    }
    if (first >= 0 && outcomes.size < 2) outcomes.add(reward[first]);
  }
  if (example < 0 || outcomes.size < 2) return;
  throw lines.error(
    'every episode repeats one reward on all its rows, as if it were a final outcome. ' +
      'Give --reward-timing end to pay it once, on the last row, or --reward-timing step if it is earned at each step.',
    example,
  );
}

/** Pays each episode's outcome on its last decision in use, whichever later rows are left out. */
function payAtEnd(panel: Panel, decisions: Decisions): void {
  const { start, marks, reward, lines } = panel;
  const { dropMissing, episodeEnd } = decisions.options;
  let [known, lost] = [0, 0];
  for (let episode = 0; episode + 1 < start.length; episode++) {
    const first = start[episode];
    const end = start[episode + 1];
    let last = end - 1;
    while (last >= first && marks[last] & LEFT_OUT) last--;
    if (last < first) continue;

    // The record closes at its first ending.
    let closing = last;
    for (let row = last + 1; row < end && !(marks[closing] & (TERMINAL | TRUNCATED)); row++) {
      if (!isNote(panel, row, end)) closing = row;
    }
    // The outcome may be on a row that records the terminal state, or on the decision before it.
    let outcome = reward[closing];
    for (let row = closing; row > last && !outcome; row--) {
      const earlier = isNote(panel, row - 1, end) ? NaN : reward[row - 1];
      if (marks[row] & ARRIVED ? !Number.isNaN(earlier) : Number.isNaN(outcome) && earlier) outcome = earlier;
    }
    const isLost = Number.isNaN(outcome);

    let recordedEarly = false;
    for (let row = first; row <= closing; row++) {
      if ((row < last ? marks[row] & FILTERED : isNote(panel, row, end)) || Number.isNaN(reward[row])) continue;
      recordedEarly = true;
      if (reward[row] === 0 || reward[row] === outcome || isLost) continue;
      throw lines.error(
        `--reward-timing end pays one outcome for each episode, but the reward is ${reward[row]} here and ${outcome} on ${lines.place(closing)}. Correct it, or give --reward-timing step.`,
        row,
      );
    }
    if (isLost && !(marks[closing] & TRUNCATED) && !dropMissing) {
      // A blank is drop-out unless the log says otherwise, or an outcome under watch stops, as at a competing event.
      const ended = marks[closing] & (TERMINAL | ARRIVED) || decisions.truncated || episodeEnd === 'terminal';
      if (ended || (recordedEarly && episodeEnd !== 'censored'))
        throw lines.error(blankOutcome(decisions, 'end'), closing);
    }
    for (let row = first; row < last; row++) reward[row] = 0;
    reward[last] = isLost ? 0 : outcome;
    marks[last] |= isLost ? OUTCOME_LOST : TERMINAL;
    if (isLost) lost++;
    else known++;
  }
  if (known === 0 && lost > 0)
    throw lines.error(
      `the reward (${decisions.reward.field.description}) is missing for every episode. Check --reward.`,
    );
}

/** A filtered row that repeats a step is a note beside the record, not a part of it. */
function isNote({ marks, step }: Panel, row: number, end: number): boolean {
  return (marks[row] & FILTERED) > 0 && (step[row] === step[row - 1] || (row + 1 < end && step[row] === step[row + 1]));
}

/** 1 for each row whose reward is unknown, if there is any. */
export function lostRows({ marks }: Panel): Uint8Array | undefined {
  return anyMarked(marks, OUTCOME_LOST) ? marks.map((mark) => (mark & OUTCOME_LOST ? 1 : 0)) : undefined;
}
