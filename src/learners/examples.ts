import { bisectLeft, bisectRight, cumsum } from 'd3-array';

import { evenPlaces } from '../model/even-sample.js';
import { gathered } from '../model/sort.js';
import { largestSize, sumOf, sumOfSquares } from '../model/sums.js';
import { type CodedColumn, columnAt, histogram, varies } from './columns.js';

/** Rows to learn from, or to predict at. */
interface Data {
  readonly columns: readonly CodedColumn[];
  /** Above 0. */
  readonly weight: Float64Array;
  /** 1 for the rows on which trees are checked, and never grown. Rows that depend on each other must agree. */
  readonly isCheck: Uint8Array;
  /** Each row's cluster, from 0, where the rows of one are not independent. */
  readonly cluster?: Int32Array;
}

/** Some rows of the data, side by side, without the columns that are constant in them. */
export interface Examples extends Data {
  /** Each column where it came from, at all the rows. */
  readonly sources: readonly CodedColumn[];
}

/** A fitted function, at any rows of the data. */
export type Predictor = (rows: Int32Array) => Float64Array;

/** More examples than this cost time and add little. */
export const MOST_EXAMPLES = 20_000;

/** At most `most` of the items, in order and evenly spread. */
export function evenSample<T extends Int32Array | Float64Array>(items: T, most = MOST_EXAMPLES): T {
  return items.length <= most ? items : gathered(items, evenPlaces(items.length, most));
}

export function examplesAt(data: Data, rows: Int32Array): Examples {
  const weight = gathered(data.weight, rows);
  const all = data.columns.map((column) => columnAt(column, rows));
  if (weight.some((own) => own !== weight[0])) for (const column of all) winsorise(column, weight);
  const isUseful = all.map(varies);
  return {
    columns: all.filter((_, index) => isUseful[index]),
    sources: data.columns.filter((_, index) => isUseful[index]),
    weight,
    isCheck: gathered(data.isCheck, rows),
    cluster: data.cluster && gathered(data.cluster, rows),
  };
}

/** Merges a number's outermost bins until each end weighs as much as a usual row. Light rows alone would bend a curve. */
function winsorise(column: CodedColumn, weight: Float64Array): void {
  const { codes, centres } = column;
  if (!centres) return;
  const usual = sumOfSquares(weight) / sumOf(weight);
  const upTo = cumsum(histogram(column, weight).fill(0, 0, 1));
  const [lowest, highest] = [bisectLeft(upTo, usual), bisectRight(upTo, upTo.at(-1)! - usual)];
  for (let i = 0; lowest < highest && i < codes.length; i++) {
    if (codes[i] > 0) codes[i] = Math.max(lowest, Math.min(highest, codes[i]));
  }
}

/** A log-likelihood to second order about the current fit: moving example i by d adds gradient·d − hessian·d²/2. */
export interface Quadratic {
  readonly gradient: Float64Array;
  readonly hessian: Float64Array;
}

export function emptyQuadratic(length: number): Quadratic {
  return { gradient: new Float64Array(length), hessian: new Float64Array(length) };
}

/** The mean of (Σ gradient)² / Σ hessian over a group of examples when there is nothing to find. */
export function noiseOf({ gradient, hessian }: Quadratic): number {
  const mass = sumOf(hessian);
  return mass > 0 ? sumOfSquares(gradient) / mass : 0;
}

/** How many times clustering multiplies the variance of Σ partOf(i). At least 1. */
export function designEffect(cluster: Int32Array | undefined, partOf: (example: number) => number): number {
  if (!cluster) return 1;
  const parts = new Float64Array(cluster.length);
  for (let i = 0; i < parts.length; i++) parts[i] = partOf(i);
  const mean = sumOf(parts) / parts.length;
  const totals = new Float64Array(largestSize(cluster) + 1);
  let apart = 0;
  for (let i = 0; i < parts.length; i++) {
    totals[cluster[i]] += parts[i] - mean;
    apart += (parts[i] - mean) ** 2;
  }
  return Math.max(1, sumOfSquares(totals) / apart || 1);
}

export interface Loss {
  /** Overwrites `into` with the expansion about `fitted`. */
  expand(fitted: Float64Array, into: Quadratic): void;
  /** The total over these examples. */
  total(fitted: Float64Array, examples: Int32Array): number;
}
