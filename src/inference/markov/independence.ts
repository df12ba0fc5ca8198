import { strata, Tally, type Variable } from '../../model/strata.js';

/** Rare categories are merged until every cell expects this many, or the chi-squared law would not hold. */
const LEAST_EXPECTED = 2;

/** Pearson's test that two variables are independent given a third: its p-value, or none if nothing is testable. */
export function independenceTest(
  observations: Int32Array,
  given: Variable,
  first: Variable,
  second: Variable,
): number | undefined {
  const [rows, columns] = [new Margin(first), new Margin(second)];
  let statistic = 0;
  let freedom = 0;
  for (const stratum of strata(observations, given)) {
    const n = stratum.length;
    const least = Math.sqrt(LEAST_EXPECTED * n);
    if (n < 2 * least) continue;
    const [rowTotals, columnTotals] = [rows.merge(stratum, least), columns.merge(stratum, least)];
    const width = columnTotals.length;
    if (rowTotals.length < 2 || width < 2) continue;
    const observed = new Int32Array(rowTotals.length * width);
    for (let i = 0; i < n; i++) observed[rows.groupOf(stratum[i]) * width + columns.groupOf(stratum[i])]++;
    observed.forEach((count, cell) => {
      const expected = (rowTotals[Math.floor(cell / width)] * columnTotals[cell % width]) / n;
      statistic += (((n - 1) / n) * (count - expected) ** 2) / expected;
    });
    freedom += (rowTotals.length - 1) * (width - 1);
  }
  return freedom > 0 ? chiSquaredTail(statistic, freedom) : undefined;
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

/** P(χ² > statistic), as the sum of Poisson-like terms that whole and half degrees of freedom allow. */
export function chiSquaredTail(statistic: number, freedom: number): number {
  const x = statistic / 2;
  if (x <= 0) return 1;
  const isOdd = freedom % 2 === 1;
  let tail = isOdd ? erfc(Math.sqrt(x)) : 0;
  // Terms are kept as logarithms, since e^−x alone underflows for a large table.
  let logTerm = isOdd ? Math.log(2 * Math.sqrt(x / Math.PI)) - x : -x;
  for (let shape = isOdd ? 1.5 : 1; shape <= freedom / 2; shape++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log(x / shape);
  }
  return Math.min(1, tail);
}

/** Abramowitz and Stegun, formula 7.1.26; the error is below 1.5e-7. */
function erfc(x: number): number {
  const t = 1 / (1 + 0.3275911 * x);
  const terms = [0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429];
  return terms.reduceRight((sum, term) => t * (term + sum), 0) * Math.exp(-x * x);
}
