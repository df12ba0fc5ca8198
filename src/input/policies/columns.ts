// A model's policy, from columns of the log that hold its action or its probabilities on each row.
import { Numbering } from '../../model/numbering.js';
import { type Choice, decisionRule, type Policy } from '../../model/policy.js';
import type { Measured } from '../columns/measure.js';
import type { AssembledLog } from '../episodes/assemble.js';
import { valuesByState } from '../episodes/covariates.js';
import { folded } from '../values/text.js';
import { flagOfText } from '../values/value.js';
import { listed, quoted } from '../wording.js';
import { MOST_ROUNDING } from './entries.js';
import { findAction, type PolicyData, unknownAction } from './matching.js';
import { type Columns, ruleError } from './source.js';

/** Allows for probabilities that were saved with two decimals. */
const ROUNDING = 0.005;
/** A name that speaks of no action, or of acting. `p_control` and `p_wait` may well be the chance of a no. */
const CHANCE_OF_YES =
  /^(p|pr|pi|prob|proba|probability|score|policy|model)?[_. -]?(treat(ed|ment)?|trt|yes|true|new|target|policy|model|score|prob|hat|pred)?$/;

type ChoicesOfRow = (row: number) => Choice[];

export function policyFromColumns(policy: Columns, log: PolicyData): Policy & { notes: string[] } {
  if (!('episodes' in log)) {
    throw ruleError(policy.source, 'a column needs the rows of a log. With --table, give a policy file or a rule.');
  }
  const columns = policy.columns.map(({ column }) => log.policyColumns.get(column)!);
  for (const { name, values } of columns) {
    const blank = values.findIndex(Number.isNaN);
    if (blank >= 0) throw log.error(`the policy's column ${quoted(name)} is missing. Fill it in on every row.`, blank);
  }
  const [first] = columns;
  const isAction = (value: number): boolean => findAction(String(value), log.labels.actions) !== undefined;
  const fraction = first.levels ? undefined : first.values.find((value) => value > 0 && value < 1);
  if (policy.mayBeActions && (fraction === undefined || isAction(fraction))) {
    return { ...keyed(log, columns, chosenAction(log, first)), notes: [] };
  }
  const actions = policy.columns.map((column) => actionOf(column, policy, log.labels.actions));
  const notes = policy.columns.flatMap(({ action, column }, at) =>
    action
      ? []
      : `${quoted(column)} is read as the probability of the action ${quoted(log.labels.actions[actions[at]] ?? '*')}.`,
  );
  return { ...keyed(log, columns, drawnAction(log, policy, columns, actions)), notes };
}

/** Rows with equal values share a key. If each state has only one, the policy needs no keys, and tables can follow it. */
function keyed({ episodes }: AssembledLog, columns: readonly Measured[], choicesOf: ChoicesOfRow): Policy {
  const { state, stateCount } = episodes;
  const keys = new Numbering(2 * columns.length);
  const values = new Float64Array(keys.key.buffer);
  const firstRows: number[] = [];
  const keyOfRow = new Int32Array(state.length);
  for (let row = 0; row < state.length; row++) {
    for (let at = 0; at < columns.length; at++) values[at] = columns[at].values[row] + 0;
    if ((keyOfRow[row] = keys.numberOfKey()) === firstRows.length) firstRows.push(row);
  }
  const choices = (key: number): Choice[] => (Number.isNaN(key) ? [] : choicesOf(firstRows[key]));
  const keyOfState = valuesByState(keyOfRow, state, stateCount);
  if (keyOfState) return { rules: [decisionRule(stateCount, (of) => choices(keyOfState[of]))] };
  return { rules: [decisionRule(keys.count, choices)], keyOfRow };
}

function chosenAction({ labels, error }: AssembledLog, { name, values, levels }: Measured): ChoicesOfRow {
  return (row) => {
    const text = levels?.[values[row]] ?? String(values[row]);
    const action = findAction(text, labels.actions);
    if (action !== undefined) return [[action, 1]];
    throw error(`the policy's column ${quoted(name)}: ${unknownAction(text, labels.actions)}`, row);
  };
}

/** If just one action has no column, it takes what the others leave. */
function drawnAction(log: AssembledLog, { source }: Columns, columns: Measured[], actions: number[]): ChoicesOfRow {
  if (new Set(actions).size < actions.length) throw ruleError(source, 'two of its columns are for the same action.');
  const others = [...log.labels.actions.keys()].filter((action) => !actions.includes(action));
  const slack = Math.min(MOST_ROUNDING, ROUNDING * columns.length) + 1e-9;
  return (row) => {
    const choices = columns.map(({ name, values, levels }, at): Choice => {
      const text = levels?.[values[row]];
      const probability = text === undefined ? values[row] : Number(text.replace('%', 'e-2'));
      if (probability >= 0 && probability <= 1) return [actions[at], probability];
      throw log.error(
        `the policy's column ${quoted(name)} has ${quoted(text ?? String(probability))}, which is not a probability from 0 to 1.`,
        row,
      );
    });
    const sum = choices.reduce((total, [, probability]) => total + probability, 0);
    if (sum < 1 - 1e-12 && others.length === 1) return [...choices, [others[0], 1 - sum]];
    if (Math.abs(sum - 1) <= slack) return choices.map(([action, probability]) => [action, probability / sum]);
    const remedy =
      sum < 1 && others.length > 0 ? 'Give a column for every action, or for all but one.' : 'Correct them.';
    throw log.error(`the policy's probabilities sum to ${Number(sum.toPrecision(6))}, not 1. ${remedy}`, row);
  };
}

/** The action that is stated, the one that ends the column's name or, between a yes and a no, the yes. */
function actionOf({ action, column }: Columns['columns'][number], policy: Columns, actions: readonly string[]): number {
  if (action !== undefined) {
    const stated = findAction(action, actions);
    if (stated === undefined) throw ruleError(policy.source, unknownAction(action, actions));
    return stated;
  }
  const name = folded(column);
  const ending = /^(?:p|pr|pi|prob|proba|probability)(?:[_. -]|(?=\d))(.+)$/.exec(name)?.[1];
  const named = findAction(ending ?? name, actions);
  if (named !== undefined) return named;
  const truths = actions.map((label) => flagOfText(label));
  const isYesOrNo = actions.length === 2 && truths.includes(true) && truths.includes(false);
  if (isYesOrNo && policy.columns.length === 1 && CHANCE_OF_YES.test(name)) return truths.indexOf(true);
  throw ruleError(
    policy.source,
    `it is not clear which action ${quoted(column)} is the probability of. Write 'probabilities ACTION=${column}', with one of ${listed(actions)}.`,
  );
}
