// A row for each subject: one decision, and how long it was followed.
import type { LogColumns } from '../columns/log-columns.js';
import { reference } from '../columns/field.js';
import { LEFT_OUT, missingValue, SKIPPED, TERMINAL, TRUNCATED } from '../columns/marks.js';
import type { Times } from '../columns/steps.js';
import { quoted } from '../wording.js';
import type { Panel } from './panel.js';

/** The episodes say whether each subject ended or was censored. They have no outcome until a horizon is chosen. */
export interface FollowUpTimes {
  readonly column: string;
  readonly time: Float64Array;
  /** The reward is earned for each unit of time, and not once at the ending. */
  readonly isRate: boolean;
}

/** Flags each row that ends as terminal, which leaves the others censored, and checks its time and reward. */
export function settleFollowUp(panel: Panel, log: LogColumns, { values: time, kind }: Times): void {
  const { start, marks, reward, lines } = panel;
  const { episodeEnd, rewardTiming, dropMissing } = log.options;
  const column = quoted(log.stops!.field.name);
  if (kind !== 'numbers') {
    throw lines.error(
      `--stop ${column} holds dates, and with no --step it must be how long each subject was followed. For days, give --stop '(timestamp(d.exit) - timestamp(d.entry)) / 86400000'.`,
    );
  }
  if (!log.terminal && !log.truncated && !episodeEnd) {
    throw lines.error(
      `the log does not say whether follow-up stops at an event or is censored. Flag the events with --terminal, or give --episode-end terminal if nobody is censored.`,
    );
  }
  const othersEnd = episodeEnd ? episodeEnd === 'terminal' : !log.terminal;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    let first = -1;
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      if (marks[row] & LEFT_OUT) continue;
      if (first >= 0) {
        throw lines.error(
          `with --stop and no --step each subject has one row, but this one has another on ${lines.place(first)}. Name the column where each row starts with --step.`,
          row,
        );
      }
      first = row;
      if (time[row] < 0) throw lines.error(`the follow-up time ${column} is negative. Correct it.`, row);
      if (othersEnd && !(marks[row] & TRUNCATED)) marks[row] |= TERMINAL;
      const isPaid = rewardTiming === 'step' || marks[row] & TERMINAL;
      if (!isPaid && reward[row]) {
        throw lines.error(
          `this subject is censored, yet has a reward of ${reward[row]}, which is paid at an ending. For a risk, give the event as --reward, with --minimise. For the time until the event, give --reward 1 --reward-timing step.`,
          row,
        );
      }
      if (!isPaid) reward[row] = 0;
      if (!Number.isNaN(reward[row])) continue;
      if (!dropMissing) throw lines.error(missingValue(log.reward.field, 'reward'), row);
      marks[row] |= SKIPPED;
    }
  }
}

/** R's survival package codes censoring as 1 and death as 2, and competing risks are often 0, 1 and 2. */
export function refuseStatusAsReward(
  { marks, reward, lines }: Panel,
  { reward: { field }, terminal, steps }: LogColumns,
): void {
  if (field.column < 0) return;
  const codes = new Set<number>();
  for (let row = 0; row < marks.length && codes.size <= 3; row++) {
    if (!(marks[row] & LEFT_OUT) && !Number.isNaN(reward[row])) codes.add(reward[row]);
  }
  if (!codes.has(1) || !codes.has(2) || [...codes].some((code) => ![0, 1, 2].includes(code))) return;
  if ((codes.has(0) || steps) && !terminal?.inputs.includes(field.column)) return;
  const status = reference(field.name);
  const remedy = codes.has(0)
    ? `For the risk of event 1, with 0 as censored, give --reward '${status} == 1' --terminal '${status} > 0'.`
    : `If 2 is the event and 1 is censored, give --reward '${status} == 2' --terminal '${status} == 2'.`;
  throw lines.error(
    `--reward ${quoted(field.name)} is coded ${codes.has(0) ? '0, ' : ''}1 and 2, as a status is, and its mean is no risk. ${remedy} If these are amounts, give --reward '+${status}'.`,
  );
}
