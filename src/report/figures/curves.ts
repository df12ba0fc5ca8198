import { group } from 'd3-array';

import { inlineData, type Layer, paddedExtent } from './layer.js';
import {
  type Axis,
  type Layout,
  panelGrid,
  type Series,
  seriesEncodings,
  seriesFields,
  type Size,
  type Titled,
  xEncoding,
  yEncoding,
} from './panels.js';
import { type Reference, referenceLayers } from './references.js';
import { MUTED, type Spec } from './theme.js';

const DOT_SIZE = 16;

export interface Point {
  /** Text on a `point` axis. */
  readonly x: number | string;
  /** NaN leaves a gap. */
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
  /** The points that can be drawn. A curve takes a new number after any other, so that nothing is drawn through it. */
  const unbroken = (canDraw: (point: Point) => boolean): (Required<Point> & { curve: number })[] =>
    curves.flatMap(({ series, points }, place) => {
      const fields = seriesFields(layout, series);
      let curve = place;
      return points.flatMap((point) => {
        if (canDraw(point))
          return [{ ...fields, curve, x: point.x, y: point.y, low: point.low ?? NaN, high: point.high ?? NaN }];
        curve += curves.length;
        return [];
      });
    });
  const rows = unbroken(({ y }) => Number.isFinite(y));
  const bands = unbroken(({ y, low, high }) => [y, low, high].every(Number.isFinite));
  const domain = paddedExtent([
    ...rows.flatMap(({ y, low, high }) => [y, low, high]),
    ...references.map(({ value }) => value),
  ]);

  const [x, y, detail] = [xEncoding(axis), yEncoding(yTitle, domain), { field: 'curve' }];
  const { line, fill } = seriesEncodings(layout);
  // An area over a single x has no width.
  const pieces = [...group(bands, ({ curve }) => curve).values()];
  const bandOf = (type: 'bar' | 'area', own: typeof pieces): Layer[] => {
    const mark = type === 'bar' ? { type, size: 14, opacity: 0.2 } : { type, opacity: 0.2 };
    const encoding = { x, y: yEncoding(yTitle, domain, 'low'), y2: { field: 'high' }, fill, detail };
    return own.length > 0 ? [{ data: inlineData(own.flat()), mark, encoding }] : [];
  };
  const sizes = layout.series.map((series) => series.dotSize ?? DOT_SIZE);
  const dotSize = sizes.every((own) => own === DOT_SIZE) ? DOT_SIZE : { expr: `[${sizes.join()}][datum.series]` };
  const dots: Layer = { mark: { type: 'circle', size: dotSize, opacity: 1 }, encoding: { x, y, fill } };
  const lines: Layer = {
    data: inlineData(rows.map(({ low: _low, high: _high, ...row }) => row)),
    layer: [{ mark: 'line', encoding: { x, y, ...line, detail } }, ...(layout.dots ? [dots] : [])],
  };
  return [
    ...bandOf(
      'area',
      pieces.filter((piece) => piece.length > 1),
    ),
    ...bandOf(
      'bar',
      pieces.filter((piece) => piece.length === 1),
    ),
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

/**
 * The series restyled so that equal curves all show. Each is drawn over the one before, with shorter dashes of the same
 * period and smaller dots, so they appear as stripes and rings.
 */
export function withoutHiding(series: readonly Series[], panels: readonly CurvePanel[]): Series[] {
  const overlaid = new Set<string>();
  for (const { curves } of panels) {
    const [low, high] = paddedExtent(curves.flatMap(({ points }) => points.map(({ y }) => y)));
    const overlap = (a: Curve, b: Curve): boolean => {
      const heights = new Map(b.points.map(({ x, y }) => [x, y]));
      const meets = a.points.map(({ x, y }) => Math.abs(y - (heights.get(x) ?? NaN)) < (high - low) / 200);
      return meets.some((met, at) => met && (meets.length === 1 || meets[at + 1]));
    };
    for (const a of curves) {
      for (const b of curves) if (a.series !== b.series && overlap(a, b)) overlaid.add(a.series).add(b.series);
    }
  }
  const stack = series.filter(({ label }) => overlaid.has(label));
  return series.map((entry) => {
    const below = stack.indexOf(entry);
    if (below < 0) return entry;
    const above = stack.length - 1 - below;
    const diameter = 4 + above * Math.min(3, 12 / stack.length);
    return { ...entry, dash: below > 0 ? [4 * (above + 1), 4 * below] : [], dotSize: diameter ** 2 };
  });
}
