// What the conditions of a rule may read: the state, covariates, the step, the row's own action, and quantiles of those.
import { quantile } from 'd3-array';

import type { Measured } from '../columns/measure.js';
import type { Component, LogLabels } from '../episodes/labels.js';
import { compile, type Evaluate, type Scope } from '../expression/compile.js';
import { asNumber } from '../expression/operands.js';
import { columnsIn, type Expression, ExpressionError, partsOf } from '../expression/syntax.js';
import { INPUT_LIMITS } from '../limits.js';
import type { LogOptions } from '../options.js';
import { dateText } from '../values/dates.js';
import { Notation } from '../values/notation.js';
import { folded, labelValue } from '../values/text.js';
import { type Operand, RowError, within } from '../values/value.js';
import { didYouMean, grouped, listed, quoted } from '../wording.js';
import { forEachRow, type PolicyTarget, type Situation } from './function.js';
import { timeColumnName } from './matching.js';

export function named<T extends { name: string }>(columns: readonly T[], wanted: string): T | undefined {
  return columns.find(({ name }) => folded(name) === folded(wanted));
}

/** A condition sees values that have been read already, so the file's decimal mark and missing values do not apply. */
export function conditionNotation(options: LogOptions): Notation {
  return new Notation({ ...options, decimal: undefined, missingValues: [] });
}

/** A condition that quotes a bin's label means the bin, and not the exact values behind it. */
export function quotesBin(condition: string, column?: Component): boolean {
  return column?.bins?.some(({ label }) => condition.replaceAll("'", '"').includes(`"${label}"`)) ?? false;
}

/** Takes the `exact` columns from each row, and any others from its state. */
export function columnReaders(
  { labels, episodes }: PolicyTarget,
  exact: readonly Measured[],
): Scope<Situation>['column'] {
  const recorded: readonly Measured[] = episodes?.covariates ?? [];
  return (name) => {
    const covariate = named(exact, name);
    if (covariate) return rowReader(covariate, recorded.indexOf(covariate));
    const action = actionColumn(name, labels, recorded);
    if (!action) return stateReader(name, labels, recorded);
    const values = valuesOf(action);
    return ({ loggedAction }) => values[loggedAction];
  };
}

/** The action's column of this name, which stands for the action that would have been taken. */
export function actionColumn(name: string, labels: LogLabels, recorded: readonly Measured[]): Component | undefined {
  return named([...labels.stateColumns, ...recorded], name) ? undefined : named(labels.actionColumns, name);
}

/** A column's value in each state or action. */
function valuesOf({ levels, levelOf, bins }: Component): Operand[] {
  const values = levels.map((label, level): Operand => bins?.[level] ?? labelValue(label));
  return Array.from(levelOf, (level) => values[level]);
}

/** The tree with each `quantile(x, p)` replaced by its value over the log's rows, which `notes` is told. */
export function withQuantiles(
  node: Expression,
  log: PolicyTarget,
  scope: Scope<Situation>,
  notes: Set<string>,
): Expression {
  const of = (part: Expression): Expression => withQuantiles(part, log, scope, notes);
  if (node.type === 'recode') {
    const cases = node.cases.map(([key, result]): [Expression, Expression] => [of(key), of(result)]);
    return { ...node, subject: of(node.subject), cases, fallback: node.fallback && of(node.fallback) };
  }
  if (node.type !== 'call') return node;
  const parts = node.parts.map(of);
  if (node.name !== 'quantile') return { ...node, parts };

  if (!log.episodes)
    throw new ExpressionError('quantile needs the rows of a log. With --table, compare with a number.');
  const [subject, share] = parts;
  const p = parts.length === 2 && columnsIn(share).length === 0 ? compile(share, scope)(undefined!) : undefined;
  if (typeof p !== 'number' || p < 0 || p > 1 || columnsIn(subject).length === 0) {
    throw new ExpressionError(
      'quantile takes a column, not in quotes, and a number from 0 to 1, as in quantile(score, 0.8).',
    );
  }
  const values = numbersOf(subject, log, scope);
  const value = quantile(values, p);
  const name = subject.type === 'column' ? quoted(subject.name) : `an expression of ${listed(columnsIn(subject))}`;
  if (value === undefined) throw new ExpressionError(`${name} has no values to take a quantile of.`);
  // Ties can make this far from 1 − p.
  const above = values.reduce((count, own) => count + Number(own > value), 0) / values.length;
  notes.add(
    `The ${+p.toPrecision(6)} quantile of ${name} is ${+value.toPrecision(6)}, with ${+(100 * above).toFixed(1)}% of the rows above it.`,
  );
  return { type: 'constant', value };
}

/** An expression's value on each row where it has one. */
function numbersOf(node: Expression, log: PolicyTarget, scope: Scope<Situation>): Float64Array {
  const valueOf = compile(node, scope);
  const values = new Float64Array(log.episodes!.state.length);
  let count = 0;
  forEachRow(log, (situation) => {
    try {
      const value = valueOf(situation);
      if (value !== null) values[count++] = asNumber(value, scope.notation);
    } catch (error) {
      const plain = error instanceof RowError ? new RowError(error.message.replace(/ Correct it or.*/, '')) : error;
      throw within('a quantile in the policy rule needs numbers (for a date, use timestamp(x))', plain);
    }
  });
  return values.subarray(0, count);
}

export function counterName(labels: LogLabels): string {
  return labels.ownSteps === 'clashing' ? 'decision' : timeColumnName(labels);
}

function rowReader({ levels, isDate }: Measured, index: number): Evaluate<Situation> {
  const labels = levels?.map(labelValue);
  return ({ covariates, row }) => {
    const value = covariates[index][row];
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
    const values = valuesOf(column);
    return ({ state }) => values[state];
  }
  if (wanted === 'step') {
    throw new ExpressionError(
      `"step" is ambiguous, since the log's column of that name does not count decisions from 0. Use "decision", which does: decision == 0 is an episode's first.`,
    );
  }
  const own = [...stateColumns, ...recorded, ...labels.actionColumns].map((candidate) => candidate.name);
  const names = [...new Set([...(alone ? ['state'] : []), ...own, counterName(labels)])];
  throw new ExpressionError(
    `${quoted(name)} is not part of the state, nor a column of the log.${didYouMean(name, names)} A rule can use ${listed(names)}, or a log's other columns. Put a label in quotes, as in ${quoted(stateColumns[0].levels[0])}.`,
  );
}

/** The steps at which a condition may change. Allowing only comparisons with a number ensures that there is a last. */
export function stepChanges(node: Expression, stepName: string): number[] {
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
