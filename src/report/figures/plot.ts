// The one way to draw a figure with axes: a grid of panels, each with its own y axis, over one legend.
import { axisEncoding, labelsOf, paddedExtent, type PlotAxis } from './axes.js';
import {
  type Curve,
  curveMarks,
  layerOf,
  marginMarks,
  type MarkRow,
  type Marks,
  type Reference,
  referenceMarks,
  type SeriesStyle,
  thresholdMarks,
} from './marks.js';
import { type Encoding, type Layer, PANEL_WIDTH, type Spec, themed, titleText } from './theme.js';

export interface PlotPanel {
  readonly title?: string;
  /** Lines under the title. */
  readonly subtitle?: readonly string[];
  readonly x: PlotAxis;
  /** Given only its title, the axis hugs what is drawn. */
  readonly y: PlotAxis | string;
  readonly curves?: readonly Curve[];
  /** Horizontal lines, named in the margin. */
  readonly references?: readonly Reference[];
  /** A vertical line. */
  readonly threshold?: Reference;
  /** Anything else, drawn on top. */
  readonly marks?: readonly Marks[];
}

export interface Plot {
  readonly panels: readonly PlotPanel[];
  readonly series: readonly SeriesStyle[];
  readonly legend?: { readonly title?: string; readonly columns?: number };
  /** A line above all the panels. */
  readonly heading?: string;
  readonly columns?: number;
  /** Of each panel. */
  readonly width?: number;
  readonly height?: number;
}

export function plotSpec(plot: Plot): Spec {
  const { panels, series, heading, columns = 2, width = PANEL_WIDTH, height = 200 } = plot;
  return themed({
    ...(heading && { title: { text: titleText(heading), fontWeight: 'normal', offset: 14 } }),
    params: [{ name: 'labels', value: series.map(({ label }) => label) }],
    columns,
    concat: panels.map(({ title, subtitle, ...panel }) => ({
      ...(title && { title: { text: titleText(title), subtitle: subtitle?.map(titleText) } }),
      width,
      height,
      layer: panelLayers(panel, { ...plot, width, height }),
    })),
  });
}

function panelLayers(panel: PlotPanel, plot: Plot & { width: number; height: number }): Layer[] {
  const { x, y, curves = [], references = [], threshold, marks = [] } = panel;
  const { shading, lines } = curveMarks(curves, plot.series);
  const heights = [...shading, ...lines, ...marks].flatMap(({ rows }) => rows.flatMap((row) => [row.y!, row.y2!]));
  const domain =
    typeof y === 'string' ? paddedExtent([...heights, ...references.map(({ value }) => value)]) : y.domain!;
  const pixel = (domain[1] - domain[0]) / plot.height;
  const ends = curves.flatMap(({ label, points }) => (label ? { label, value: points.at(-1)!.y! } : []));
  const drawn = [
    ...shading,
    ...referenceMarks(references, pixel),
    ...(threshold ? thresholdMarks(threshold) : []),
    ...lines,
    ...marks,
    ...marginMarks([...references, ...ends], pixel, plot.width),
  ];

  const axes = {
    x: axisEncoding('x', x),
    y: typeof y === 'string' ? valueEncoding(y, domain) : axisEncoding('y', y),
  } as Encoding;
  const labels = labelsOf(x);
  const stored = ({ series, ...row }: MarkRow): object => {
    const place = plot.series.findIndex(({ label }) => label === series);
    return {
      ...row,
      ...(x.scale === 'point' && 'x' in row && { x: labels[x.ticks.indexOf(row.x!)] }),
      ...(series !== undefined && { series: place, fill: place }),
    };
  };
  const layers = drawn
    .filter(({ rows }) => rows.length > 0)
    .map((own) => layerOf({ ...own, rows: own.rows.map(stored) }, { ...axes, ...seriesEncoding(plot, own.mark.type) }));
  // A panel with nothing to draw still has its axes.
  return layers.length > 0 ? layers : [{ data: { values: [] }, mark: 'rule', encoding: axes }];
}

function valueEncoding(title: string, domain: readonly number[]): Encoding['y'] {
  return {
    field: 'y',
    type: 'quantitative',
    title,
    scale: { domain: [...domain], nice: false },
    axis: { tickCount: 5 },
  };
}

/** In a spec a row's `series` is its place in the legend, which only lines and rules have. */
function seriesEncoding({ series, legend }: Plot, type: Marks['mark']['type']): Encoding {
  const shown = legend && {
    title: legend.title ?? null,
    columns: legend.columns,
    labelLimit: 0,
    labelExpr: 'labels[datum.value]',
  };
  const channel = <T>(range: T[]) =>
    ({
      field: 'series',
      type: 'nominal',
      scale: { domain: [...series.keys()], range },
      legend: shown ?? null,
    }) as const;
  const colour = channel(series.map((entry) => entry.colour));
  if (type === 'line') return { stroke: colour, strokeDash: channel(series.map(({ dash = [] }) => dash)) };
  // Vega-Lite merges the legends of one field, so the fill, which has none, reads a copy.
  return type === 'rule' ? { stroke: colour } : { fill: { ...colour, field: 'fill', legend: null } };
}
