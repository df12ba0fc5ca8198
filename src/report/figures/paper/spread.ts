import { rangeFigure, type RangePanel } from '../ranges.js';
import type { Spec } from '../theme.js';
import { byEnvironment, estimatorSeries, nameOf, percentileInterval, type Resampled, splitNominal } from './common.js';

/** Box plots of each estimator's bootstrap replicates at each Γ. */
export function spreadFigure(rows: readonly Resampled[]): Spec {
  const panels = byEnvironment(rows).map(([env, own]): RangePanel => {
    const { nominal, bounds } = splitNominal(own);
    const ranges = bounds.map((row) => {
      const whiskers = percentileInterval(row.replicates);
      const dots = [...row.replicates].filter((value) => value < whiskers[0] || value > whiskers[1]);
      return {
        x: String(row.gamma),
        series: nameOf(row),
        box: percentileInterval(row.replicates, 0.5),
        whiskers,
        dots,
      };
    });
    return { title: env, xTitle: 'Γ', yTitle: 'Lower bound', ranges, references: nominal };
  });
  const series = estimatorSeries(splitNominal(rows).bounds);
  return rangeFigure(panels, { series, legendTitle: 'Only the first step confounded', width: 250 });
}
