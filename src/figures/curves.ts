import { inlineData, type Layer, literal, paddedExtent } from './layer.js';
import { type Reference, referenceLayers } from './references.js';
import { type Spec, themed } from './theme.js';

/** An entry of the legend. */
export interface Series {
  readonly label: string;
  readonly colour: string;
  readonly dash?: number[];
}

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

export interface XAxis {
  readonly title: string;
  readonly scale: 'linear' | 'log' | 'point';
  /** The axis runs from the first to the last. */
  readonly ticks: readonly (number | string)[];
}

export interface Panel {
  readonly title?: string;
  readonly subtitle?: string;
  readonly x: XAxis;
  readonly yTitle: string;
  readonly curves: readonly Curve[];
  readonly references?: readonly Reference[];
}

export interface CurveLayout {
  readonly series: readonly Series[];
  readonly legendTitle?: string;
  readonly legendColumns?: number;
  readonly columns?: number;
  readonly width?: number;
  readonly height?: number;
  /** Marks each computed point. */
  readonly dots?: boolean;
}

/** Panels of curves under one legend. Labels travel as data under fixed field names, never as Vega syntax. */
export function curveFigure(panels: readonly Panel[], layout: CurveLayout): Spec {
  const { columns = 2, width = 270, height = 200 } = layout;
  return themed({
    params: [{ name: 'labels', value: layout.series.map(({ label }) => label) }],
    columns,
    concat: panels.map((panel) => ({
      ...(panel.title && {
        title: { text: literal(panel.title), subtitle: panel.subtitle && literal(panel.subtitle), limit: width + 60 },
      }),
      width,
      height,
      layer: panelLayers(panel, { ...layout, width, height }),
    })),
  });
}

function panelLayers(panel: Panel, layout: CurveLayout & { width: number; height: number }): Layer[] {
  const { series, legendTitle = null, legendColumns = 5, dots } = layout;
  const { references = [] } = panel;
  const numberOf = new Map(series.map(({ label }, index) => [label, index]));
  const rows = panel.curves.flatMap(({ series: label, points }, curve) =>
    points.filter(({ y }) => Number.isFinite(y)).map((point) => ({ series: numberOf.get(label), curve, ...point })),
  );
  const bands = rows.filter(({ low, high }) => Number.isFinite(low) && Number.isFinite(high));
  const domain = paddedExtent([
    ...rows.map(({ y }) => y),
    ...bands.flatMap(({ low = NaN, high = NaN }) => [low, high]),
    ...references.map(({ value }) => value),
  ]);

  const x = xEncoding(panel.x);
  const y = {
    field: 'y',
    type: 'quantitative',
    title: panel.yTitle,
    scale: { domain },
    axis: { tickCount: 5 },
  } as const;
  const legend = { title: legendTitle, columns: legendColumns, labelExpr: 'labels[datum.value]', symbolOpacity: 1 };
  const bySeries = <T>(range: T[]): { field: string; type: 'nominal'; scale: { domain: number[]; range: T[] } } => ({
    field: 'series',
    type: 'nominal',
    scale: { domain: [...series.keys()], range },
  });
  const colours = bySeries(series.map(({ colour }) => colour));
  const dashes = bySeries(series.map(({ dash = [] }) => dash));
  const shown = series.length > 1 ? legend : null;
  const detail = { field: 'curve' };
  // Vega-Lite merges the legends of one field, so the fill, which has none, reads a copy.
  const fill = { ...colours, field: 'fill', legend: null };
  const transform = [{ calculate: 'datum.series', as: 'fill' }];

  const band: Layer = {
    data: inlineData(bands),
    transform,
    mark: { type: 'area', opacity: 0.18 },
    encoding: { x, y: { ...y, field: 'low' }, y2: { field: 'high' }, fill, detail },
  };
  const lines: Layer = {
    data: inlineData(rows.map(({ low: _low, high: _high, ...row }) => row)),
    transform,
    layer: [
      {
        mark: 'line',
        encoding: { x, y, stroke: { ...colours, legend: shown }, strokeDash: { ...dashes, legend: shown }, detail },
      },
      ...(dots ? [{ mark: { type: 'circle', size: 16, opacity: 1 }, encoding: { x, y, fill } } as const] : []),
    ],
  };
  return [...(bands.length > 0 ? [band] : []), ...referenceLayers(references, domain, layout), lines];
}

type XEncoding = NonNullable<NonNullable<Extract<Layer, { mark: unknown }>['encoding']>['x']>;

export function xEncoding({ title: name, scale, ticks }: XAxis): XEncoding {
  const title = literal(name);
  if (scale === 'point') {
    return {
      field: 'x',
      type: 'ordinal',
      title,
      sort: null,
      scale: { type: 'point', domain: [...ticks], padding: 0.2 },
    };
  }
  const values = ticks.map(Number);
  return {
    field: 'x',
    type: 'quantitative',
    title,
    scale: { type: scale, domain: [values[0], values[values.length - 1]], nice: false },
    axis: { values, format: ',~r', labelOverlap: 'greedy', labelSeparation: 4 },
  };
}
