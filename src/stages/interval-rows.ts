import type { Results } from '../engine/sheet.js';
import { confidenceInterval } from '../inference/interval.js';
import { numbersAt } from './collect.js';
import type { Estimation } from './estimate.js';
import type { Row } from './row.js';

/** A row for each cell of one data set whose estimate is known, with the interval from its replicates so far. */
export function intervalRows({ labels, units, cells, sheet }: Estimation, results: Results, level?: number): Row[] {
  const width = sheet.columns.length;
  return cells.flatMap(({ labels: own, column }): Row[] => {
    if (!results.settled[column]) return [];
    const shared = { ...labels, ...own };
    const failure = results.errors.get(column);
    if (failure) return [{ ...shared, error: failure.message }];

    const estimate = numbersAt(results, column, shared);
    const replicates: number[] = [];
    for (let cell = column + width; cell < results.size; cell += width) {
      // An interval from the replicates that happened to work could be far too narrow.
      const error = results.errors.get(cell);
      if (error) return [{ ...shared, ...estimate, error: `in a replicate: ${error.message}` }];
      if (results.settled[cell]) replicates.push(cell);
    }
    return [{ ...shared, ...estimate, ...intervals(estimate, replicates, results, level, units) }];
  });
}

/** One interval around `lower` and `upper`, or where an estimator returns neither, one around each of its numbers. */
function intervals(
  estimate: Record<string, number>,
  cells: number[],
  { values }: Results,
  level: number | undefined,
  units: number,
): Row {
  const around = (lowerName: string, upperName: string): Row => {
    const [lower, upper] = [lowerName, upperName].map((name) => (name in estimate ? values.get(name) : undefined));
    const replicates = cells.map((cell) => ({ lower: lower?.[cell], upper: upper?.[cell] }));
    if (replicates.some((replicate) => Number.isNaN(replicate.lower) || Number.isNaN(replicate.upper))) return {};
    return confidenceInterval({ lower: estimate[lowerName], upper: estimate[upperName] }, replicates, level, units);
  };
  if (cells.length === 0) return {};
  const limits =
    'lower' in estimate || 'upper' in estimate
      ? Object.entries(around('lower', 'upper'))
      : Object.keys(estimate).flatMap((name) => {
          const { ciLower, ciUpper } = around(name, name);
          return [[`${name}CiLower`, ciLower] as const, [`${name}CiUpper`, ciUpper] as const];
        });
  return Object.fromEntries(limits.filter(([, limit]) => limit !== undefined));
}
