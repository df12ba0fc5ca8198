import { distributions } from '../../model/distributions.js';
import { strata, Tally, type Variable } from '../../model/strata.js';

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
  const [rows, columns] = [new Margin(first), new Margin(second)];
  let statistic = 0;
  let freedom = 0;
  let size = 0;
  for (const stratum of strata(observations, given)) {
    const n = stratum.length;
    const least = Math.sqrt(LEAST_EXPECTED * n);
    if (n < 2 * least) continue;
    const [rowTotals, columnTotals] = [rows.merge(stratum, least), columns.merge(stratum, least)];
    const width = columnTotals.length;
    if (rowTotals.length < 2 || width < 2) continue;
    const observed = new Int32Array(rowTotals.length * width);
    for (let i = 0; i < n; i++) observed[rows.groupOf(stratum[i]) * width + columns.groupOf(stratum[i])]++;
    observed.forEach((count, entry) => {
      const expected = (rowTotals[Math.floor(entry / width)] * columnTotals[entry % width]) / n;
      statistic += (((n - 1) / n) * (count - expected) ** 2) / expected;
    });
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

class Margin {
  private readonly tally: Tally;
  private readonly group: Int32Array;

  constructor(private readonly variable: Variable) {
    this.tally = new Tally(variable);
    this.group = new Int32Array(variable.size);
  }

  /** Joins neighbouring categories into groups of at least `least` observations, and returns their sizes. */
  merge(stratum: Int32Array, least: number): number[] {
    const { count, seen } = this.tally.of(stratum);
    const totals = [0];
    let left = stratum.length;
    for (const category of Int32Array.from(seen).sort()) {
      if (totals[totals.length - 1] >= least && left >= least) totals.push(0);
      this.group[category] = totals.length - 1;
      totals[totals.length - 1] += count[category];
      left -= count[category];
    }
    return totals;
  }

  groupOf(observation: number): number {
    return this.group[this.variable.category[observation]];
  }
}
