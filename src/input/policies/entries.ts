import { sum } from 'd3-array';

import { AS_LOGGED, type Choice } from '../../model/policy.js';
import type { LogLabels } from '../episodes/labels.js';
import type { Header, InputRow } from '../formats/header.js';
import type { Collector } from '../formats/sink.js';
import { INPUT_LIMITS } from '../limits.js';
import type { Notation } from '../values/notation.js';
import { folded, trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import { grouped, listed, nearest, quoted } from '../wording.js';
import { ANY, LabelColumns, type Mention, timeColumnName, unknownAction } from './matching.js';

/** The rows of a policy file that share a state and a step. */
export interface PolicyEntry {
  readonly line: number;
  readonly state: Mention;
  /** A step or `ANY`. */
  readonly step: number;
  readonly choices: Choice[];
  /** How far rounding could have moved the sum of the probabilities. */
  slack: number;
}

export interface PolicyFile {
  readonly header: Header;
  readonly states: LabelColumns;
  /** Each with probabilities that sum to 1. */
  readonly entries: readonly PolicyEntry[];
}

const LEAST_SLACK = 1e-6;
export const MOST_ROUNDING = 0.03;
/** Ignoring one of these would change the policy without any error. */
const MISNAMED = /^(p|probs?|probabilities|propensity|weight|share|t|time|time_?step)$/;

export function entryCollector(header: Header, labels: LogLabels): Collector<PolicyFile> {
  const states = new LabelColumns(header, 'state', labels.states, labels.stateColumns, true);
  const actions = new LabelColumns(header, 'action', labels.actions, labels.actionColumns);
  const stepColumn = header.findStandard(timeColumnName(labels));
  const probabilityColumn = header.findStandard('probability');
  refuseIgnored(header, [...states.columns, ...actions.columns, stepColumn, probabilityColumn], states, labels);
  const entries = new Map<string, PolicyEntry>();
  const add = (row: InputRow, line: number): void => {
    const state = states.read(row);
    const step = stepOf(trimmed(row[stepColumn] ?? ''), header.notation);
    const key = JSON.stringify([step, state.matches.length > 0 ? state.levels : state.texts.map(folded)]);
    const entry = entries.get(key) ?? { line, state, step, choices: [], slack: 0 };
    entries.set(key, entry);
    const { probability, slack } = probabilityOf(trimmed(row[probabilityColumn] ?? ''));
    entry.slack += slack;
    if (probability === 0) return;
    const action = actionOf(actions.read(row), labels);
    const repeated = entry.choices.some(([earlier]) => earlier === action);
    if (probabilityColumn < 0 && repeated) return;
    if (repeated || (probabilityColumn < 0 && entry.choices.length > 0)) {
      const remedy = repeated ? 'Give each action once.' : 'Keep one row, or add a column "probability".';
      throw new RowError(`this state is already listed on ${header.place(entry.line)}. ${remedy}`);
    }
    entry.choices.push([action, probability]);
  };
  return {
    add,
    finish: () => ({ header, states, entries: Array.from(entries.values(), (entry) => scaled(entry, header)) }),
  };
}

function refuseIgnored(header: Header, inUse: number[], states: LabelColumns, { stateColumns }: LogLabels): void {
  const own = stateColumns.map(({ name }) => name);
  // Where some of the state's columns are absent, any unknown column may be one of them misspelt.
  const matters = (name: string): boolean =>
    states.isPartial ||
    MISNAMED.test(name) ||
    (own.length > 1 && own.map(folded).includes(name)) ||
    nearest(name, ['step', 'probability']) !== undefined;
  const ignored = header.names.find((name, column) => name !== '' && !inUse.includes(column) && matters(folded(name)));
  if (ignored === undefined) return;
  throw header.error(
    `the column ${quoted(ignored)} would be ignored. A policy has "state" or the state's own columns (${listed(own)}), "action", and optionally "probability" and "step". Rename or remove it.`,
  );
}

function scaled(entry: PolicyEntry, header: Header): PolicyEntry {
  const total = sum(entry.choices, ([, probability]) => probability);
  const miss = Math.abs(total - 1);
  if (miss <= 1e-12) return entry;
  if (miss <= Math.max(LEAST_SLACK, Math.min(MOST_ROUNDING, entry.slack) - 1e-9)) {
    return { ...entry, choices: entry.choices.map(([action, probability]) => [action, probability / total]) };
  }
  const remedy =
    Math.abs(total - 100) < 2 ? 'Write 25% or 0.25, not 25.' : 'Correct them, or give the rest to the action *.';
  throw header.error(
    `the probabilities for the state ${quoted(entry.state.texts.join(', '))} sum to ${Number(total.toPrecision(6))}, not 1. ${remedy}`,
    entry.line,
  );
}

function actionOf({ texts, levels, matches }: Mention, { actions }: LogLabels): number {
  if (levels.every((level) => level === ANY)) return AS_LOGGED;
  if (matches.length > 0 && !levels.includes(ANY)) return matches[0];
  if (folded(texts.join()) === 'as logged') return AS_LOGGED;
  throw new RowError(unknownAction(texts.join(', '), actions));
}

function stepOf(text: string, notation: Notation): number {
  if (text === '' || text === '*') return ANY;
  const step = notation.numberOrUndefined(text) ?? NaN;
  if (Number.isInteger(step) && step >= 0 && step <= INPUT_LIMITS.policyStep) return step;
  throw new RowError(
    `the step ${quoted(text)} is not a whole number from 0 to ${grouped(INPUT_LIMITS.policyStep)}. Count an episode's decisions from 0, and write * for any other step.`,
  );
}

function probabilityOf(text: string): { probability: number; slack: number } {
  if (text === '') return { probability: 1, slack: 0 };
  const percent = text.endsWith('%');
  // No probability has thousands, so a comma can only be the decimal mark.
  const digits = (percent ? text.slice(0, -1) : text).normalize('NFKC').trim().replace(',', '.');
  const value = /^[\d.]+(e[+-]?\d+)?$/i.test(digits) ? Number(digits) : NaN;
  if (!Number.isFinite(value)) {
    throw new RowError(`column "probability": ${quoted(text)} is not a probability. Write it as 0.25 or 25%.`);
  }
  const decimals = (/\.(\d*)/.exec(digits)?.[1].length ?? 0) + (percent ? 2 : 0);
  const exact = value === 0 || (!percent && value === 1);
  return { probability: percent ? value / 100 : value, slack: exact ? 0 : 0.5 * 10 ** -Math.max(2, decimals) };
}
