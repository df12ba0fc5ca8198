// A sieve: a sparse basis of linear splines that grows with the rows, to be fitted with next to no penalty.
import { bisectRight, sum } from 'd3-array';

import { perObject } from '../model/memo.js';
import { gathered, sortInPlace } from '../model/sort.js';
import type { CodedColumn } from './columns.js';
import { evenSample } from './examples.js';

/** What the basis is made of. Numbers have no blanks. */
export interface SieveTerms {
  /** An indicator for each level. */
  readonly categories: readonly CodedColumn[];
  /** A straight line in each. */
  readonly lines: readonly Float64Array[];
  /** A spline of each, with few knots or with many. */
  readonly coarse: readonly Float64Array[];
  readonly fine: readonly Float64Array[];
  /** The tensor product of two splines. */
  readonly products: readonly (readonly [Float64Array, Float64Array])[];
  /** What a row is worth, up to 1. */
  readonly information: number;
}

export interface Sieve {
  /** How many functions it has. The first is the constant. */
  readonly size: number;
  /** How many of them can differ from 0 at one row. */
  readonly width: number;
  readonly curves: readonly SplineCurve[];
  /** Writes those, in ascending order, at `places[i]` onward for `rows[i]`. They are numbered from `first`. */
  write(rows: Int32Array, places: Int32Array, first: number, into: SparseRows): void;
}

/** The coefficients of one spline in a number, `stride` apart. A product of two splines has several in each of them. */
export interface SplineCurve extends Spline {
  readonly first: number;
  readonly stride: number;
}

export interface SparseRows {
  readonly index: Uint16Array;
  readonly value: Float32Array;
}

const COARSE_KNOTS = 4;
const MOST_KNOTS = 24;
/** Each function, and each gap between two knots, rests on at least this many rows where it can. */
export const ROWS_PER_TERM = 10;

/** The richest basis of at most `mostSize` functions that these rows can bear or, failing that, one of straight lines. */
export function sieveOf(terms: SieveTerms, examples: Int32Array, mostSize: number, mostSorted: number): Sieve {
  const { categories, lines, coarse, fine, products } = terms;
  const sample = evenSample(examples, mostSorted);
  const room = Math.min(mostSize, (terms.information * examples.length) / ROWS_PER_TERM);
  const sortedOf = perObject((values: Float64Array) => sortInPlace(gathered(values, sample)));
  for (let most = Math.min(MOST_KNOTS, Math.cbrt(terms.information * examples.length)); ; most *= 0.8) {
    const spline = (values: Float64Array, knots: number): Spline => ({
      values,
      knots: knotsOf(sortedOf(values), Math.max(2, Math.round(knots))),
    });
    const splines = [
      ...lines.map((values) => spline(values, 2)),
      ...coarse.map((values) => spline(values, Math.min(most, COARSE_KNOTS))),
      ...fine.map((values) => spline(values, most)),
    ];
    const pairs = products.map((pair) => pair.map((values) => spline(values, 1 + Math.sqrt(most))));
    const blocks = [
      CONSTANT,
      ...categories.map(indicators),
      ...splines.filter(hasSpread).map(hats),
      ...pairs.filter((pair) => pair.every(hasSpread)).map(([left, right]) => tensor(left, right)),
    ];
    if (most < 1 || sum(blocks, ({ size }) => size) <= room) return joined(blocks);
  }
}

function joined(blocks: readonly Sieve[]): Sieve {
  const offsetOf = (at: number): number => sum(blocks.slice(0, at), ({ size }) => size);
  return {
    size: offsetOf(blocks.length),
    width: sum(blocks, ({ width }) => width),
    curves: blocks.flatMap(({ curves }, at) =>
      curves.map((curve) => ({ ...curve, first: curve.first + offsetOf(at) })),
    ),
    write(rows, places, first, into) {
      let [offset, slot] = [first, 0];
      for (const block of blocks) {
        block.write(rows, places, offset, { index: into.index.subarray(slot), value: into.value.subarray(slot) });
        offset += block.size;
        slot += block.width;
      }
    },
  };
}

const CONSTANT: Sieve = {
  size: 1,
  width: 1,
  curves: [],
  write(_rows, places, first, { index, value }) {
    for (let i = 0; i < places.length; i++) {
      index[places[i]] = first;
      value[places[i]] = 1;
    }
  },
};

function indicators({ codes, size }: CodedColumn): Sieve {
  return {
    size,
    width: 1,
    curves: [],
    write(rows, places, first, { index, value }) {
      for (let i = 0; i < rows.length; i++) {
        index[places[i]] = first + codes[rows[i]];
        value[places[i]] = 1;
      }
    },
  };
}

interface Spline {
  readonly values: Float64Array;
  readonly knots: Float64Array;
}

const hasSpread = ({ knots }: Spline): boolean => knots.length > 1;

/** Knots midway between equal counts and equal gaps, since either alone neglects a tail or the bulk. */
function knotsOf(sorted: Float64Array, count: number): Float64Array {
  const last = sorted.length - 1;
  const knots = [sorted[0]];
  for (let at = ROWS_PER_TERM, passed = 0; at <= last - ROWS_PER_TERM; at++) {
    const place = Math.floor(((count - 1) * (at / last + (sorted[at] - sorted[0]) / (sorted[last] - sorted[0]))) / 2);
    if (!(place > passed) || sorted[at] === knots.at(-1) || sorted[at] === sorted[last]) continue;
    knots.push(sorted[at]);
    [at, passed] = [at + ROWS_PER_TERM - 1, place];
  }
  return Float64Array.from(sorted[last] > sorted[0] ? [...knots, sorted[last]] : knots);
}

/** The gap between knots that holds a value, or the outermost one, whose line goes on. */
const gapOf = (knots: Float64Array, value: number): number => bisectRight(knots, value, 1, knots.length - 1) - 1;

const shareOf = (knots: Float64Array, gap: number, value: number): number =>
  (value - knots[gap]) / (knots[gap + 1] - knots[gap]);

/** Makes a curve level, at the height that it has at one value. */
export function levelCurve({ knots, first, stride }: SplineCurve, value: number, coefficients: Float64Array): void {
  const gap = gapOf(knots, value);
  const [share, at] = [shareOf(knots, gap, value), first + gap * stride];
  const height = (1 - share) * coefficients[at] + share * coefficients[at + stride];
  for (let knot = 0; knot < knots.length; knot++) coefficients[first + knot * stride] = height;
}

/** The transpose of `levelCurve`: it moves all of a curve's mass to one value. */
export function gatherCurve({ knots, first, stride }: SplineCurve, value: number, mass: Float64Array): void {
  const total = sum(knots, (_, knot) => mass[first + knot * stride]);
  for (let knot = 0; knot < knots.length; knot++) mass[first + knot * stride] = 0;
  const gap = gapOf(knots, value);
  const [share, at] = [shareOf(knots, gap, value), first + gap * stride];
  mass[at] = (1 - share) * total;
  mass[at + stride] = share * total;
}

/** Each function is 1 at its own knot and 0 at the others. */
function hats({ values, knots }: Spline): Sieve {
  return {
    size: knots.length,
    width: 2,
    curves: [{ values, knots, first: 0, stride: 1 }],
    write(rows, places, first, { index, value }) {
      for (let i = 0; i < rows.length; i++) {
        const [own, place] = [values[rows[i]], places[i]];
        const gap = gapOf(knots, own);
        const share = shareOf(knots, gap, own);
        index[place] = first + gap;
        index[place + 1] = first + gap + 1;
        value[place] = 1 - share;
        value[place + 1] = share;
      }
    },
  };
}

function tensor(left: Spline, right: Spline): Sieve {
  const across = right.knots.length;
  return {
    size: left.knots.length * across,
    width: 4,
    curves: [
      ...Array.from(left.knots, (_, j) => ({ ...right, first: j * across, stride: 1 })),
      ...Array.from(right.knots, (_, k) => ({ ...left, first: k, stride: across })),
    ],
    write(rows, places, first, { index, value }) {
      for (let i = 0; i < rows.length; i++) {
        const [x, y] = [left.values[rows[i]], right.values[rows[i]]];
        const [j, k] = [gapOf(left.knots, x), gapOf(right.knots, y)];
        const [u, v] = [shareOf(left.knots, j, x), shareOf(right.knots, k, y)];
        for (let corner = 0; corner < 4; corner++) {
          index[places[i] + corner] = first + (j + (corner >> 1)) * across + k + (corner & 1);
          value[places[i] + corner] = (corner >> 1 ? u : 1 - u) * (corner & 1 ? v : 1 - v);
        }
      }
    },
  };
}
