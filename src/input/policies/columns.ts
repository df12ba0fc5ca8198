// A model's policy, from columns of the log that hold its action or its probabilities on each row.
import { Numbering } from '../../model/numbering.js';
import type { Choice, OneOff } from '../../model/policy.js';
import type { Measured } from '../columns/measure.js';
import type { AssembledLog } from '../episodes/assemble.js';
import { valuesByState } from '../episodes/covariates.js';
import { isBareName } from '../expression/syntax.js';
import { folded } from '../values/text.js';
import { RowError } from '../values/value.js';
import { listed, printable, quoted } from '../wording.js';
import { named } from './conditions.js';
import { MOST_ROUNDING } from './entries.js';
import { NO_CASE, type PolicyFunction, type Situation } from './function.js';
import { findAction, logicalLevel, type PolicyData, unknownAction } from './matching.js';
import { type Columns, ruleError } from './source.js';

/** Allows for probabilities that were saved with two decimals. */
const ROUNDING = 0.005;
/** A name that says who acts, or that it is acting. A `score` or a `p` may be a risk, and `p_wait` is of a no. */
const PROBABILITY_OF_ACTING =
  /^(p|pr|prob|proba|probability)?[_. -]?(pi|(pi[_. -]?)?(treat(ed|ment)?|trt|new|target|policy))[_. -]?(p|prob|proba|probability)?$/;

/** From the value of each column on a row. */
type ChoicesOf = (values: Float64Array) => Choice[];

export function columnsFunction(policy: Columns, log: PolicyData): PolicyFunction {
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
    // Someone who adds a number, even 0, has thought about the codes, as has one who works from the logged action.
    const chosen = byValues(log, columns, chosenAction(log, first));
    const isMeant = /[-+]\s*[01]$/.test(first.name) || chosen.readsAction;
    return { ...chosen, oneOff: isMeant ? undefined : oneOffOf(first, log.labels.actions) };
  }
  const actions = policy.columns.map((column) => actionOf(column, policy, log.labels.actions));
  const notes = policy.columns.flatMap(({ action, column }, at) =>
    action
      ? []
      : `${quoted(column)} is read as the probability of the action ${quoted(log.labels.actions[actions[at]] ?? '*')}.`,
  );
  const drawn = byValues(log, columns, drawnAction(log, policy, columns, actions));
  return { ...drawn, notes: [...notes, ...drawn.notes!] };
}

/** Rows with equal values are one case. If each state has only one, tables can follow the policy. */
function byValues(log: AssembledLog, columns: readonly Measured[], choicesOf: ChoicesOf): PolicyFunction {
  const { state: stateOfRow, stateCount, action: actionOfRow, actionCount, covariates = [] } = log.episodes;
  const ofState = columns.map(({ values }) => valuesByState(values, stateOfRow, stateCount));
  const ofAction = columns.map(({ name, values }, at) =>
    ofState[at] || named(covariates, name) ? undefined : valuesByState(values, actionOfRow, actionCount),
  );
  const readers = columns.map(({ name }, at): ((situation: Situation) => number) => {
    const [byState, byAction, index] = [ofState[at], ofAction[at], covariates.indexOf(named(covariates, name)!)];
    if (byAction) return ({ loggedAction }) => byAction[loggedAction];
    return byState ? ({ state }) => byState[state] : (situation) => situation.covariates[index][situation.row];
  });
  const readsRow = columns.some((_, at) => !ofState[at] && !ofAction[at]);
  const ofActions = columns.filter((_, at) => ofAction[at]);
  const numbering = new Numbering(2 * columns.length);
  const values = new Float64Array(numbering.key.buffer);
  // Flat, since a model may give each of millions of rows probabilities of its own.
  const [starts, actions, probabilities] = [[0], [], []] as number[][];
  return {
    readsRow,
    readsAction: ofActions.length > 0,
    notes: ofActions.map(
      ({ name }) =>
        `${quoted(name)} has one value for each logged action, so it is read as a function of the action that would have been taken. If it was known before the decision, list it in --covariates.`,
    ),
    caseOf(situation) {
      for (let at = 0; at < readers.length; at++) values[at] = readers[at](situation) + 0;
      if (Number.isNaN(values[0])) return NO_CASE;
      const found = numbering.numberOfKey();
      if (found + 1 < starts.length) return found;
      try {
        for (const [action, probability] of choicesOf(values)) {
          actions.push(action);
          probabilities.push(probability);
        }
      } catch (error) {
        throw error instanceof RowError && !readsRow
          ? log.error(
              error.message,
              ofActions.length > 0 ? actionOfRow.indexOf(situation.loggedAction) : stateOfRow.indexOf(situation.state),
            )
          : error;
      }
      starts.push(actions.length);
      return found;
    },
    choicesIn: (found) =>
      actions.slice(starts[found], starts[found + 1]).map((action, at) => [action, probabilities[starts[found] + at]]),
  };
}

function chosenAction({ labels }: AssembledLog, column: Measured): ChoicesOf {
  return ([value]) => {
    const text = column.levels?.[value] ?? String(value);
    const action = findAction(text, labels.actions);
    if (action !== undefined) return [[action, 1]];
    const oneOff = oneOffOf(column, labels.actions);
    const hint = oneOff ? ` It may be one off. ${oneOffRemedy(oneOff)}` : '';
    throw new RowError(`the policy's column ${quoted(column.name)}: ${unknownAction(text, labels.actions)}${hint}`);
  };
}

/** Models count classes from 0 in Python and from 1 in R, so a column may fit the actions as well when moved by one. */
function oneOffOf({ name, values, levels }: Measured, actions: readonly string[]): OneOff | undefined {
  const codes = actions.map(Number).sort((a, b) => a - b);
  const [first] = codes;
  const isCount = codes.length > 1 && (first === 0 || first === 1) && codes.every((code, at) => code === first + at);
  if (levels || !isCount || !values.every((value) => codes[value - (1 - first)] !== undefined)) return undefined;
  return { first, unused: first === 0 ? 0 : codes.length, column: operand(name) };
}

export function oneOffRemedy({ first, column }: OneOff): string {
  return `If it counts from ${1 - first}, write 'column ${printable(column)} ${first === 0 ? '-' : '+'} 1'.`;
}

/** A column's name as an expression must spell it. */
function operand(name: string): string {
  return isBareName(name) ? name : `d[${JSON.stringify(name)}]`;
}

/** If just one action has no column, it takes what the others leave. */
function drawnAction(log: AssembledLog, { source }: Columns, columns: Measured[], actions: number[]): ChoicesOf {
  if (new Set(actions).size < actions.length) throw ruleError(source, 'two of its columns are for the same action.');
  const others = [...log.labels.actions.keys()].filter((action) => !actions.includes(action));
  const slack = Math.min(MOST_ROUNDING, ROUNDING * columns.length) + 1e-9;
  return (values) => {
    const choices = columns.map(({ name, levels }, at): Choice => {
      const text = levels?.[values[at]];
      const probability = text === undefined ? values[at] : Number(text.replace('%', 'e-2'));
      if (probability >= 0 && probability <= 1) return [actions[at], probability];
      throw new RowError(
        `the policy's column ${quoted(name)} has ${quoted(text ?? String(probability))}, which is not a probability from 0 to 1.`,
      );
    });
    const sum = choices.reduce((total, [, probability]) => total + probability, 0);
    if (sum < 1 - 1e-12 && others.length === 1) return [...choices, [others[0], 1 - sum]];
    if (Math.abs(sum - 1) <= slack) return choices.map(([action, probability]) => [action, probability / sum]);
    const remedy =
      sum < 1 && others.length > 0 ? 'Give a column for every action, or for all but one.' : 'Correct them.';
    throw new RowError(`the policy's probabilities sum to ${Number(sum.toPrecision(6))}, not 1. ${remedy}`);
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
  const spelled = findAction(ending ?? name, actions);
  if (spelled !== undefined) return spelled;
  const yes = logicalLevel('true', actions);
  if (yes !== undefined && policy.columns.length === 1 && PROBABILITY_OF_ACTING.test(name)) return yes;
  throw ruleError(
    policy.source,
    `it is not clear which action ${quoted(column)} is the probability of, if any. If it is one, write 'probabilities ACTION=${column}', with one of ${listed(actions)}. If it is a score or a risk, give a threshold, as in 'ACTION if ${operand(column)} > quantile(${operand(column)}, 0.8) else ACTION' for the top fifth.`,
  );
}
