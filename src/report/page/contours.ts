/** Values on a grid, `values[i][j]` at `xs[i]` and `ys[j]`, that never rise along either axis. */
export interface FallingSurface {
  readonly xs: readonly number[];
  readonly ys: readonly number[];
  readonly values: readonly (readonly number[])[];
}

export interface Spot {
  readonly x: number;
  readonly y: number;
}

/** Left to right, and so top to bottom, which is the only way that such a surface's contour can run. */
export const alongContour = (a: Spot, b: Spot): number => a.x - b.x || b.y - a.y;

/** Where the surface falls through `level`, on each line of the grid. Vega-Lite has no contour mark. */
export function contour({ xs, ys, values }: FallingSurface, level: number): Spot[] {
  const crossing = (positions: readonly number[], line: readonly number[]): number[] => {
    const after = line.findIndex((value) => value <= level);
    if (after < 1) return [];
    const share = (line[after - 1] - level) / (line[after - 1] - line[after]);
    return [positions[after - 1] + share * (positions[after] - positions[after - 1])];
  };
  return [
    ...xs.flatMap((x, i) => crossing(ys, values[i]).map((y) => ({ x, y }))),
    ...ys.flatMap((y, j) =>
      crossing(
        xs,
        values.map((column) => column[j]),
      ).map((x) => ({ x, y })),
    ),
  ].sort(alongContour);
}

/** Up to seven round numbers strictly between two others, or none if those are equal but for rounding. */
export function roundLevels(low: number, high: number): number[] {
  if (!(high - low > 1e-9 * Math.max(-low, high))) return [];
  const unit = 10 ** Math.floor(Math.log10((high - low) / 7));
  const step = unit * [1, 2, 5, 10].find((factor) => (high - low) / (unit * factor) <= 7)!;
  const first = Math.floor(low / step) + 1;
  return Array.from({ length: Math.ceil(high / step) - first }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}
