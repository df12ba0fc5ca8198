import { rangeFigure, type RangePanel } from '../ranges.js';
import type { Spec } from '../theme.js';
import { byEnvironment, estimatorSeries, type Known, nameOf, type Result } from './common.js';

const FRESH = 'is fresh each step';
const LASTING = 'lasts the episode';

export interface PersistenceRows {
  readonly bounds: readonly (Result & { readonly persistent?: boolean })[];
  readonly facts: readonly Known[];
}

/** Each estimator's bounds as a bar, against the true value, for both kinds of confounder. */
export function persistenceFigure({ bounds, facts }: PersistenceRows): Spec {
  const panels = byEnvironment(bounds).map(([env, rows]): RangePanel => {
    const { trueValue, persistentTrueValue } = facts.find((known) => known.env === env)!;
    return {
      title: env,
      xTitle: 'The confounder',
      yTitle: 'Bounds on the value',
      ranges: rows.map((row) => ({
        x: row.persistent ? LASTING : FRESH,
        series: nameOf(row),
        box: [row.lower!, row.upper!],
      })),
      levels: [
        { x: FRESH, label: 'true', value: trueValue },
        { x: LASTING, label: 'true', value: persistentTrueValue },
      ],
    };
  });
  const series = estimatorSeries(bounds);
  return rangeFigure(panels, { series, legendTitle: 'At the true Γ and Δ' });
}
