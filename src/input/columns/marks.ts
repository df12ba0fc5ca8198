import type { LogOptions } from '../options.js';
import { canonicalLabel, folded } from '../values/text.js';
import { didYouMean, listed, quoted } from '../wording.js';
import type { Decisions } from './decisions.js';
import type { Field } from './field.js';
import type { Part, Shaped } from './variable.js';

// What is known about a row, as bits.
export const TERMINAL = 1;
export const TRUNCATED = 2;
/** Its subject was lost to follow-up before its reward was known. */
export const LOST = 4;
export const FILTERED = 8;
/** Left out for a missing value. */
export const SKIPPED = 16;
/** Its own state is terminal, so it records an arrival and not a decision. */
export const ARRIVED = 32;
/** Its episode's first row was skipped. */
export const WITHOUT_START = 64;
/** Its episode has a sampling weight of 0. */
export const WEIGHTLESS = 128;
export const LEFT_OUT = FILTERED | SKIPPED | ARRIVED | WITHOUT_START | WEIGHTLESS;

export function countInUse(marks: Uint8Array): number {
  let count = 0;
  for (let row = 0; row < marks.length; row++) if (!(marks[row] & LEFT_OUT)) count++;
  return count;
}

const REMEDIES = {
  state: 'Fill it in, make the blank a state of its own (as in d.x ?? "unknown"), or give the column in --covariates.',
  action: 'Fill it in, or say what a blank means (as in d.x ?? "none").',
  reward: 'Fill it in, or give an expression that says what a blank is worth.',
  filter: 'Fill it in, or say what a blank means (as in d.x ?? 0).',
};

/** Dropping rows is never offered as the equal of the other remedies, since it biases the result. */
export function missingValue(field: Field, role: keyof typeof REMEDIES): string {
  const label = role === 'state' || role === 'action' ? ' If NA is a real label, give --missing-values "".' : '';
  return `the ${role} (${field.description}) is missing. ${REMEDIES[role]}${label}`;
}

/** Turns the collected columns into levels, and marks the rows that are in a terminal state or lack a label. */
export function markRows(decisions: Decisions, options: LogOptions): { states: Shaped[]; actions: Shaped[] } {
  const marks = decisions.marks.view();
  const inUse = (row: number): boolean => !(marks[row] & LEFT_OUT);
  const states = decisions.states.map((variable) => variable.finish(inUse));
  const actions = decisions.actions.map((variable) => variable.finish(inUse));
  for (const name of options.terminalStates ?? []) markTerminalState(decisions, partsOf(states), name);

  let first: { row: number; message: string } | undefined;
  const skipMissing = ({ part, field }: Shaped, role: 'state' | 'action'): void => {
    for (let row = part?.codes.indexOf(-1) ?? -1; row >= 0; row = part!.codes.indexOf(-1, row + 1)) {
      if (!inUse(row)) continue;
      marks[row] |= SKIPPED;
      if (!first || row < first.row) first = { row, message: missingValue(field, role) };
    }
  };
  for (const state of states) skipMissing(state, 'state');
  for (const action of actions) skipMissing(action, 'action');
  if (first && !options.dropMissing) throw decisions.lines.error(first.message, first.row);
  if (options.terminalStates && options.rewardTiming !== 'end') refuseArrivalRewards(decisions);
  return { states, actions };
}

export function partsOf(columns: readonly Shaped[]): Part[] {
  return columns.flatMap(({ part }) => part ?? []);
}

function markTerminalState({ header, marks: { data: marks } }: Decisions, states: readonly Part[], name: string): void {
  const wanted = folded(canonicalLabel(name));
  const matches = states.flatMap((part) => {
    const level = part.levels.findIndex((label) => [label, `${part.name}=${label}`].map(folded).includes(wanted));
    return level < 0 ? [] : [{ part, level }];
  });
  if (matches.length === 0) {
    const known = states.flatMap(({ levels }) => levels);
    throw header.error(
      `--terminal-states names ${quoted(name)}, which is not among the states ${listed(known)}.${didYouMean(name, known)}`,
    );
  }
  if (matches.length > 1) {
    throw header.error(
      `--terminal-states ${quoted(name)} could be in several of the state's columns. Write it as ${quoted(`${matches[0].part.name}=${name}`)}.`,
    );
  }
  const [{ part, level }] = matches;
  for (let row = 0; row < part.codes.length; row++) {
    if (part.codes[row] === level) marks[row] |= ARRIVED;
    if (part.nextCodes?.[row] === level) marks[row] |= TERMINAL;
  }
}

function refuseArrivalRewards({ marks, rewards, lines }: Decisions): void {
  for (let row = 0; row < marks.length; row++) {
    if ((marks.data[row] & (ARRIVED | FILTERED)) !== ARRIVED || !rewards.data[row]) continue;
    throw lines.error(
      `this row is in a terminal state, where no decision is taken, yet has a reward of ${rewards.data[row]}. ` +
        "If that is the episode's outcome, give --reward-timing end. If the row is a last decision, flag it with --terminal instead.",
      row,
    );
  }
}
