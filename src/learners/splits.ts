import type { CodedColumn } from './columns.js';
import type { Quadratic } from './examples.js';

export interface Split {
  readonly column: number;
  /** 1 for each code that goes left. */
  readonly isLeft: Uint8Array;
}

/** Ordering f + 1 levels by their means and cutting them in two explains 2/π of their noise. */
const CHANCE_PER_LEVEL = 2 / Math.PI;

/** The cut of one column that most lowers the loss at `rows`, and leaves `leastMass` of hessian on each side. */
export function bestSplit(
  columns: readonly CodedColumn[],
  rows: Int32Array,
  { gradient, hessian }: Quadratic,
  leastMass: number,
  noise: number,
): (Split & { readonly gain: number }) | undefined {
  let [total, mass] = [0, 0];
  for (let i = 0; i < rows.length; i++) {
    total += gradient[rows[i]];
    mass += hessian[rows[i]];
  }
  if (mass < 2 * leastMass) return undefined;
  let best: { column: number; gain: number; order?: number[]; last: number } | undefined;
  const sums = new Float64Array(2 * columns.reduce((most, { size }) => Math.max(most, size), 0));
  for (let column = 0; column < columns.length; column++) {
    const { codes, size, centres } = columns[column];
    const byCode = sums.fill(0, 0, 2 * size);
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const slot = 2 * codes[row];
      byCode[slot] += gradient[row];
      byCode[slot + 1] += hessian[row];
    }
    const order = centres ? undefined : levelsByMean(byCode, size);
    const unsplit = (total * total) / mass + (order ? noise * CHANCE_PER_LEVEL * Math.max(0, order.length - 2) : 0);
    let highest = unsplit + (best?.gain ?? 0);
    let [leftTotal, leftMass, last] = [0, 0, -1];
    for (let place = 0, places = order ? order.length : size; place < places; place++) {
      const slot = 2 * (order ? order[place] : place);
      leftTotal += byCode[slot];
      leftMass += byCode[slot + 1];
      if (leftMass < leastMass) continue;
      if (mass - leftMass < leastMass) break;
      const explained = (leftTotal * leftTotal) / leftMass + (total - leftTotal) ** 2 / (mass - leftMass);
      if (explained <= highest) continue;
      highest = explained;
      last = place;
    }
    if (last >= 0) best = { column, gain: highest - unsplit, order, last };
  }
  if (!best) return undefined;
  const isLeft = new Uint8Array(columns[best.column].size);
  for (let place = 0; place <= best.last; place++) isLeft[best.order ? best.order[place] : place] = 1;
  return { column: best.column, isLeft, gain: best.gain };
}

function levelsByMean(byCode: Float64Array, size: number): number[] {
  const levels: number[] = [];
  for (let code = 0; code < size; code++) if (byCode[2 * code + 1] > 0) levels.push(code);
  return levels.sort((a, b) => byCode[2 * a] / byCode[2 * a + 1] - byCode[2 * b] / byCode[2 * b + 1]);
}

/** Moves the rows that go left to the front, in place, and returns the two sides. */
export function divide(rows: Int32Array, { codes }: CodedColumn, isLeft: Uint8Array): [Int32Array, Int32Array] {
  let left = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    rows[i] = rows[left];
    rows[left] = row;
    left += isLeft[codes[row]];
  }
  return [rows.subarray(0, left), rows.subarray(left)];
}
