// Smooth interactions, which trees would need many steps and many rows to draw.
import { standardScores } from './columns.js';
import { type Examples, noiseOf, type Quadratic } from './examples.js';

interface Factor {
  readonly column: number;
  /** A standardised number for each code. */
  readonly score: Float64Array;
}

/** The term coefficient · (left·right − mean). */
export interface Product {
  readonly left: Factor;
  readonly right: Factor;
  readonly mean: number;
  /** left·right − mean at each example. */
  readonly values: Float64Array;
  coefficient: number;
}

const MOST_FACTORS = 10;
const MOST_PRODUCTS = 6;
const FEWEST_EXAMPLES = 100;

/** Among the strongest columns, and then the first, the pairs whose product explains more than chance can. */
export function promisingProducts(
  { columns }: Examples,
  effects: readonly (Float64Array | undefined)[],
  ranking: readonly number[],
  loss: Quadratic,
): Product[] {
  const { gradient, hessian } = loss;
  if (gradient.length < FEWEST_EXAMPLES || noiseOf(loss) === 0) return [];
  const factors = [...new Set([...ranking, ...columns.keys()])]
    .filter((column) => columns[column].centres ?? effects[column])
    .slice(0, MOST_FACTORS)
    .map((column) => {
      const { codes } = columns[column];
      const score = standardScores(columns[column], hessian, effects[column]);
      const values = new Float64Array(codes.length);
      for (let i = 0; i < codes.length; i++) values[i] = score[codes[i]];
      return { column, score, values };
    });
  const pairs = factors.flatMap((left, index) =>
    factors.slice(0, index).map((right) => ({ left, right, ...evidence(left.values, right.values, loss) })),
  );
  return pairs
    .filter(({ chiSquare }) => chiSquare > 2 * Math.log(pairs.length) + 2)
    .sort((a, b) => b.chiSquare - a.chiSquare)
    .slice(0, MOST_PRODUCTS)
    .map(({ left, right, mean }) => ({
      left,
      right,
      mean,
      values: left.values.map((value, i) => value * right.values[i] - mean),
      coefficient: 0,
    }));
}

/** A score test that does not assume equal variances. */
function evidence(left: Float64Array, right: Float64Array, loss: Quadratic): { chiSquare: number; mean: number } {
  const { gradient, hessian } = loss;
  let [total, variance, sum, mass] = [0, 0, 0, 0];
  for (let i = 0; i < gradient.length; i++) {
    const value = left[i] * right[i];
    const part = gradient[i] * value;
    total += part;
    variance += part * part;
    sum += hessian[i] * value;
    mass += hessian[i];
  }
  return { chiSquare: (total * total) / variance, mean: sum / mass };
}
