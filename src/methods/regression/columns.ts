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

export type NamedSeries = Recorded & Pick<HistoryColumn, 'name' | 'isOutcomeOnly'>;

export function coded({ values, isCategory, ...about }: NamedSeries): HistoryColumn {
  return { ...(isCategory ? categoryColumn : numericColumn)(values), ...about };
}
