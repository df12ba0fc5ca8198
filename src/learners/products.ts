// Interactions in which a slope changes with another column, which trees would need many steps and many rows to draw.
import { greatest } from 'd3-array';

import { indices } from '../model/sort.js';
import { type CodedColumn, histogram, standardScores } from './columns.js';
import { emptyQuadratic, type Examples, noiseOf, type Quadratic } from './examples.js';
import { type Split, Splitter } from './splits.js';

interface Factor {
  readonly column: number;
  /** A standardised number for each code. */
  readonly score: Float64Array;
  /** The same at each example. */
  readonly values: Float64Array;
}

/** The term coefficient · (left·right − mean). */
export interface Product {
  readonly left: Omit<Factor, 'values'>;
  readonly right: Omit<Factor, 'values'>;
  readonly mean: number;
  /** left·right − mean at each example. */
  readonly values: Float64Array;
  coefficient: number;
}

const MOST_FACTORS = 10;
const MOST_PRODUCTS = 6;
const FEWEST_EXAMPLES = 100;
/** Scores are cut off here, so that one outlier cannot carry a product. */
const FURTHEST = 3;
/** The best cut of a column is as lucky as the best of about this many independent ones. */
const TRIES_PER_CUT = 10;

/**
 * Among the strongest columns, and then the first, the products that explain more than chance can: each factor is a line
 * or a step.
 */
export function promisingProducts(
  { columns }: Examples,
  effects: readonly (Float64Array | undefined)[],
  ranking: readonly number[],
  loss: Quadratic,
): Product[] {
  const { gradient, hessian } = loss;
  const noise = noiseOf(loss);
  if (gradient.length < FEWEST_EXAMPLES || noise === 0) return [];
  const factorOf = (column: number, scored: CodedColumn, effect?: Float64Array): Factor => {
    const score = standardScores(scored, histogram(scored, hessian), effect).map((own) =>
      Math.max(-FURTHEST, Math.min(FURTHEST, own)),
    );
    return { column, score, values: byCode(score, scored.codes) };
  };
  const lines = [...new Set([...ranking, ...columns.keys()])]
    .filter((column) => columns[column].centres ?? effects[column])
    .slice(0, MOST_FACTORS)
    .map((column) => factorOf(column, columns[column], effects[column]));
  const pairOf = (left: Factor, right: Factor, tries: number): Pair => {
    const { chiSquare, explained, mean } = evidence(left.values, right.values, loss);
    const byLuck = 2 * Math.log(tries) + 2;
    return { left, right, mean, isFound: chiSquare > byLuck, excess: explained / noise - byLuck };
  };
  const tries = (lines.length * (lines.length - 1)) / 2;
  const ofLines = lines.flatMap((left, index) => lines.slice(0, index).map((right) => pairOf(left, right, tries)));
  const stepOf = (split: Split | undefined, among: readonly Factor[]): Factor | undefined => {
    const { column } = among[split?.column ?? 0];
    const { codes, size } = columns[column];
    return split && factorOf(column, { codes, size, centres: undefined }, new Float64Array(split.isLeft));
  };
  let amongLines: Splitter | undefined;
  const ofSteps = lines.flatMap((line, at) => {
    if (!effects[line.column] && ofLines.every(({ left, isFound }) => left !== line || !isFound)) return [];
    amongLines ??= new Splitter(lines.map(({ column }) => columns[column]));
    const step = stepOf(bestStep(line, amongLines, loss, noise, at), lines);
    const second = step && stepOf(bestStep(step, new Splitter([columns[line.column]]), loss, noise), [line]);
    return second
      ? [pairOf(line, step, 2 * tries * TRIES_PER_CUT), pairOf(second, step, tries * TRIES_PER_CUT ** 2)]
      : [];
  });
  const pairs = [...ofLines, ...ofSteps].filter(({ isFound }) => isFound);
  // Two products of the same columns would each take credit for the other.
  const isBestOfItsColumns = (pair: Pair): boolean =>
    pair ===
    greatest(
      pairs.filter((other) => columnsOf(other) === columnsOf(pair)),
      ({ excess }) => excess,
    );
  return pairs
    .filter(isBestOfItsColumns)
    .sort((a, b) => b.excess - a.excess)
    .slice(0, MOST_PRODUCTS)
    .map(({ left, right, mean }) => ({
      left: { column: left.column, score: left.score },
      right: { column: right.column, score: right.score },
      mean,
      values: left.values.map((value, i) => value * right.values[i] - mean),
      coefficient: 0,
    }));
}

interface Pair {
  readonly left: Factor;
  readonly right: Factor;
  readonly mean: number;
  /** Its χ² passes what the luckiest of the pairs tried would have. */
  readonly isFound: boolean;
  /** What it explains beyond that luck. The χ² cannot rank them: a strong product inflates its own variance. */
  readonly excess: number;
}

const columnsOf = ({ left, right }: Pair): string => [left.column, right.column].sort((a, b) => a - b).join();

function byCode(score: Float64Array, codes: Uint16Array): Float64Array {
  const values = new Float64Array(codes.length);
  for (let i = 0; i < values.length; i++) values[i] = score[codes[i]];
  return values;
}

/** The cut across which a factor's slope differs most. */
function bestStep(factor: Factor, among: Splitter, loss: Quadratic, noise: number, except?: number): Split | undefined {
  const sums = among.histograms(indices(factor.values.length), ofSlope(factor.values, loss));
  return among.best(sums, sums[1] / 20, noise, except);
}

/** The loss as a function of the slope on these values. */
function ofSlope(values: Float64Array, loss: Quadratic): Quadratic {
  const { gradient, hessian } = emptyQuadratic(values.length);
  for (let i = 0; i < values.length; i++) {
    gradient[i] = loss.gradient[i] * values[i];
    hessian[i] = loss.hessian[i] * values[i] * values[i];
  }
  return { gradient, hessian };
}

/** A score test that does not assume equal variances. */
function evidence(
  left: Float64Array,
  right: Float64Array,
  loss: Quadratic,
): Record<'chiSquare' | 'explained' | 'mean', number> {
  const { gradient, hessian } = loss;
  let total = 0;
  let variance = 0;
  let sum = 0;
  let squares = 0;
  let mass = 0;
  for (let i = 0; i < gradient.length; i++) {
    const value = left[i] * right[i];
    const part = gradient[i] * value;
    total += part;
    variance += part * part;
    sum += hessian[i] * value;
    squares += hessian[i] * value * value;
    mass += hessian[i];
  }
  return {
    chiSquare: (total * total) / variance,
    explained: (total * total) / (squares - (sum * sum) / mass),
    mean: sum / mass,
  };
}
