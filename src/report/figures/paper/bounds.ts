import { group } from 'd3-array';

import { boundPoint, curveFigure, type CurvePanel, type Point } from '../curves.js';
import { distinct } from '../layer.js';
import { numberText } from '../text.js';
import { DASHED, INK, orderedColours, type Spec } from '../theme.js';
import {
  byEnvironment,
  type Known,
  nameOf,
  percentileInterval,
  type Resampled,
  type Result,
  splitNominal,
} from './common.js';

export interface BoundsRows {
  /** Plain FQE, confounded FQE and the robust MDP. */
  readonly bounds: readonly Result[];
  readonly facts: readonly Known[];
  /** Some of the same, with the replicates for the paper's plain percentile bands. */
  readonly bands?: readonly Resampled[];
}

const seriesOf = (row: Result): string => (row.delta === undefined ? nameOf(row) : `Δ = ${numberText(row.delta)}`);

/** Lower bounds against Γ: the robust MDP at each Δ, and confounded FQE. */
export function boundsFigure({ bounds: rows, facts, bands = [] }: BoundsRows): Spec {
  const point = (row: Result): Point => {
    const band = bands.find((it) => it.env === row.env && it.gamma === row.gamma && seriesOf(it) === seriesOf(row));
    return boundPoint(row.gamma!, 'lower', { ...row, ciLower: band && percentileInterval(band.replicates)[0] });
  };
  const panels = byEnvironment(rows).map(([env, own]): CurvePanel => {
    const { nominal, bounds } = splitNominal(own);
    const { behaviourValue, trueValue } = facts.find((known) => known.env === env)!;
    return {
      title: env,
      x: { title: 'Γ', scale: 'log', ticks: [1, 1.5, 2, 3, 4, 6, 8, 10] },
      yTitle: 'Lower bound',
      curves: [...group(bounds, seriesOf)].map(([series, curve]) => ({ series, points: curve.map(point) })),
      references: [...nominal, { label: 'behaviour', value: behaviourValue }, { label: 'true', value: trueValue }],
    };
  });
  const deltas = distinct(rows.filter(({ delta }) => delta !== undefined).map(seriesOf));
  const colours = orderedColours(deltas.length);
  const series = [
    ...deltas.map((label, i) => ({ label, colour: colours[i] })),
    { label: nameOf({ estimator: 'confounded-fqe' }), colour: INK, dash: DASHED },
  ];
  const legendTitle = `Robust MDP with p = ${rows.find(({ p }) => p !== undefined)?.p} at each Δ, and confounded FQE`;
  return curveFigure(panels, { series, legendTitle, legendColumns: series.length, width: 235, height: 215 });
}
