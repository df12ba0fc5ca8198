import { categoryColumn, type CodedColumn, numericColumn } from '../../learners/columns.js';
import type { Recorded } from '../history.js';

export interface HistoryColumn extends CodedColumn {
  /** The recorded column that it comes from, if one. */
  readonly name?: string;
  /** Whether it is that column itself, and not derived from it. */
  readonly isCurrent?: boolean;
  /** It is made from logged actions or propensities, so no model of the action may read it. */
  readonly isOutcomeOnly?: boolean;
}

type About = Omit<HistoryColumn, keyof CodedColumn>;

export type NamedSeries = Recorded & About;

export function coded({ values, isCategory, ...about }: NamedSeries): HistoryColumn {
  return described((isCategory ? categoryColumn : numericColumn)(values), about);
}

/** Spelt out, since each object that starts with a spread has a shape of its own, which slows the learners' loops. */
export function described(
  { codes, size, centres }: CodedColumn,
  { name, isCurrent, isOutcomeOnly }: About,
): HistoryColumn {
  return { codes, size, centres, name, isCurrent, isOutcomeOnly };
}
