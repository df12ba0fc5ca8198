import { inlineData, type Layer, paddedExtent } from './layer.js';
import {
  type Axis,
  type Layout,
  panelGrid,
  seriesEncodings,
  seriesFields,
  type Size,
  type Titled,
  xEncoding,
  yEncoding,
} from './panels.js';
import { type Reference, referenceLayers } from './references.js';
import { MUTED, type Spec } from './theme.js';

export interface Point {
  /** Text on a `point` axis. */
  readonly x: number | string;
  readonly y: number;
  /** The ends of a shaded band. */
  readonly low?: number;
  readonly high?: number;
}

export interface Curve {
  /** The label of one of the figure's series. Several curves may share it. */
  readonly series: string;
  readonly points: readonly Point[];
}

export interface CurvePanel extends Titled {
  readonly x: Axis;
  readonly yTitle: string;
  readonly curves: readonly Curve[];
  readonly references?: readonly Reference[];
  /** A vertical line, named above the panel. */
  readonly threshold?: Reference;
}

export interface CurveLayout extends Layout {
  /** Marks each computed point. */
  readonly dots?: boolean;
}

/** One side of the bounds, shaded out to its confidence limit if there is one. */
export function boundPoint(
  x: Point['x'],
  side: 'lower' | 'upper',
  row: Partial<Record<'lower' | 'upper' | 'ciLower' | 'ciUpper', number>>,
): Point {
  const y = row[side] ?? NaN;
  return side === 'lower' ? { x, y, low: row.ciLower, high: y } : { x, y, low: y, high: row.ciUpper };
}

export function curveFigure(panels: readonly CurvePanel[], layout: CurveLayout): Spec {
  return panelGrid(panels, layout, (panel, size) => curveLayers(panel, layout, size));
}

function curveLayers(
  { x: axis, yTitle, curves, references = [], threshold }: CurvePanel,
  layout: CurveLayout,
  size: Size,
): Layer[] {
  const rows = curves.flatMap(({ series, points }, curve) => {
    const fields = { ...seriesFields(layout, series), curve };
    return points
      .filter(({ y }) => Number.isFinite(y))
      .map(({ low = NaN, high = NaN, ...point }) => ({ ...fields, ...point, low, high }));
  });
  const bands = rows.filter(({ low, high }) => Number.isFinite(low) && Number.isFinite(high));
  const domain = paddedExtent([
    ...rows.flatMap(({ y, low, high }) => [y, low, high]),
    ...references.map(({ value }) => value),
  ]);

  const [x, y, detail] = [xEncoding(axis), yEncoding(yTitle, domain), { field: 'curve' }];
  const { line, fill } = seriesEncodings(layout);
  // An area over a single x has no width.
  const isNarrow = bands.every((point) => point.x === bands[0].x);
  const band: Layer = {
    data: inlineData(bands),
    mark: isNarrow ? { type: 'bar', size: 14, opacity: 0.2 } : { type: 'area', opacity: 0.2 },
    encoding: { x, y: yEncoding(yTitle, domain, 'low'), y2: { field: 'high' }, fill, detail },
  };
  const dots: Layer = { mark: { type: 'circle', size: 16, opacity: 1 }, encoding: { x, y, fill } };
  const lines: Layer = {
    data: inlineData(rows.map(({ low: _low, high: _high, ...row }) => row)),
    layer: [{ mark: 'line', encoding: { x, y, ...line, detail } }, ...(layout.dots ? [dots] : [])],
  };
  return [
    ...(bands.length > 0 ? [band] : []),
    ...referenceLayers(references, domain, size),
    ...(threshold ? [thresholdLayer(threshold, axis)] : []),
    lines,
  ];
}

function thresholdLayer({ label, value }: Reference, axis: Axis): Layer {
  return {
    data: inlineData([{ x: value, label }]),
    encoding: { x: xEncoding(axis) },
    layer: [
      { mark: { type: 'rule', color: MUTED, strokeWidth: 0.8 } },
      { mark: { type: 'text', y: -8 }, encoding: { text: { field: 'label' } } },
    ],
  };
}
