import { group } from 'd3-array';

import { type Curve, curveFigure, type CurvePanel } from '../curves.js';
import type { Axis } from '../panels.js';
import { INK, type Spec } from '../theme.js';
import { byEnvironment, estimatorSeries, type Known, nameOf, type Result } from './common.js';

export interface HorizonRows {
  readonly bounds: readonly Result[];
  /** For each environment at each horizon. */
  readonly facts: readonly Known[];
  /** A chain that never ends: confounded FQE at each horizon and the one before, and the steady-state bound. */
  readonly endless: readonly Result[];
}

const AXIS: Axis = { title: 'Horizon T', scale: 'log', ticks: [1, 2, 5, 10, 20, 50, 100, 200] };
const TRUE = 'True value';

/** Lower bounds against the horizon, and per step for a chain that never ends. */
export function horizonFigure({ bounds, facts, endless }: HorizonRows): Spec {
  const panels = byEnvironment(bounds).map(([env, rows]): CurvePanel => {
    const truth = facts
      .filter((known) => known.env === env)
      .map(({ horizon, trueValue }) => ({ x: horizon, y: trueValue }));
    const curves = [...curvesOf(rows, ({ lower }) => lower!), { series: TRUE, points: truth }];
    return { title: env, x: AXIS, yTitle: 'Value, or its lower bound', curves };
  });
  return curveFigure([...panels, ...perStepPanels(endless, new Set(facts.map(({ horizon }) => horizon)))], {
    series: [...estimatorSeries(bounds), { label: TRUE, colour: INK }],
    width: 235,
    height: 160,
  });
}

function perStepPanels(rows: readonly Result[], shown: ReadonlySet<number>): CurvePanel[] {
  const steady = rows.filter(({ estimator }) => estimator === 'steady-state');
  const before = ({ estimator, horizon }: Result): number =>
    horizon === 1 ? 0 : (rows.find((row) => row.estimator === estimator && row.horizon === horizon! - 1)?.lower ?? NaN);
  const panel = (subtitle: string, yTitle: string, valueOf: (row: Result) => number): CurvePanel => ({
    title: rows[0]?.env,
    subtitle,
    x: AXIS,
    yTitle,
    curves: curvesOf(
      rows.filter(({ horizon }) => shown.has(horizon!)),
      valueOf,
    ),
    references: steady.map(({ lower }) => ({ label: 'steady state', value: lower! })),
  });
  return [
    panel('mean reward per step', 'V(T) / T', ({ lower, horizon }) => lower! / horizon!),
    panel('reward that one more step adds', 'V(T) − V(T − 1)', (row) => row.lower! - before(row)),
  ];
}

function curvesOf(rows: readonly Result[], valueOf: (row: Result) => number): Curve[] {
  return [...group(rows, nameOf)].map(([series, curve]) => ({
    series,
    points: curve.map((row) => ({ x: row.horizon!, y: valueOf(row) })),
  }));
}
