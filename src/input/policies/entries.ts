import { AS_LOGGED, type Choice } from '../../model/policy.js';
import type { LogLabels } from '../episodes/labels.js';
import type { Row } from '../formats/batch.js';
import type { Header } from '../formats/header.js';
import { LIMITS } from '../limits.js';
import { folded, trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import { grouped, listed, nearest, quoted } from '../wording.js';
import { ANY, LabelColumns, unknownAction, UNSEEN } from './matching.js';

/** The rows of a policy file that share a state and a step. */
export interface Entry {
  readonly line: number;
  readonly cells: Row;
  /** A level, `ANY` or `UNSEEN` for each of the state's columns. */
  readonly levels: readonly number[];
  /** A step or `ANY`. */
  readonly step: number;
  choices: Choice[];
  /** How far rounding could have moved the sum of the probabilities. */
  slack: number;
}

const LEAST_SLACK = 1e-6;
const MOST_SLACK = 0.03;
/** Ignoring one of these would change the policy without any error. */
const MISNAMED = /^(p|probs?|probabilities|propensity|weight|share|t|time|time_?step)$/;

/** The column that counts decisions. The state may have taken the usual name for a column of its own. */
export function timeColumnName({ stateColumns }: LogLabels): string {
  return stateColumns.some(({ name }) => folded(name) === 'step') ? 'decision' : 'step';
}

export class Entries {
  readonly states: LabelColumns;
  private readonly actions: LabelColumns;
  private readonly stepColumn: number;
  private readonly probabilityColumn: number;
  private readonly byKey = new Map<string, Entry>();

  constructor(
    readonly header: Header,
    private readonly labels: LogLabels,
  ) {
    this.states = LabelColumns.find(header, 'state', labels.states, labels.stateColumns, true);
    this.actions = LabelColumns.find(header, 'action', labels.actions, labels.actionColumns);
    this.stepColumn = header.findStandard(timeColumnName(labels));
    this.probabilityColumn = header.findStandard('probability');
    const own = labels.stateColumns.length > 1 ? labels.stateColumns.map(({ name }) => folded(name)) : [];
    const inUse = [...this.states.columns, ...this.actions.columns, this.stepColumn, this.probabilityColumn];
    // Where some of the state's columns are absent, any unknown column may be one of them misspelt.
    const partial = labels.stateColumns.includes(this.states.components[0]) && this.states.columns.length < own.length;
    const matters = (name: string): boolean =>
      partial || MISNAMED.test(name) || own.includes(name) || nearest(name, ['step', 'probability']) !== undefined;
    const ignored = header.names.find(
      (name, column) => name !== '' && !inUse.includes(column) && matters(folded(name)),
    );
    if (ignored !== undefined) {
      throw header.error(
        `the column ${quoted(ignored)} would be ignored. A policy has "state" or the state's own columns (${listed(labels.stateColumns.map(({ name }) => name))}), "action", and optionally "probability" and "step". Rename or remove it.`,
      );
    }
  }

  add(cells: Row, line: number): void {
    const levels = this.states.levels(cells);
    const step = this.step(cells);
    const key = JSON.stringify([step, levels.includes(UNSEEN) ? this.states.texts(cells).map(folded) : levels]);
    let entry = this.byKey.get(key);
    if (!entry) this.byKey.set(key, (entry = { line, cells, levels, step, choices: [], slack: 0 }));
    const { probability, slack } = this.probability(cells);
    entry.slack += slack;
    if (probability === 0) return;
    const action = this.action(cells);
    const repeated = entry.choices.some(([earlier]) => earlier === action);
    if (this.probabilityColumn < 0 && repeated) return;
    if (repeated || (this.probabilityColumn < 0 && entry.choices.length > 0)) {
      const remedy = repeated ? 'Give each action once.' : 'Keep one row, or add a column "probability".';
      throw new RowError(`this state is already listed on ${this.header.place(entry.line)}. ${remedy}`);
    }
    entry.choices.push([action, probability]);
  }

  /** The entries, each with probabilities that sum to 1. */
  finish(): Entry[] {
    for (const entry of this.byKey.values()) {
      const sum = entry.choices.reduce((total, [, probability]) => total + probability, 0);
      const miss = Math.abs(sum - 1);
      if (miss > Math.max(LEAST_SLACK, Math.min(MOST_SLACK, entry.slack) - 1e-9)) {
        const remedy =
          Math.abs(sum - 100) < 2 ? 'Write 25% or 0.25, not 25.' : 'Correct them, or give the rest to the action *.';
        throw this.header.error(
          `the probabilities for the state ${quoted(this.states.texts(entry.cells).join(', '))} sum to ${Number(sum.toPrecision(6))}, not 1. ${remedy}`,
          entry.line,
        );
      }
      if (miss > 1e-12) entry.choices = entry.choices.map(([action, probability]) => [action, probability / sum]);
    }
    return [...this.byKey.values()];
  }

  private action(cells: Row): number {
    const levels = this.actions.levels(cells);
    if (levels.every((level) => level === ANY)) return AS_LOGGED;
    const [action] = levels.some((level) => level < 0) ? [] : this.actions.matching(levels);
    if (action !== undefined) return action;
    const text = this.actions.texts(cells).join(', ');
    if (folded(text) === 'as logged') return AS_LOGGED;
    throw new RowError(unknownAction(text, this.labels.actions));
  }

  private step(cells: Row): number {
    const text = this.stepColumn < 0 ? '' : trimmed(cells[this.stepColumn]);
    if (text === '' || text === '*') return ANY;
    const step = this.header.notation.numberOrUndefined(text) ?? NaN;
    if (Number.isInteger(step) && step >= 0 && step <= LIMITS.policyStep) return step;
    throw new RowError(
      `the step ${quoted(text)} is not a whole number from 0 to ${grouped(LIMITS.policyStep)}. Count an episode's decisions from 0, and write * for any other step.`,
    );
  }

  private probability(cells: Row): { probability: number; slack: number } {
    const text = this.probabilityColumn < 0 ? '' : trimmed(cells[this.probabilityColumn]);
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
}
