import { keyOf, type Row } from './row.js';

/** Keeps rounding from counting as a miss when an interval has no width. */
const ROUNDING = 1e-9;

/**
 * Where a sweep also has infinite data, `coverage` is 1 for each data set whose interval holds the infinite-data
 * bounds and 0 otherwise. Its mean over data sets is then the interval's coverage.
 */
export function withCoverage(rows: readonly Row[], columns: readonly string[]): readonly Row[] {
  const settings = columns.filter((column) => column !== 'episodes' && column !== 'dataset');
  const exact = new Map(
    rows
      .filter(({ episodes, error }) => episodes === Infinity && error === undefined)
      .map((row) => [keyOf(row, settings), row]),
  );
  if (exact.size === 0) return rows;
  return rows.map((row) => {
    const target = ('ciLower' in row || 'ciUpper' in row) && exact.get(keyOf(row, settings));
    if (!target) return row;
    const isMissed = exceeds(row.ciLower, target.lower) || exceeds(target.upper, row.ciUpper);
    const missesGain = exceeds(row.gainCiLower, target.gainLower) || exceeds(target.gainUpper, row.gainCiUpper);
    return { ...row, coverage: Number(!isMissed), ...('baseline' in row && { gainCoverage: Number(!missesGain) }) };
  });
}

function exceeds(value = NaN, limit = NaN): boolean {
  return value - limit > ROUNDING * Math.max(1, Math.abs(limit));
}
