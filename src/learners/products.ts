// Interactions in which a slope changes with another column, which trees would need many steps and many rows to draw.
import { greatest } from 'd3-array';

import { indices } from '../model/sort.js';
import { type CodedColumn, histogram, standardScores } from './columns.js';
import { type Examples, noiseOf, type Quadratic } from './examples.js';
import { bestSplit } from './splits.js';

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
    const values = new Float64Array(gradient.length);
    for (let i = 0; i < values.length; i++) values[i] = score[scored.codes[i]];
    return { column, score, values };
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
  /** The step, in one of these columns, across which a factor's slope differs most. */
  const stepFor = (factor: Factor, among: readonly number[]): Factor | undefined => {
    const split = bestStep(
      factor,
      among.map((column) => columns[column]),
      loss,
    );
    const column = among[split?.column ?? 0];
    return split && factorOf(column, { ...columns[column], centres: undefined }, Float64Array.from(split.isLeft));
  };
  const ofSteps = lines.flatMap((line) => {
    if (!effects[line.column] && ofLines.every(({ left, isFound }) => left !== line || !isFound)) return [];
    const step = stepFor(
      line,
      lines.filter((other) => other !== line).map(({ column }) => column),
    );
    const second = step && stepFor(step, [line.column]);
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

/** The cut across which a line's slope differs most. */
function bestStep({ values }: Factor, columns: CodedColumn[], loss: Quadratic): ReturnType<typeof bestSplit> {
  const [gradient, hessian] = [new Float64Array(values.length), new Float64Array(values.length)];
  let mass = 0;
  for (let i = 0; i < values.length; i++) {
    gradient[i] = loss.gradient[i] * values[i];
    mass += hessian[i] = loss.hessian[i] * values[i] * values[i];
  }
  return bestSplit(columns, indices(values.length), { gradient, hessian }, mass / 20, noiseOf(loss));
}

/** A score test that does not assume equal variances. */
function evidence(
  left: Float64Array,
  right: Float64Array,
  loss: Quadratic,
): Record<'chiSquare' | 'explained' | 'mean', number> {
  const { gradient, hessian } = loss;
  let [total, variance, sum, squares, mass] = [0, 0, 0, 0, 0];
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
