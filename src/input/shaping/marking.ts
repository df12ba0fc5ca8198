import { canonicalLabel, folded } from '../values/text.js';
import type { LogOptions } from '../options.js';
import { didYouMean, listed, quoted } from '../wording.js';
import type { Decisions } from './decisions.js';
import type { Field } from './field.js';
import { ARRIVED, FILTERED, LEFT_OUT, missingValue, SKIPPED, TERMINAL } from './row-marks.js';
import type { Part } from './variable.js';

/** Turns the collected columns into levels, and marks the rows that are in a terminal state or lack a value. */
export function finishDecisions(decisions: Decisions, options: LogOptions): { states: Part[]; actions: Part[] } {
  const marks = decisions.marks.view();
  const inUse = (row: number): boolean => !(marks[row] & LEFT_OUT);
  const states = decisions.states.map((variable) => variable.finish(inUse));
  const actions = decisions.actions.map((variable) => variable.finish(inUse));
  for (const name of options.terminalStates ?? []) markTerminalState(decisions, states, name);

  let first: { row: number; message: string } | undefined;
  const skip = (row: number, field: Field, role: string): void => {
    if (!inUse(row)) return;
    marks[row] |= SKIPPED;
    if (!first || row < first.row) first = { row, message: missingValue(field, role) };
  };
  const skipMissing = ({ codes }: Part, field: Field, role: string): void => {
    for (let row = codes.indexOf(-1); row >= 0; row = codes.indexOf(-1, row + 1)) skip(row, field, role);
  };
  states.forEach((part, at) => skipMissing(part, decisions.states[at].field, 'state'));
  actions.forEach((part, at) => skipMissing(part, decisions.actions[at].field, 'action'));
  // An outcome paid at the end need only be on the last row, which is not known yet.
  if (options.rewardTiming !== 'end') {
    const rewards = decisions.rewards.view();
    for (let row = 0; row < rewards.length; row++)
      if (Number.isNaN(rewards[row])) skip(row, decisions.reward, 'reward');
  }
  if (first && !options.dropMissing) throw decisions.header.error(first.message, decisions.lines.lineOf(first.row));
  if (options.terminalStates && options.rewardTiming !== 'end') refuseArrivalRewards(decisions);
  return { states, actions };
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

function refuseArrivalRewards({ header, marks, rewards, lines }: Decisions): void {
  for (let row = 0; row < marks.length; row++) {
    if ((marks.data[row] & (ARRIVED | FILTERED)) !== ARRIVED || !rewards.data[row]) continue;
    throw header.error(
      `this row is in a terminal state, where no decision is taken, yet has a reward of ${rewards.data[row]}. ` +
        "If that is the episode's outcome, give --reward-timing end. If the row is a last decision, flag it with --terminal instead.",
      lines.lineOf(row),
    );
  }
}
