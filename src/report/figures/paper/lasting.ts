import { group } from 'd3-array';

import { curveFigure, type CurvePanel } from '../curves.js';
import { DISTINCT, type Spec } from '../theme.js';
import { byEnvironment, type Known, type Result } from './common.js';

const SERIES = {
  lasting: { label: 'A factor that lasts', colour: DISTINCT[0] },
  'any-confounder': { label: 'A factor that is fresh each step', colour: DISTINCT[1] },
};

export interface LastingRows {
  readonly bounds: readonly Result[];
  readonly facts: readonly Known[];
}

/** Both hidden factors' bounds against Γ, in worlds whose factor lasts, with each world's true value and true Γ. */
export function lastingFigure({ bounds, facts }: LastingRows, trueGamma: ReadonlyMap<string, number>): Spec {
  const panels = byEnvironment(bounds).map(([env, rows]): CurvePanel => ({
    title: env,
    x: { title: 'Γ', scale: 'linear', ticks: [1, 1.5, 2, 2.5] },
    yTitle: 'Bounds on survival',
    curves: [...group(rows, ({ estimator }) => SERIES[estimator as keyof typeof SERIES].label)].flatMap(
      ([series, own]) =>
        (['lower', 'upper'] as const).map((side) => ({
          series,
          points: own.map((row) => ({ x: row.gamma!, y: row[side]! })),
        })),
    ),
    references: [{ label: 'true', value: facts.find((known) => known.env === env)!.persistentTrueValue }],
    threshold: { label: `true Γ = ${trueGamma.get(env)!.toFixed(2)}`, value: trueGamma.get(env)! },
  }));
  return curveFigure(panels, { series: Object.values(SERIES), legendTitle: 'Bounds for' });
}
