import { bisectLeft } from 'd3-array';

import { distributions } from '../../model/distributions.js';
import { gathered, indices, keyStarts } from '../../model/sort.js';
import { indicesWhere, type Variable } from '../../model/strata.js';

/** Rare categories are merged until every entry of a table expects this many, or the chi-squared law would not hold. */
const LEAST_EXPECTED = 2;

/** A test of no association, whose statistic is χ². */
export interface Test {
  readonly pValue: number;
  /** The same as a normal deviate, which still ranks tests whose p-values round to 0. */
  readonly deviate: number;
  readonly freedom: number;
  /** The observations that had any bearing on it. */
  readonly size: number;
}

/** Pearson's test that two variables are independent given a third, if anything is testable. */
export function independenceTest(
  observations: Int32Array,
  given: Variable,
  first: Variable,
  second: Variable,
): Test | undefined {
  const { start, firsts, seconds, counts } = byStratum(observations, given, first, second);
  const [rows, columns] = [new Margin(firsts, counts, first.size), new Margin(seconds, counts, second.size)];
  let statistic = 0;
  let freedom = 0;
  let size = 0;
  for (let stratum = 0; stratum < given.size; stratum++) {
    const [from, to] = [start[stratum], start[stratum + 1]];
    let n = 0;
    for (let i = from; i < to; i++) n += counts[i];
    const least = Math.sqrt(LEAST_EXPECTED * n);
    if (n === 0 || n < 2 * least) continue;
    const [rowTotals, columnTotals] = [rows.merge(from, to, n, least), columns.merge(from, to, n, least)];
    const width = columnTotals.length;
    if (rowTotals.length < 2 || width < 2) continue;
    const observed = new Int32Array(rowTotals.length * width);
    for (let i = from; i < to; i++) observed[rows.group[firsts[i]] * width + columns.group[seconds[i]]] += counts[i];
    for (let entry = 0; entry < observed.length; entry++) {
      const expected = (rowTotals[Math.floor(entry / width)] * columnTotals[entry % width]) / n;
      statistic += (((n - 1) / n) * (observed[entry] - expected) ** 2) / expected;
    }
    freedom += (rowTotals.length - 1) * (width - 1);
    size += n;
  }
  if (freedom === 0) return undefined;
  // Wilson and Hilferty's cube root.
  const deviate = (Math.cbrt(statistic / freedom) - 1 + 2 / (9 * freedom)) * Math.sqrt(4.5 * freedom);
  return { pValue: 1 - distributions.chisquare.cdf(statistic, freedom), deviate, freedom, size };
}

/** The least of several p-values, times their number (Bonferroni). It is 1 if nothing was testable. */
export function jointPValue(tests: readonly (Test | undefined)[]): number {
  const pValues = tests.flatMap((test) => (test ? [test.pValue] : []));
  return Math.min(1, ...pValues.map((pValue) => pValue * pValues.length));
}

/** The chance that a test at `level` finds an association of this strength (Cohen's w), by the normal approximation. */
export function power({ freedom, size }: Test, strength: number, level: number): number {
  const noncentrality = size * strength ** 2;
  const excess = freedom + noncentrality - distributions.chisquare.inv(1 - level, freedom);
  return distributions.normal.cdf(excess, 0, Math.sqrt(2 * freedom + 4 * noncentrality));
}

/** Pairs of categories in order of stratum, each with how many observations it stands for. */
type Cells = Record<'start' | 'firsts' | 'seconds' | 'counts', Int32Array>;

function byStratum(observations: Int32Array, given: Variable, first: Variable, second: Variable): Cells {
  const isTableSmall = given.size * first.size * second.size <= observations.length;
  return (isTableSmall ? tabulated : sorted)(observations, given, first, second);
}

function tabulated(observations: Int32Array, given: Variable, first: Variable, second: Variable): Cells {
  const area = first.size * second.size;
  const table = new Int32Array(given.size * area);
  for (let i = 0; i < observations.length; i++) {
    const at = observations[i];
    table[given.category[at] * area + first.category[at] * second.size + second.category[at]]++;
  }
  const cells = indicesWhere(table.length, (cell) => table[cell] > 0);
  return {
    start: indices(given.size + 1).map((stratum) => bisectLeft(cells, stratum * area)),
    firsts: cells.map((cell) => Math.floor((cell % area) / second.size)),
    seconds: cells.map((cell) => cell % second.size),
    counts: gathered(table, cells),
  };
}

/** A cell for each observation. Copying them once is faster than looking each row up again and again. */
function sorted(observations: Int32Array, { category, size }: Variable, first: Variable, second: Variable): Cells {
  const start = keyStarts(observations, category, size);
  const place = start.slice();
  const [firsts, seconds] = [new Int32Array(observations.length), new Int32Array(observations.length)];
  for (let i = 0; i < observations.length; i++) {
    const at = place[category[observations[i]]]++;
    firsts[at] = first.category[observations[i]];
    seconds[at] = second.category[observations[i]];
  }
  return { start, firsts, seconds, counts: new Int32Array(observations.length).fill(1) };
}

/** One side of each stratum's table in turn. */
class Margin {
  /** The row or column of the table that each category of the last stratum went to. */
  readonly group: Int32Array;
  private readonly count: Int32Array;
  private readonly seen: Int32Array;

  constructor(
    private readonly category: Int32Array,
    private readonly counts: Int32Array,
    size: number,
  ) {
    [this.group, this.count, this.seen] = Array.from({ length: 3 }, () => new Int32Array(size));
  }

  /** Joins neighbouring categories into groups of at least `least` observations, and returns their sizes. */
  merge(from: number, to: number, total: number, least: number): number[] {
    const { category, counts, group, count, seen } = this;
    let distinct = 0;
    for (let i = from; i < to; i++) {
      if (count[category[i]] === 0) seen[distinct++] = category[i];
      count[category[i]] += counts[i];
    }
    seen.subarray(0, distinct).sort();
    const totals = [0];
    for (let index = 0, left = total; index < distinct; count[seen[index++]] = 0) {
      if (totals[totals.length - 1] >= least && left >= least) totals.push(0);
      group[seen[index]] = totals.length - 1;
      totals[totals.length - 1] += count[seen[index]];
      left -= count[seen[index]];
    }
    return totals;
  }
}
