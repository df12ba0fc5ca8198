import { median } from 'd3-array';

import { type Header, looseName, type InputRow } from '../formats/header.js';
import { flagOf, type OptionName } from '../options.js';
import { grouped, quoted } from '../wording.js';
import type { Decisions } from './decisions.js';
import { type Field, reference } from './field.js';
import { FILTERED } from './marks.js';

export const WEIGHT = /^(sampl(e|ing)|survey|svy|case|person|design|final|p)?(weights?|wts?|wgts?)$/;
export const PROPENSITY =
  /^(action|logging|logged|behaviou?r)?(ps|pscores?|propensit(y|ies)(scores?)?)$|^(action|logging|logged|behaviou?r)prob(s|ability)?$/;
export const LOG_PROPENSITY =
  /^(action|logging|logged|behaviou?r|old)?(log|ln)(action)?(p|pi|ps|pscores?|probs?|probabilit(y|ies)|propensit(y|ies))(action|a|old)?$/;
/** As R's mice, SAS, SPSS and Stata name it. A bare `imp` may be impressions. */
export const IMPUTATION = /^(\.imp|imp|mim|mj|(imputation|imp)(no|num|number|id|index)|imputation)$/;
const ROWS_TO_JUDGE = 200;

/** A column that is not in use, whose values decide what to say about it. */
export interface Suspect {
  add(cells: InputRow, row: number): void;
  refuse(): void;
}

/** Ignoring a column such as `done`, `episode_id` or `weight` would give a different answer without any error. */
export function refuseOverlookedColumns(decisions: Decisions, episode?: Field, step?: Field): Suspect[] {
  const { header, options, terminal, truncated, hasNext } = decisions;
  const unused = (option: OptionName, pattern: RegExp): string | undefined =>
    options[option] === undefined
      ? header.names.find((text, column) => pattern.test(looseName(text)) && !header.used.has(column))
      : undefined;
  const refuse = (option: OptionName, pattern: RegExp, dismissal = '""', use = quoted): void => {
    const name = unused(option, pattern);
    if (name === undefined) return;
    const flag = flagOf(option);
    throw header.error(
      `the column ${quoted(name)} looks as if it is meant for ${flag}. Give ${flag} ${use(name)} to use it, or ${flag} ${dismissal} to ignore it.`,
    );
  };
  const endingsStated = terminal ?? options.episodeEnd ?? options.terminalStates ?? options.rewardTiming;
  if (!episode) refuse('episode', /^(episodes?|eps?|traj|trajectory)(id|index)?$/);
  if (endingsStated === undefined) refuse('terminal', /^(is)?(dones?|terminals?|terminateds?|terminations?)$/);
  // In SCOPE-RL's exports `done` is the ending, and `terminal` is a time-out.
  if (!truncated && terminal) refuse('terminal', /^dones?$/, terminal.name);
  const weight = unused('weight', /^(weight|wt|wgt)$/);
  const suspects = weight === undefined ? [] : [bodyOrSamplingWeight(header, weight)];
  refuse('weight', WEIGHT);
  refuse('propensity', PROPENSITY);
  refuse('propensity', LOG_PROPENSITY, '""', (name) => `'exp(${reference(name)})'`);
  if (/^(t|time)?start(time)?$/.test(looseName(step?.name ?? ''))) refuse('stop', /^(t|time)?stop(time)?$|^t?end$/);
  if (!episode && !truncated) refuse('truncated', /^(timeouts?|truncateds|truncations?)$/);
  if (!episode && !hasNext && !terminal) refuse('nextState', /^next(state|obs|observation)s?$/);
  return suspects;
}

/** People's weights, in kilograms or pounds, lie closer together than sampling weights do. */
export function isBodyWeight(values: readonly number[]): boolean {
  const middle = median(values) ?? 0;
  const near = values.filter((value) => value > middle / 2 && value < middle * 2);
  return middle >= 30 && middle <= 250 && near.length >= 0.95 * values.length;
}

function bodyOrSamplingWeight(header: Header, name: string): Suspect {
  const column = header.find(name);
  const values: number[] = [];
  const refuse = (): never => {
    throw header.error(
      isBodyWeight(values)
        ? `the column ${quoted(name)} looks like body weight. Add it to --covariates to adjust for it, or give --weight "" to ignore it. Only if it is a sampling weight, give --weight ${quoted(name)}.`
        : `the column ${quoted(name)} looks as if it is meant for --weight. Give --weight ${quoted(name)} to use it, or --weight "" to ignore it. If it is a measurement, add it to --covariates.`,
    );
  };
  const add = (cells: InputRow, row: number): void => {
    const value = parseFloat(String(cells[column]));
    if (!Number.isNaN(value)) values.push(value);
    if (row >= ROWS_TO_JUDGE) refuse();
  };
  return { add, refuse };
}

/** Imputed copies of a subject would each count as a subject, and the intervals would be far too narrow. */
export function stackedImputations(header: Header, clusters: readonly Field[]): Suspect[] {
  const column = header.names.findIndex((name) => IMPUTATION.test(looseName(name)));
  if (column < 0 || clusters.some(({ inputs }) => !inputs.includes(column))) return [];
  const name = header.names[column];
  const id = header.names.find((text) => /^\.?(mi)?id$/.test(looseName(text)));
  const rowsOf = new Map<string, number>();
  header.used.add(column);
  const add = (cells: InputRow): void => {
    const copy = String(cells[column]);
    if (rowsOf.size <= ROWS_TO_JUDGE) rowsOf.set(copy, (rowsOf.get(copy) ?? 0) + 1);
  };
  const refuse = (): void => {
    // Under a vaguer name, the column may be a flag or a count, and only copies of equal size give it away.
    const isEven = new Set(rowsOf.values()).size === 1;
    const isNamed = /^[._]/.test(name) || (rowsOf.size > 2 && looseName(name) !== 'imp');
    if (rowsOf.size < 2 || rowsOf.size > ROWS_TO_JUDGE || !(isEven || isNamed)) return;
    throw header.error(
      `the column ${quoted(name)} numbers ${grouped(rowsOf.size)} imputed copies of the data, which would count as separate subjects. ` +
        `Give --cluster ${id === undefined ? "the subject's id" : quoted(id)} to count each subject once, or take one copy with --where '${reference(name)} == 1'.`,
    );
  };
  return [{ add, refuse }];
}

const TOTAL = /^\s*((grand )?totals?|sum)\s*:?\s*$/i;
/** Most ids start with one, which spares them the pattern. */
const isDigit = (code: number): boolean => code >= 48 && code <= 57;

/** A spreadsheet's closing row of totals would pass for one more episode, as its label is in a column that says little. */
export class TotalRow {
  private count = 0;
  private line: number | undefined;

  /** Absent where the first column has a meaning, as a state called "total" would. */
  static watch(header: Header, idsAndCovariates: readonly Field[]): TotalRow | undefined {
    const saysLittle = !header.used.has(0) || idsAndCovariates.some(({ column }) => column === 0);
    if (header.notation.separator === undefined || !saysLittle) return undefined;
    header.used.add(0);
    return new TotalRow();
  }

  add(first: InputRow[number], line: number): void {
    const isTotal = typeof first === 'string' && !isDigit(first.charCodeAt(0)) && TOTAL.test(first);
    this.line = isTotal && ++this.count === 1 ? line : undefined;
  }

  refuse({ header, marks }: Decisions): void {
    if (this.line === undefined || marks.data[marks.length - 1] & FILTERED) return;
    throw header.error('this looks like a row of totals. Remove it or, if it is an episode, rename it.', this.line);
  }
}
