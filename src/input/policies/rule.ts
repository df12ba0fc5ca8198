import { AS_LOGGED } from '../../model/policy.js';
import type { Measured } from '../columns/measure.js';
import { compile } from '../expression/compile.js';
import { columnsIn, ExpressionError } from '../expression/syntax.js';
import type { LogOptions } from '../options.js';
import { asTruth, type Operand, RowError } from '../values/value.js';
import { listed, quoted } from '../wording.js';
import {
  actionColumn,
  columnReaders,
  conditionNotation,
  counterName,
  named,
  quotesBin,
  stepChanges,
  withQuantiles,
} from './conditions.js';
import { forEachRow, NO_CASE, type PolicyFunction, type PolicyTarget, tabulatePolicy } from './function.js';
import { findAction, unknownAction } from './matching.js';
import { shiftedActions, shiftNote } from './shift.js';
import { type Rule, ruleError } from './source.js';

/** A rule's cases are the actions that it takes, counted from "as logged". It reads only the state if it can, so that tables can follow it. */
export function ruleFunction(rule: Rule, data: PolicyTarget, options: LogOptions): PolicyFunction {
  try {
    return resolved(rule, data, options);
  } catch (error) {
    throw error instanceof ExpressionError ? ruleError(rule.source, error.message) : error;
  }
}

function resolved({ source, clauses }: Rule, data: PolicyTarget, options: LogOptions): PolicyFunction {
  const { labels } = data;
  const recorded = data.episodes?.covariates ?? [];
  const notation = conditionNotation(options);
  const notes = new Set<string>();
  // A clause has one action, or one for each that would have been taken.
  const taken = clauses.map(({ action: text }): number | number[] => {
    const action = findAction(text, labels.actions) ?? shiftedActions(text, labels);
    if (action === undefined) throw new ExpressionError(unknownAction(text, labels.actions));
    if (Array.isArray(action)) notes.add(shiftNote(text, action));
    return action;
  });
  const everything = { column: columnReaders(data, recorded), notation };
  const trees = clauses.flatMap(({ condition }) =>
    condition ? withQuantiles(condition.tree, data, everything, notes) : [],
  );
  const readsAction =
    taken.some(Array.isArray) || trees.flatMap(columnsIn).some((name) => actionColumn(name, labels, recorded));

  /** The rule as it is when it reads these columns from each row, and its first condition that decides nothing. */
  const tried = (exact: readonly Measured[]): { policy: PolicyFunction; idle: number } => {
    const conditions = trees.map((tree) => compile(tree, { column: columnReaders(data, exact), notation }));
    const readsRow = exact.length > 0;
    const hasDecided = conditions.map(() => false);
    const policy: PolicyFunction = {
      readsRow,
      readsAction,
      stepChanges: readsRow ? [] : trees.flatMap((tree) => stepChanges(tree, counterName(labels))),
      notes: [...notes],
      choicesIn: (found) => [[found + AS_LOGGED, 1]],
      caseOf(situation) {
        let clause = 0;
        try {
          while (clause < conditions.length && !holds(conditions[clause](situation))) clause++;
        } catch (error) {
          if (!(error instanceof RowError)) throw error;
          const cause = error.message.replace(/ Correct it or.*/, ' Test for that label first, with ==.');
          if (readsRow) throw new RowError(`in the policy rule, ${cause}`);
          // A state that is never acted in needs no entry.
          if (labels.lastActed[situation.state] < 0) return NO_CASE;
          throw new ExpressionError(`in the state ${quoted(labels.states[situation.state])}, ${cause}`);
        }
        if (clause < conditions.length) hasDecided[clause] = true;
        const action = taken[clause];
        return (typeof action === 'number' ? action : action[situation.loggedAction]) - AS_LOGGED;
      },
    };
    if (!readsRow) tabulatePolicy(policy, data);
    else forEachRow(data, (situation) => hasDecided.includes(false) && policy.caseOf(situation));
    return { policy, idle: hasDecided.indexOf(false) };
  };

  const mentioned = trees.flatMap(columnsIn).flatMap((name) => named(recorded, name) ?? []);
  const beyondState = mentioned.filter(({ name }) => !named(labels.stateColumns, name));
  const splittable = recorded.filter(({ name }) => {
    const column = named(labels.stateColumns, name);
    return column?.bins && !quotesBin(source, column);
  });
  let trial: ReturnType<typeof tried> | undefined;
  try {
    if (beyondState.length === 0) trial = tried([]);
  } catch (error) {
    // It may only have split a bin, whose exact values regression can use.
    if (options.fit === 'tables' || splittable.length === 0) throw error;
  }
  const { policy, idle } = trial ?? tried([...beyondState, ...splittable]);
  const states = labels.states.filter((label) => source.includes(`"${label}"`) || source.includes(`'${label}'`));
  const actions = taken.flatMap((action) => (typeof action === 'number' && labels.actions[action]) || []);
  if (idle < 0) return { ...policy, named: { states, actions } };
  const against = policy.readsRow || readsAction ? 'the values in its columns' : `the states: ${listed(labels.states)}`;
  throw new ExpressionError(
    `the condition ${quoted(clauses[idle].condition!.text)} decides no state of the log. Check it against ${against}.`,
  );
}

function holds(answer: Operand): boolean {
  if (answer !== null) return asTruth(answer);
  throw new RowError('a blank leaves a condition open. Say what to do then, as in ACTION if x == null else ...');
}
