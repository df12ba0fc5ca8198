import { AS_LOGGED, type Choice, decisionRule, type NamedPolicy } from '../../model/policy.js';
import { Notation } from '../values/notation.js';
import { folded, labelValue } from '../values/text.js';
import { RowError } from '../values/value.js';
import { compile, type Evaluate } from '../expression/compile.js';
import { asTruth, type Operand } from '../expression/operands.js';
import { ExpressionError, type Node, parseExpression } from '../expression/syntax.js';
import type { LogLabels } from '../labels.js';
import { LIMITS } from '../limits.js';
import { didYouMean, grouped, listed, quoted } from '../wording.js';
import { timeColumnName, unknownAction } from './entries.js';
import { ANY, literal, Lookup, UNSEEN } from './lookup.js';
import { parseRule, ruleError } from './rule-syntax.js';
import { stepwiseRules } from './stepwise.js';

interface Situation {
  readonly state: number;
  readonly step: number;
}

export function policyFromRule(source: string, labels: LogLabels): NamedPolicy {
  const { name, clauses } = parseRule(source);
  try {
    const actions = clauses.map(({ action }) => findAction(action, labels));
    const trees = clauses.slice(0, -1).map(({ condition }) => parseExpression(condition!));
    const scope = { column: (wanted: string) => reader(wanted, labels), notation: new Notation({ missingValues: [] }) };
    const conditions = trees.map((tree) => compile(tree, scope));
    const applied = new Set<number>();
    const choose = (situation: Situation): Choice[] => {
      const clause = firstThatHolds(conditions, situation, labels);
      if (clause === undefined) return [];
      applied.add(clause);
      return [[actions[clause], 1]];
    };
    const changes = trees.flatMap((tree) => stepChanges(tree, counterName(labels)));
    const rules = stepwiseRules(changes, (step) =>
      decisionRule(labels.states.length, (state) => choose({ state, step })),
    );
    const idle = clauses.find((clause, at) => clause.condition !== undefined && !applied.has(at));
    if (idle) {
      throw new ExpressionError(
        `the condition ${quoted(idle.condition!)} decides no state of the log. Check it against the states: ${listed(labels.states)}.`,
      );
    }
    return { name, rules };
  } catch (error) {
    throw error instanceof ExpressionError ? ruleError(source, error.message) : error;
  }
}

/** `undefined` where the rule makes no sense in a state that needs no entry. */
function firstThatHolds(
  conditions: Evaluate<Situation>[],
  situation: Situation,
  labels: LogLabels,
): number | undefined {
  try {
    const clause = conditions.findIndex((condition) => asTruth(condition(situation) ?? false));
    return clause < 0 ? conditions.length : clause;
  } catch (error) {
    if (!(error instanceof RowError)) throw error;
    if (labels.lastActed[situation.state] < 0) return undefined;
    const cause = error.message.replace(/ Correct it or.*/, ' Test for that label first, with ==.');
    throw new ExpressionError(`in the state ${quoted(labels.states[situation.state])}, ${cause}`);
  }
}

function findAction(text: string, { actions }: LogLabels): number {
  const unquoted = /^(["'])(.*)\1$/s.exec(text)?.[2];
  if (unquoted === undefined && /^as\s+logged$/i.test(text)) return AS_LOGGED;
  const action = new Lookup(actions).find(unquoted === undefined ? text : literal(unquoted));
  if (action === UNSEEN) throw new ExpressionError(unknownAction(unquoted ?? text, actions));
  return action === ANY ? AS_LOGGED : action;
}

function counterName(labels: LogLabels): string {
  return labels.ownSteps === 'clashing' ? 'decision' : timeColumnName(labels);
}

function reader(name: string, labels: LogLabels): Evaluate<Situation> {
  const { stateColumns } = labels;
  const wanted = folded(name);
  if (wanted === counterName(labels)) return ({ step }) => step;
  // For a binned column, `state >= 2` could mean the value or the bin's number, so it goes by its own name only.
  const alone = stateColumns.length === 1 && !stateColumns[0].bins ? stateColumns[0] : undefined;
  const column =
    stateColumns.find((candidate) => folded(candidate.name) === wanted) ?? (wanted === 'state' ? alone : undefined);
  if (column) {
    const values = column.levels.map((label, level): Operand => column.bins?.[level] ?? labelValue(label));
    return ({ state }) => values[column.levelOf[state]];
  }
  if (wanted === 'step') {
    throw new ExpressionError(
      `"step" is ambiguous, since the log's column of that name does not count decisions from 0. Use "decision", which does: decision == 0 is an episode's first.`,
    );
  }
  const names = [...stateColumns.map((candidate) => candidate.name), counterName(labels)];
  if (alone && !names.includes('state')) names.unshift('state');
  throw new ExpressionError(
    `${quoted(name)} is not part of the state.${didYouMean(name, names)} A rule can use ${listed(names)}. Put a label in quotes, as in ${quoted(stateColumns[0].levels[0])}.`,
  );
}

/** The steps at which a condition may change. Allowing only comparisons with a number ensures that there is a last. */
function stepChanges(node: unknown, stepName: string): number[] {
  if (typeof node !== 'object' || node === null) return [];
  const isStep = (part: Node): boolean =>
    (part.type === 'Column' || part.type === 'Parameter') && folded(String(part.name)) === stepName;
  const tree = node as Node;
  if (tree.type === 'BinaryExpression' && /^[<>=!]/.test(tree.operator)) {
    const other = isStep(tree.left) ? tree.right : isStep(tree.right) ? tree.left : undefined;
    if (other?.type === 'Literal' && typeof other.value === 'number' && other.value <= LIMITS.policyStep) {
      return [Math.floor(other.value), Math.floor(other.value) + 1];
    }
  }
  if (!isStep(tree)) return Object.values(node).flatMap((child) => stepChanges(child, stepName));
  throw new ExpressionError(
    `${stepName} can only be compared with a number from 0 to ${grouped(LIMITS.policyStep)}, as in ${stepName} < 3. For other patterns, use a policy file.`,
  );
}
