// What the columns of the state and action prove to be once all rows are in, and which rows that leaves out.
import { extent } from 'd3-array';

import type { Covariate } from '../../model/episodes.js';
import { canonicalLabel, folded } from '../values/text.js';
import type { Bin } from '../values/value.js';
import { counted, didYouMean, grouped, listed, quoted } from '../wording.js';
import { applyCuts, cutsFor } from './bins.js';
import type { Decisions } from './decisions.js';
import { MISSING } from './growable.js';
import { ARRIVED, FILTERED, LEFT_OUT, missingValue, SKIPPED, TERMINAL } from './marks.js';
import { MOST_FRACTIONS, type VariableColumn } from './variable.js';

/** One of the columns that make up a state or an action. */
export interface LabelColumn {
  readonly name: string;
  readonly levels: readonly string[];
  /** For a binned column, the logged values behind each level. */
  readonly bins?: readonly Bin[];
}

/** A column with its level on each row and, if that is given, in the row's next state. */
export interface Part extends LabelColumn {
  readonly values: Int32Array;
  readonly next?: Int32Array;
}

export interface ExactValues extends Covariate {
  /** In the next state, for a column that is not binned. */
  readonly next?: Float64Array;
}

/** A column of labels has only a `part`, a continuous one only its `exact` numbers, and a binned one both. */
export interface Shaped {
  readonly part?: Part;
  readonly exact?: ExactValues;
}

/** Shapes the state and the action, and marks the rows that are in a terminal state or lack a label. */
export function markRows(decisions: Decisions): { states: Shaped[]; actions: Shaped[] } {
  const { options, lines } = decisions;
  const marks = decisions.marks.view();
  const states = decisions.states.map((variable) => shaped(variable, decisions));
  const actions = decisions.actions.map((variable) => shaped(variable, decisions));
  const parts = states.flatMap(({ part }) => part ?? []);
  for (const name of options.terminalStates ?? []) markTerminalState(decisions, parts, name);

  const skipMissing = ({ part }: Shaped, message: string): void => {
    for (let row = part?.values.indexOf(MISSING) ?? -1; row >= 0; row = part!.values.indexOf(MISSING, row + 1)) {
      if (marks[row] & LEFT_OUT) continue;
      if (!options.dropMissing) throw lines.error(message, row);
      marks[row] |= SKIPPED;
    }
  };
  decisions.states.forEach(({ field }, at) => skipMissing(states[at], missingValue(field, 'state')));
  decisions.actions.forEach(({ field }, at) => skipMissing(actions[at], missingValue(field, 'action')));
  if (options.terminalStates && options.rewardTiming !== 'end') refuseArrivalRewards(decisions);
  return { states, actions };
}

export function shaped(variable: VariableColumn, { marks, screenedIn, actions }: Decisions): Shaped {
  const { field, binning, levels, codes, next } = variable;
  const [{ name }, rows] = [field, marks.length];
  if (binning === 'none' || (!binning && !looksContinuous(variable, screenedIn))) {
    levels.refuseLookAlikes();
    return { part: { name, levels: levels.labels, values: codes.view(rows), next: next?.codes.view(rows) } };
  }
  if (variable.holds === 'labels') throw needsBins(variable, screenedIn, actions.includes(variable));

  const numbers = levels.firstSeen.map(({ value }, level) => {
    const number = typeof value === 'string' ? field.header.notation.numberOrUndefined(value) : Number(value);
    if (number === undefined) throw variable.wordAmongNumbers(level);
    return number;
  });
  const values = variable.asNumbers(rows, numbers);
  const nextValues = next?.asNumbers(rows, numbers);
  if (!binning) return { exact: { name, values, origin: 'continuous', next: nextValues } };

  const cuts = cutsFor(binning, values, (row) => !(marks.data[row] & LEFT_OUT));
  const { codes: binned, bins } = applyCuts(nextValues ? [values, nextValues] : [values], cuts);
  return {
    part: { name, levels: bins.map(({ label }) => label), bins, values: binned[0], next: binned[1] },
    exact: { name, values, origin: 'binned' },
  };
}

/** Measurements hardly repeat, so as labels they would give states that are each seen about once. */
function looksContinuous({ levels: { numbers, fractions } }: VariableColumn, rows: number): boolean {
  const [least = 0, greatest = 0] = extent(numbers);
  const scattered = numbers.length > 100 && greatest - least > 5 * numbers.length;
  return fractions > MOST_FRACTIONS || (numbers.length > rows / 2 && (fractions >= 20 || scattered));
}

function needsBins({ field: { name, column }, levels }: VariableColumn, rows: number, isAction: boolean): Error {
  const handle = column < 0 && !/^\w+$/.test(name) ? 'NAME' : name;
  const naming = handle === name ? '' : ' (after naming it, as in NAME=expression)';
  return levels.fault(
    `looks continuous, with ${grouped(levels.numbers.length)} distinct numbers in ${counted(rows, 'row')}. ` +
      `Group it${naming} with --bins '${handle}=q5' for quantiles or --bins '${handle}=10,20' for cut points. ` +
      (isAction ? `A dose is served through its bins: --policy 'shift +1' then gives each row the next bin up. ` : '') +
      `If these really are labels, give --bins '${handle}=none'.`,
  );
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
  for (let row = 0; row < part.values.length; row++) {
    if (part.values[row] === level) marks[row] |= ARRIVED;
    if (part.next?.[row] === level) marks[row] |= TERMINAL;
  }
}

function refuseArrivalRewards({ marks, reward, lines }: Decisions): void {
  const rewards = reward.finish(marks.length).values;
  for (let row = 0; row < marks.length; row++) {
    if ((marks.data[row] & (ARRIVED | FILTERED)) !== ARRIVED || !rewards[row]) continue;
    throw lines.error(
      `this row is in a terminal state, where no decision is taken, yet has a reward of ${rewards[row]}. ` +
        "If that is the episode's outcome, give --reward-timing end. If the row is a last decision, flag it with --terminal instead.",
      row,
    );
  }
}
