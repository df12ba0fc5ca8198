import { type Layer, literal } from './layer.js';
import { numberText, shortener } from './text.js';
import { type Spec, themed } from './theme.js';

/** An entry of the legend. */
export interface Series {
  readonly label: string;
  readonly colour: string;
  readonly dash?: number[];
  readonly dotSize?: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Layout extends Partial<Size> {
  readonly series: readonly Series[];
  /** A line above all the panels. */
  readonly heading?: string;
  readonly legendTitle?: string;
  readonly legendColumns?: number;
  readonly columns?: number;
}

export interface Titled {
  readonly title?: string;
  /** One line, or several. */
  readonly subtitle?: string | readonly string[];
}

/** A grid of panels under one legend. Labels travel as data under fixed field names, never as Vega syntax. */
export function panelGrid<P extends Titled>(
  panels: readonly P[],
  { series, heading, columns = 2, width = 270, height = 200 }: Layout,
  layersOf: (panel: P, size: Size) => Layer[],
): Spec {
  return themed({
    ...(heading && { title: { text: literal(heading), fontWeight: 'normal', offset: 14, limit: 900 } }),
    params: [{ name: 'labels', value: series.map(({ label }) => label) }],
    columns,
    concat: panels.map((panel) => ({
      ...(panel.title && {
        title: {
          text: literal(panel.title),
          subtitle:
            panel.subtitle &&
            (typeof panel.subtitle === 'string' ? literal(panel.subtitle) : panel.subtitle.map(literal)),
          limit: width + 60,
        },
      }),
      width,
      height,
      layer: layersOf(panel, { width, height }),
    })),
  });
}

type Encoding = NonNullable<Extract<Layer, { mark: unknown }>['encoding']>;

/** Encodings of a row's `series`, which is its place in the legend. */
export function seriesEncodings({ series, legendTitle, legendColumns = 5 }: Layout): {
  line: Pick<Encoding, 'stroke' | 'strokeDash'>;
  fill: Encoding['fill'];
} {
  const legend = { title: legendTitle ?? null, columns: legendColumns, labelExpr: 'labels[datum.value]' };
  const common = { field: 'series', type: 'nominal', legend: series.length > 1 ? legend : null } as const;
  const domain = [...series.keys()];
  const stroke = { ...common, scale: { domain, range: series.map(({ colour }) => colour) } };
  return {
    line: { stroke, strokeDash: { ...common, scale: { domain, range: series.map(({ dash = [] }) => dash) } } },
    // Vega-Lite merges the legends of one field, so the fill, which has none, reads a copy.
    fill: { ...stroke, field: 'fill', legend: null },
  };
}

/** The fields that `seriesEncodings` reads. */
export function seriesFields({ series }: Layout, label: string): { series: number; fill: number } {
  const place = series.findIndex((entry) => entry.label === label);
  return { series: place, fill: place };
}

export interface Axis {
  readonly title: string;
  readonly scale: 'linear' | 'log' | 'point';
  /** The axis runs from the first to the last. */
  readonly ticks: readonly (number | string)[];
  /** For a `point` axis whose labels would not fit side by side. */
  readonly slanted?: boolean;
}

/** An axis through ascending values. Infinity, or a lone value, has no place on a scale, so then they are spaced evenly. */
export function axisThrough(
  title: string,
  values: readonly number[],
): Axis & { place(value: number): number | string } {
  if (values.length < 2 || !values.every(Number.isFinite)) {
    const shorten = shortener(values);
    const place = (value: number): string => numberText(shorten(value), 12);
    return { title, scale: 'point', ticks: values.map(place), place };
  }
  const [first, last] = [values[0], values[values.length - 1]];
  const isWide = first > 0 && last >= 5 * first;
  const along = isWide ? Math.log : Number;
  const areApart = (from: number, to: number): boolean => along(to) - along(from) > (along(last) - along(first)) / 9;
  const ticks = [first];
  for (const value of values) if (areApart(ticks[ticks.length - 1], value) && areApart(value, last)) ticks.push(value);
  return { title, scale: isWide ? 'log' : 'linear', ticks: [...ticks, last], place: (value) => value };
}

export function xEncoding({ title, scale, ticks, slanted }: Axis): Encoding['x'] {
  const common = { field: 'x', title: literal(title) };
  if (scale === 'point') {
    return {
      ...common,
      type: 'ordinal',
      sort: null,
      scale: { type: 'point', domain: [...ticks], padding: 0.5 },
      ...(slanted && { axis: { labelAngle: -50, labelLimit: 240 } }),
    };
  }
  // A tick stands at the number that its label shows. Vega's own `format` would round labels to the ticks' mean step.
  const exact = ticks.map(Number);
  const values = exact.map(shortener(exact));
  const labelExpr = "format(datum.value, ',.12~r')";
  return {
    ...common,
    type: 'quantitative',
    scale: { type: scale, domain: [Math.min(...exact, ...values), Math.max(...exact, ...values)], nice: false },
    axis: { values, tickCount: values.length, labelExpr, labelOverlap: 'greedy', labelSeparation: 4 },
  };
}

export function yEncoding(title: string, domain: number[], field = 'y'): Encoding['y'] {
  return { field, type: 'quantitative', title, scale: { domain, nice: false, zero: false }, axis: { tickCount: 5 } };
}
