// Ways to take rows as levels with no order: by a column of codes, or by the cells of several columns.
import { indices, sortByKey } from '../model/sort.js';
import type { CodedColumn } from './columns.js';

export interface Grouping {
  readonly group: Int32Array;
  readonly count: number;
}

/** Whole numbers may stand for wards or postcodes, and not measure anything. */
export function mayBeCodes(values: Float64Array): boolean {
  return values.every((value) => Number.isInteger(value) || Number.isNaN(value));
}

export function numbered(values: ArrayLike<number>): Grouping {
  const [known, group] = [new Map<number, number>(), new Int32Array(values.length)];
  for (let row = 0; row < group.length; row++) {
    group[row] = known.get(values[row]) ?? known.set(values[row], known.size).size - 1;
  }
  return { group, count: known.size };
}

/** The first of these columns crossed, as codes, up to `mostCells`. Absent unless two or more fit. */
export function crossed(columns: readonly CodedColumn[], mostCells: number): Float64Array | undefined {
  const values = new Float64Array(columns[0]?.codes.length ?? 0);
  let [cells, taken] = [1, 0];
  for (const { codes, size } of columns) {
    if ((cells *= size - 1) > mostCells) break;
    for (let row = 0; row < codes.length; row++) values[row] = values[row] * size + codes[row];
    taken++;
  }
  return taken > 1 ? values : undefined;
}

export function totalsBy({ group, count }: Grouping, values: Float64Array): Float64Array {
  const totals = new Float64Array(count);
  for (let row = 0; row < group.length; row++) totals[group[row]] += values[row];
  return totals;
}

/** The rows that one unit, such as an episode, has at one level. `levels` groups these visits in turn. */
export interface Visits extends Grouping {
  readonly levels: Grouping;
}

export function visitsTo(levels: Grouping, units: Grouping): Visits {
  const { sorted, keyStart } = sortByKey(indices(levels.group.length), levels.group, levels.count);
  const latest = new Int32Array(units.count).fill(-1);
  const [group, levelOf] = [new Int32Array(sorted.length), new Int32Array(sorted.length)];
  let count = 0;
  for (let level = 0, at = 0; level < levels.count; level++) {
    for (const first = count; at < keyStart[level + 1]; at++) {
      const unit = units.group[sorted[at]];
      if (latest[unit] < first) levelOf[(latest[unit] = count++)] = level;
      group[sorted[at]] = latest[unit];
    }
  }
  return { group, count, levels: { group: levelOf.subarray(0, count), count: levels.count } };
}

/** In standard errors. Levels that are all alike pass about one test in fifty. */
export const LEVELS_DIFFER = 2.1;

/** The variance of the levels' effects, and its standard error if there are none. */
export interface LevelVariance {
  readonly variance: number;
  readonly error: number;
}

/**
 * From how far the `weighted` residuals agree within levels. Only pairs of rows from different units count, since a lasting
 * hidden factor makes an episode agree with itself, and so with its own age or weight.
 */
export function levelVariance(visits: Visits, weight: Float64Array, weighted: Float64Array): LevelVariance {
  const [masses, totals] = [totalsBy(visits, weight), totalsBy(visits, weighted)];
  const mass = totalsBy(visits.levels, masses);
  const level = visits.levels.group;
  const overPairs = (values: Float64Array): number => {
    const earlier = new Float64Array(mass.length);
    let products = 0;
    for (let visit = 0; visit < values.length; visit++) {
      if (masses[visit] === 0) continue;
      products += (values[visit] * earlier[level[visit]]) / mass[level[visit]];
      earlier[level[visit]] += values[visit];
    }
    return products;
  };
  const pairs = overPairs(masses);
  const squares = totals.map((own, visit) => (own * own) / Math.sqrt(mass[level[visit]]));
  return { variance: overPairs(totals) / pairs, error: Math.sqrt(overPairs(squares)) / pairs };
}
