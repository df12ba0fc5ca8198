import type { LabelColumn } from '../columns/parts.js';

/** A column together with its level in each state, or in each action. */
export interface Component extends LabelColumn {
  readonly levelOf: Int32Array;
}

/** The user's names for the indices that the mathematics works with, and what is needed to match a policy to them. */
export interface LogLabels {
  readonly states: readonly string[];
  readonly actions: readonly string[];
  readonly stateColumns: readonly Component[];
  readonly actionColumns: readonly Component[];
  /** The first and last step at which each state is acted in; −1 if it never is. */
  readonly firstActed: Int32Array;
  readonly lastActed: Int32Array;
  /** Whether the log's own steps are the count of decisions from 0. They clash if they are not, yet are named "step". */
  readonly ownSteps?: 'same' | 'different' | 'clashing';
}

/** The label of a state or action: its one value, or `age=16, school=10`. */
export function compositeLabel(columns: readonly Component[], index: number): string {
  const values = columns.map(({ levels, levelOf }) => levels[levelOf[index]]);
  if (columns.length === 1) return values[0];
  return values
    .map((value, at) => `${columns[at].name}=${/, |"/.test(value) ? JSON.stringify(value) : value}`)
    .join(', ');
}

/** Without `step`, every row counts as step 0. */
export function actedSteps(
  stateCount: number,
  state: Int32Array,
  step?: Int32Array,
): Pick<LogLabels, 'firstActed' | 'lastActed'> {
  const firstActed = new Int32Array(stateCount).fill(-1);
  const lastActed = new Int32Array(stateCount).fill(-1);
  for (let row = 0; row < state.length; row++) {
    const now = step ? step[row] : 0;
    if (firstActed[state[row]] < 0 || now < firstActed[state[row]]) firstActed[state[row]] = now;
    if (now > lastActed[state[row]]) lastActed[state[row]] = now;
  }
  return { firstActed, lastActed };
}
