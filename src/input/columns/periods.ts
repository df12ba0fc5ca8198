// The stems and periods in the header of a wide file.
import { pairs } from 'd3-array';

import { remembered } from '../../model/memo.js';
import type { Header } from '../formats/header.js';
import { folded } from '../values/text.js';
import { listed, quoted } from '../wording.js';

/** `sbp_1`, `sbp.1`, `sbp_t1` or `spo2_1`, and failing those `sbp1`. */
const NUMBERED = [/^(.*[^_. -])[_. -]t?(\d+)$/i, /^(.*[^\d_. -])(\d+)$/];
const TIME_WORD = /^(bl?|base(line)?|pre|post|init(ial)?|start|first|screen(ing)?|final|last|end|fu|followup)$|\d/;
/** Years of two digits that are further apart than this may lie either side of 2000. */
const LONGEST_WAIT = 60;

/** The columns that share a stem, by period. A period that has two is −1. */
export interface Stem {
  readonly stem: string;
  readonly columns: Map<number, number>;
  readonly spellings: Map<number, string>;
}

export function seriesOf({ names }: Header): Stem[] {
  const byStem = new Map<string, Stem>();
  names.forEach((name, column) => {
    const [, stem, period] = NUMBERED[0].exec(name) ?? NUMBERED[1].exec(name) ?? [];
    if (stem === undefined) return;
    const { columns, spellings } = remembered(byStem, folded(stem), () => ({
      stem,
      columns: new Map(),
      spellings: new Map(),
    }));
    columns.set(Number(period), columns.has(Number(period)) ? -1 : column);
    spellings.set(Number(period), period);
  });
  return [...byStem.values()];
}

/** In the order of their numbers, unless the file shows them to be years such as 98, 00 and 02. */
export function periodsOf(wide: Header, { stem, columns, spellings }: Stem): number[] {
  const inFile = [...columns.keys()];
  const spelled = inFile.map((period) => spellings.get(period)!);
  const rising = inFile.toSorted((a, b) => a - b);
  const follows = (order: readonly number[]): boolean =>
    [order, order.toReversed()].some((periods) => periods.join() === inFile.join());
  const leap = pairs(rising).findIndex(([a, b]) => b - a > LONGEST_WAIT) + 1;
  if (leap > 0 && spelled.every((text) => text.length === 2)) {
    const years = [...rising.slice(leap), ...rising.slice(0, leap)];
    if (years.join() === inFile.join()) return years;
  } else {
    const isEven = new Set(pairs(rising, (a, b) => b - a)).size <= 1;
    if (isEven || follows(rising) || spelled.toSorted().join() === spelled.join()) return rising;
  }
  throw wide.error(
    `the order of the periods ${listed(spelled)} of ${quoted(stem)} is not clear. Number the columns 1, 2, 3 in order of time, or write years with four digits.`,
  );
}

/** The column may be a first period that was left unnumbered, or a summary of them all. */
export function refuseStemAsColumn(wide: Header, series: readonly Stem[], wanted: readonly string[]): void {
  const names = new Set(wanted.map(folded));
  for (const { stem, columns } of series) {
    const isWanted = names.has(folded(stem)) || names.has('*');
    if (!isWanted || !wide.names.some((name) => folded(name) === folded(stem))) continue;
    const numbered = [...columns.values()].flatMap((column) => wide.names[column] ?? []);
    throw wide.error(
      `${quoted(stem)} is both a column and the stem of ${listed(numbered, 3)}. Give that column its period's number or, if it has none, another name.`,
    );
  }
}

/** A decision such as `drug_bl` beside `drug_1` would be dropped, and every later step would be counted wrongly. */
export function refuseUnnumbered(wide: Header, action: Stem, series: readonly Stem[]): void {
  const names = wide.names.map(folded);
  // The stem of drug_v1 is drug_v.
  const root = folded(action.stem).replace(/[_. -](v|w|m|y|d|wk|visit|wave|week|month|year|day|time)$/, '');
  const numbered = new Set(series.filter(({ columns }) => columns.size > 1).flatMap((of) => [...of.columns.values()]));
  const stray = names.findIndex((name, column) => {
    if (wide.used.has(column) || numbered.has(column) || !name.startsWith(root)) return false;
    const ending = name.slice(root.length);
    const isShared = series.some((other) => other !== action && names.includes(folded(other.stem) + ending));
    return ending !== '' && (isShared || TIME_WORD.test(ending.replace(/^[_. -]+/, '')));
  });
  if (stray < 0) return;
  throw wide.error(
    `${quoted(wide.names[stray])} looks like a period of ${quoted(action.stem)}, but is not numbered as the others are, and would be ignored. ` +
      "Number that period's columns, with 0 for a baseline. If it only records what came before the study, name it in --covariates.",
  );
}

export function refuseOtherPeriods(wide: Header, { stem, columns }: Stem, periods: number[], isReward: boolean): void {
  const last = periods.at(-1)!;
  const isLate = (period: number): boolean => period > last && (periods[0] <= last || period < last + LONGEST_WAIT);
  const extra = isReward ? [...columns.keys()].find(isLate) : undefined;
  if (extra !== undefined) {
    const name = quoted(wide.names[columns.get(extra)!]);
    throw wide.error(
      `${name} comes after the last action, and would be ignored. Number each reward as the action that it follows or, if it is the final outcome, give --reward ${name}.`,
    );
  }
  const lacking = periods.find((period) => !(columns.get(period)! >= 0));
  if (lacking === undefined) return;
  throw wide.error(
    `${quoted(stem)} has ${columns.has(lacking) ? 'two columns' : 'no column'} for period ${lacking}. Give it one for each period of the action, or name one column in full to use it at every step.`,
  );
}
