import { type Choice, decisionRule, type Policy, stepwiseRules } from '../../model/policy.js';
import type { Measured } from '../columns/measure.js';
import type { AssembledLog } from '../episodes/assemble.js';
import type { LogLabels } from '../episodes/labels.js';
import { compile, type Evaluate } from '../expression/compile.js';
import { type Expression, ExpressionError, parseExpression } from '../expression/syntax.js';
import { INPUT_LIMITS } from '../limits.js';
import type { LogOptions } from '../options.js';
import { DAY } from '../values/dates.js';
import { Notation } from '../values/notation.js';
import { folded, labelValue } from '../values/text.js';
import { asTruth, type Operand, RowError } from '../values/value.js';
import { didYouMean, grouped, listed, quoted } from '../wording.js';
import { findAction, type PolicyData, timeColumnName, unknownAction } from './matching.js';
import type { Rule } from './source.js';

interface Situation {
  state: number;
  step: number;
  row: number;
}

/** The number of the clause that decides. */
type Decide = (situation: Situation) => number;

/** A rule is worked out for each state if it can be, so that tables can follow it, and otherwise for each row. */
export function policyFromRule({ source, clauses }: Rule, data: PolicyData, options: LogOptions): Policy {
  const { labels } = data;
  const recorded = 'episodes' in data ? (data.episodes.covariates ?? []) : [];
  const notation = new Notation({ ...options, decimal: undefined, missingValues: [] });
  const choices = clauses.map(({ action: text }): Choice[] => {
    const action = findAction(text, labels.actions);
    if (action === undefined) throw new ExpressionError(unknownAction(text, labels.actions));
    return [[action, 1]];
  });
  const trees = clauses.slice(0, -1).map(({ condition }) => parseExpression(condition!));
  const idle = new Set(trees.keys());
  /** Takes the `exact` columns from each row, and any others from its state. */
  const decider = (exact: readonly Measured[]): Decide => {
    const column = (name: string): Evaluate<Situation> => {
      const covariate = named(exact, name);
      return covariate ? rowReader(covariate) : stateReader(name, labels, recorded);
    };
    const conditions = trees.map((tree) => compile(tree, { column, notation }));
    return (situation) => {
      let clause = 0;
      while (clause < conditions.length && !holds(conditions[clause](situation))) clause++;
      idle.delete(clause);
      return clause;
    };
  };

  const mentioned = recorded.filter(({ name }) => trees.some((tree) => mentions(tree, name)));
  const beyondState = mentioned.filter(({ name }) => !named(labels.stateColumns, name));
  // A rule that quotes a bin's label means the bin.
  const splittable = recorded.filter(({ name }) =>
    named(labels.stateColumns, name)?.bins?.every(({ label }) => !source.replaceAll("'", '"').includes(`"${label}"`)),
  );
  let policy: Policy | undefined;
  try {
    if (beyondState.length === 0) policy = byState(decider([]), trees, choices, labels);
  } catch (error) {
    // It may only have split a bin, whose exact values regression can use.
    if (options.fit === 'tables' || splittable.length === 0) throw error;
  }
  policy ??= byRow(decider([...beyondState, ...splittable]), choices, data as AssembledLog);
  if (idle.size === 0) return policy;
  const against = policy.keyOfRow ? 'the values in its columns' : `the states: ${listed(labels.states)}`;
  throw new ExpressionError(
    `the condition ${quoted(clauses[Math.min(...idle)].condition!)} decides no state of the log. Check it against ${against}.`,
  );
}

function named<T extends { name: string }>(columns: readonly T[], wanted: string): T | undefined {
  return columns.find(({ name }) => folded(name) === folded(wanted));
}

function holds(answer: Operand): boolean {
  if (answer !== null) return asTruth(answer);
  throw new RowError('a blank leaves a condition open. Say what to do then, as in ACTION if x == null else ...');
}

function byState(decide: Decide, trees: Expression[], choices: Choice[][], labels: LogLabels): Policy {
  const choose = (state: number, step: number): Choice[] => {
    try {
      return choices[decide({ state, step, row: -1 })];
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      // A state that is never acted in needs no entry.
      if (labels.lastActed[state] < 0) return [];
      throw new ExpressionError(`in the state ${quoted(labels.states[state])}, ${causeOf(error)}`);
    }
  };
  const changes = trees.flatMap((tree) => stepChanges(tree, counterName(labels)));
  return {
    rules: stepwiseRules(changes, (step) => decisionRule(labels.states.length, (state) => choose(state, step))),
  };
}

/** A row's key is the clause that decides it. */
function byRow(decide: Decide, choices: Choice[][], log: AssembledLog): Policy {
  const keyOfRow = log.episodes.state.map((state, row) => {
    try {
      return decide({ state, step: log.episodes.step[row], row });
    } catch (error) {
      throw error instanceof RowError ? log.error(`in the policy rule, ${causeOf(error)}`, row) : error;
    }
  });
  return { rules: [decisionRule(choices.length, (clause) => choices[clause])], keyOfRow };
}

function causeOf({ message }: RowError): string {
  return message.replace(/ Correct it or.*/, ' Test for that label first, with ==.');
}

function counterName(labels: LogLabels): string {
  return labels.ownSteps === 'clashing' ? 'decision' : timeColumnName(labels);
}

function rowReader({ values, levels, isDate }: Measured): Evaluate<Situation> {
  const labels = levels?.map(labelValue);
  const dateText = (days: number): string =>
    new Date(Math.round(days * DAY)).toISOString().replace('T00:00:00.000Z', '');
  return ({ row }) => {
    const value = values[row];
    return Number.isNaN(value) ? null : labels ? labels[value] : isDate ? dateText(value) : value;
  };
}

function stateReader(name: string, labels: LogLabels, recorded: readonly Measured[]): Evaluate<Situation> {
  const { stateColumns } = labels;
  const wanted = folded(name);
  if (wanted === counterName(labels)) return ({ step }) => step;
  // For a binned column, `state >= 2` could mean the value or the bin's number, so it goes by its own name only.
  const alone = stateColumns.length === 1 && !stateColumns[0].bins ? stateColumns[0] : undefined;
  const column = named(stateColumns, name) ?? (wanted === 'state' ? alone : undefined);
  if (column) {
    const values = column.levels.map((label, level): Operand => column.bins?.[level] ?? labelValue(label));
    return ({ state }) => values[column.levelOf[state]];
  }
  if (wanted === 'step') {
    throw new ExpressionError(
      `"step" is ambiguous, since the log's column of that name does not count decisions from 0. Use "decision", which does: decision == 0 is an episode's first.`,
    );
  }
  const own = [...stateColumns, ...recorded].map((candidate) => candidate.name);
  const names = [...new Set([...(alone ? ['state'] : []), ...own, counterName(labels)])];
  throw new ExpressionError(
    `${quoted(name)} is not part of the state, nor a covariate.${didYouMean(name, names)} A rule can use ${listed(names)}. Add a column with --covariates, and put a label in quotes, as in ${quoted(stateColumns[0].levels[0])}.`,
  );
}

/** The steps at which a condition may change. Allowing only comparisons with a number ensures that there is a last. */
function stepChanges(node: Expression, stepName: string): number[] {
  const isStep = (part: Expression): boolean => part.type === 'column' && folded(part.name) === stepName;
  if (node.type === 'call' && /^[<>=]/.test(node.name) && node.parts.some(isStep)) {
    const other = node.parts.find((part) => part.type === 'constant')?.value;
    if (typeof other === 'number' && other <= INPUT_LIMITS.policyStep)
      return [Math.floor(other), Math.floor(other) + 1];
  }
  if (!isStep(node)) return partsOf(node).flatMap((part) => stepChanges(part, stepName));
  throw new ExpressionError(
    `${stepName} can only be compared with a number from 0 to ${grouped(INPUT_LIMITS.policyStep)}, as in ${stepName} < 3. For other patterns, use a policy file.`,
  );
}

function mentions(node: Expression, name: string): boolean {
  return node.type === 'column'
    ? folded(node.name) === folded(name)
    : partsOf(node).some((part) => mentions(part, name));
}

function partsOf(node: Expression): Expression[] {
  if (node.type === 'recode') return [node.subject, node.cases, node.fallback ?? []].flat(2);
  return node.type === 'call' ? node.parts : [];
}
