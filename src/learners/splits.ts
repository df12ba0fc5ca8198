import { maxIndex } from 'd3-array';

import { indices } from '../model/sort.js';
import { type CodedColumn, countsOf } from './columns.js';
import type { Quadratic } from './examples.js';

export interface Split {
  readonly column: number;
  /** 1 for each code that goes left. */
  readonly isLeft: Uint8Array;
}

/** Some rows' gradient and then their hessian: over them all in the first two places, and then at each code of each column. */
export type Histograms = Float64Array;

/** Ordering f + 1 levels by their means and cutting them in two explains 2/π of their noise. */
const CHANCE_PER_LEVEL = 2 / Math.PI;
/** Histograms are subtracted, so a share this small is rounding. */
const ROUNDING = 1e-10;
/** Enough to find a code that most rows have. Any other would only be slower. */
const GLANCED_ROWS = 100;

/** Finds cuts of some columns. It holds them by row and without each one's commonest code, whose sums are what the rest leave. */
export class Splitter {
  /** Where each column begins in the histograms, and then their length. */
  private readonly first = [2];
  private readonly commonest: number[] = [];
  /** Row i adds to the histograms at `placeCount[i]` places, listed from `places[i * columns.length]`. */
  private readonly places: Int32Array;
  private readonly placeCount: Int32Array;

  constructor(readonly columns: readonly CodedColumn[]) {
    this.placeCount = new Int32Array(columns.at(0)?.codes.length ?? 0);
    this.places = new Int32Array(this.placeCount.length * columns.length);
    const glanced = indices(Math.min(GLANCED_ROWS, this.placeCount.length));
    columns.forEach((column, at) => {
      this.first.push(this.first[at] + 2 * column.size);
      this.commonest.push(maxIndex(countsOf(column, glanced)));
      this.list(column.codes, this.first[at], this.commonest[at]);
    });
  }

  private list(codes: Uint16Array, first: number, commonest: number): void {
    const { places, placeCount } = this;
    const width = this.columns.length;
    for (let row = 0; row < codes.length; row++) {
      places[row * width + placeCount[row]] = first + 2 * codes[row];
      placeCount[row] += +(codes[row] !== commonest);
    }
  }

  histograms(rows: Int32Array, { gradient, hessian }: Quadratic): Histograms {
    const { places, placeCount } = this;
    const width = this.columns.length;
    const sums = new Float64Array(this.first.at(-1)!);
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const slope = gradient[row];
      const mass = hessian[row];
      sums[0] += slope;
      sums[1] += mass;
      for (let at = row * width, end = at + placeCount[row]; at < end; at++) {
        const place = places[at];
        sums[place] += slope;
        sums[place + 1] += mass;
      }
    }
    return sums;
  }

  /** Those of the two sides of `whole`, which is used up. Only the smaller side's rows are read. */
  parted(whole: Histograms, [left, right]: readonly Int32Array[], loss: Quadratic): Histograms[] {
    const smaller = this.histograms(left.length < right.length ? left : right, loss);
    for (let place = 0; place < whole.length; place++) whole[place] -= smaller[place];
    return left.length < right.length ? [smaller, whole] : [whole, smaller];
  }

  /** The cut of one column, but for `except`, that most lowers the loss and leaves `leastMass` of hessian on each side. */
  best(sums: Histograms, leastMass: number, noise: number, except = -1): (Split & { gain: number }) | undefined {
    const { columns, first } = this;
    if (sums[1] < 2 * leastMass) return undefined;
    let best: { column: number; gain: number; order?: number[]; last: number } | undefined;
    for (let column = 0; column < columns.length; column++) {
      if (column === except) continue;
      const { size, centres } = columns[column];
      fillCommonest(sums, first[column], size, this.commonest[column]);
      const order = centres ? undefined : levelsByMean(sums, first[column], size, ROUNDING * leastMass);
      const byChance = order ? noise * CHANCE_PER_LEVEL * Math.max(0, order.length - 2) : 0;
      const cut = bestCut(sums, first[column], size, order, leastMass, byChance + (best?.gain ?? 0));
      if (cut) best = { column, gain: cut.gain - byChance, order, last: cut.last };
    }
    if (!best) return undefined;
    const isLeft = new Uint8Array(columns[best.column].size);
    for (let place = 0; place <= best.last; place++) isLeft[best.order ? best.order[place] : place] = 1;
    return { column: best.column, isLeft, gain: best.gain };
  }
}

function fillCommonest(sums: Histograms, first: number, size: number, commonest: number): void {
  let total = sums[0];
  let mass = sums[1];
  for (let place = first; place < first + 2 * size; place += 2) {
    total -= sums[place];
    mass -= sums[place + 1];
  }
  sums[first + 2 * commonest] += total;
  sums[first + 2 * commonest + 1] += mass;
}

function levelsByMean(sums: Histograms, first: number, size: number, negligible: number): number[] {
  const levels: number[] = [];
  for (let code = 0; code < size; code++) if (sums[first + 2 * code + 1] > negligible) levels.push(code);
  const meanOf = (code: number): number => sums[first + 2 * code] / sums[first + 2 * code + 1];
  return levels.sort((a, b) => meanOf(a) - meanOf(b));
}

/** The last place of a column's left side, if some cut of it gains more than `gain`. Of equal cuts the first is taken. */
function bestCut(
  sums: Histograms,
  first: number,
  size: number,
  order: readonly number[] | undefined,
  leastMass: number,
  gain: number,
): { last: number; gain: number } | undefined {
  const mass = sums[1];
  const mean = sums[0] / mass;
  let excess = 0;
  let leftMass = 0;
  let last = -1;
  for (let place = 0, places = order ? order.length : size; place < places; place++) {
    const at = first + 2 * (order ? order[place] : place);
    excess += sums[at] - mean * sums[at + 1];
    leftMass += sums[at + 1];
    if (leftMass < (1 - ROUNDING) * leastMass) continue;
    if (mass - leftMass < (1 - ROUNDING) * leastMass) break;
    if (excess * excess * mass <= (1 + ROUNDING) * gain * leftMass * (mass - leftMass)) continue;
    gain = (excess * excess * mass) / (leftMass * (mass - leftMass));
    last = place;
  }
  return last < 0 ? undefined : { last, gain };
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
