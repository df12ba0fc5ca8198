import { type CodedColumn, histogram } from './columns.js';
import { smootherOf } from './splines.js';

/**
 * Says whether a column explains more of any of these weighted residuals than the luckiest of so many `candidates` would.
 * It is a score test of a spline or a random effect, which does not assume equal variances.
 */
export function explainsAnyOf(
  gradients: readonly Float64Array[],
  candidates: number,
): (column: CodedColumn) => boolean {
  const caution = 2 * Math.log(candidates + 1);
  const squares = gradients.map((gradient) => gradient.map((own) => own * own));
  return (column) =>
    gradients.some((gradient, at) => {
      const smooth = smootherOf(column, histogram(column, squares[at]));
      return smooth(histogram(column, gradient), 1, caution) !== undefined;
    });
}
