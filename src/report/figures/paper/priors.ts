import { group } from 'd3-array';

import { curveFigure, type CurvePanel } from '../curves.js';
import { distinct } from '../layer.js';
import { DASHED, orderedColours, type Spec } from '../theme.js';
import { byEnvironment, nameOf, type Result } from './common.js';

const TICKS = [0, 0.1, 0.2, 0.3, 0.4, 0.5];

const seriesOf = (row: Result): string => `${nameOf(row)}, Γ = Δ = ${row.gamma}`;

/** The robust MDP's lower bound against `p`, over the any-confounder bound, which has no `p`. */
export function priorsFigure(rows: readonly Result[]): Spec {
  const panels = byEnvironment(rows).map(([env, own]): CurvePanel => ({
    title: env,
    x: { title: 'p, the probability of the rarer level', scale: 'linear', ticks: TICKS },
    yTitle: 'Lower bound',
    curves: [...group(own, seriesOf)].map(([series, curve]) => ({
      series,
      points: curve.flatMap(({ p, lower }) => (p === undefined ? TICKS : [p]).map((x) => ({ x, y: lower! }))),
    })),
  }));
  const gammas = distinct(rows.map(({ gamma }) => gamma));
  const colours = orderedColours(gammas.length);
  const series = [...group(rows, seriesOf)].map(([label, [{ gamma, p }]]) => ({
    label,
    colour: colours[gammas.indexOf(gamma)],
    dash: p === undefined ? DASHED : undefined,
  }));
  return curveFigure(panels, { series, legendColumns: gammas.length });
}
