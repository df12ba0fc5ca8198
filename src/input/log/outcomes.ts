import type { LogOptions } from '../options.js';
import type { Field } from '../shaping/field.js';
import { ARRIVED, FILTERED, LEFT_OUT, missingValue, SKIPPED, TERMINAL } from '../shaping/row-marks.js';
import type { Panel } from './panel.js';

/** Summing an outcome that is copied onto every row would weight it by the episode's length. */
export function refuseRepeatedOutcome({ start, marks, reward, error }: Panel): void {
  const outcomes = new Set<number>();
  let example = -1;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    let first = -1;
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      if (marks[row] & LEFT_OUT) continue;
      if (first < 0) first = row;
      else if (reward[row] !== reward[first]) return;
      else if (example < 0 && reward[row] !== 0) example = row;
    }
    if (first >= 0 && outcomes.size < 2) outcomes.add(reward[first]);
  }
  if (example < 0 || outcomes.size < 2) return;
  throw error(
    'every episode repeats one reward on all its rows, as if it were a final outcome. ' +
      'Give --reward-timing end to pay it once, on the last row, or --reward-timing step if it is earned at each step.',
    example,
  );
}

/** Pays each episode's outcome on its last decision, which becomes terminal. */
export function payAtEnd(panel: Panel, field: Field, { dropMissing }: LogOptions): void {
  const { start, marks, reward, position } = panel;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    const first = start[episode];
    let last = start[episode + 1] - 1;
    if (last < first) continue;
    while (last > first && marks[last] & FILTERED && position[last - 1] === position[last]) last--;
    let outcome = reward[last];
    // The outcome may be on the row that records the terminal state, or on the decision before it.
    while (last > first && marks[last] & ARRIVED) {
      last--;
      if (!outcome && !Number.isNaN(reward[last])) outcome = reward[last];
    }
    if (Number.isNaN(outcome) && !(marks[last] & LEFT_OUT)) {
      if (!dropMissing) throw panel.error(missingValue(field, 'reward'), last);
      marks[last] |= SKIPPED;
    }
    for (let row = first; row <= last; row++) {
      if (reward[row] && reward[row] !== outcome && !Number.isNaN(outcome)) {
        throw panel.error(
          `--reward-timing end pays one outcome for each episode, but the reward is ${reward[row]} here and ${outcome} on ${panel.place(last)}. Correct it, or give --reward-timing step.`,
          row,
        );
      }
      reward[row] = row === last ? outcome : 0;
    }
    if (!(marks[last] & FILTERED)) marks[last] |= TERMINAL;
  }
}
