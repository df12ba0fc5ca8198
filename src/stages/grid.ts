import { InputError } from '../model/errors.js';

export const GRID_LIMIT = 100_000;

type Point<Axes> = { -readonly [Name in keyof Axes]: Axes[Name] extends readonly (infer Value)[] ? Value : Axes[Name] };

/** Every combination of the values, the last axis varying fastest. A single value is an axis of one. */
export function grid<const Axes extends Readonly<Record<string, unknown>>>(axes: Axes): Point<Axes>[] {
  const lists = Object.entries(axes).map(([name, values]) => ({ name, values: [values].flat() }));
  const size = lists.reduce((product, { values }) => product * values.length, 1);
  if (size === 0) return [];
  if (size > GRID_LIMIT) {
    throw new InputError(`A grid of ${size} points is over the limit of ${GRID_LIMIT}. Use fewer values.`);
  }
  return lists.reduce<object[]>(
    (points, { name, values }) => points.flatMap((point) => values.map((value) => ({ ...point, [name]: value }))),
    [{}],
  ) as Point<Axes>[];
}
