// What a panel is made of. Each function gives marks as plain rows, and `layerOf` turns those into Vega-Lite.
import { sort } from 'd3-array';

import type { Position } from './axes.js';
import { DASHED, DOTTED, type Encoding, FONT_SIZE, INK, type Layer, MUTED } from './theme.js';

/** How some curves look, and their entry in the legend. */
export interface SeriesStyle {
  readonly label: string;
  readonly colour: string;
  readonly dash?: number[];
  readonly width?: number;
  /** Marks each point with a dot of this area. */
  readonly dotSize?: number;
}

/** Each field but `series` sets the Vega-Lite channel of its name. */
export interface MarkRow {
  readonly x?: Position;
  readonly x2?: number;
  readonly y?: number;
  readonly y2?: number;
  readonly text?: string | readonly string[];
  /** A line's width or a dot's area. */
  readonly size?: number;
  readonly angle?: number;
  /** The rows that share a `detail` make one line or area, by `order` or else from left to right. */
  readonly detail?: number;
  readonly order?: number;
  /** The label of the series that colours it. */
  readonly series?: string;
}

/** Marks of one kind, whose rows all have the same fields. */
export interface Marks<Row = MarkRow> {
  readonly mark: Exclude<Layer['mark'], string | { type: 'boxplot' | 'errorbar' | 'errorband' }>;
  readonly rows: readonly Row[];
  /** Channels with one value for all rows. */
  readonly fixed?: Encoding;
}

const CHANNELS: Encoding = {
  x2: { field: 'x2' },
  y2: { field: 'y2' },
  text: { field: 'text' },
  size: { field: 'size', type: 'quantitative', scale: null },
  angle: { field: 'angle', type: 'quantitative', scale: null },
  detail: { field: 'detail' },
  order: { field: 'order' },
};

/** Labels travel as data under fixed field names, never as Vega syntax. `scaled` has the channels that need a scale. */
export function layerOf({ mark, rows, fixed }: Marks<object>, scaled: Encoding): Layer {
  // Ten significant digits are more than a figure shows, and keep its bytes the same across Node versions.
  const rounded = (value: unknown): unknown => (typeof value === 'number' ? Number(value.toPrecision(10)) : value);
  const values = rows.map((row) => Object.fromEntries(Object.entries(row).map(([k, v]) => [k, rounded(v)])));
  const channels = Object.entries({ ...CHANNELS, ...scaled });
  const encoding = Object.fromEntries(
    channels.filter(([, channel]) => (channel as { field: string }).field in rows[0]),
  );
  return { data: { values }, mark, encoding: { ...encoding, ...fixed } };
}

/** A line through `y`, shading from `lower` to `upper`, or both. A number that is missing or NaN leaves a gap. */
export interface CurvePoint {
  readonly x: Position;
  readonly y?: number;
  readonly lower?: number;
  readonly upper?: number;
}

export interface Curve {
  /** The label of one of the figure's series. Several curves may share it. */
  readonly series: string;
  readonly points: readonly CurvePoint[];
  /** Written in the margin where the line ends. */
  readonly label?: string;
}

export const DOT_SIZE = 16;
const LINE_WIDTH = 1.6;
const SHADE = 0.17;

/** A stretch of one point has no length, so its shading is a bar and its line a dot. */
export function curveMarks(
  curves: readonly Curve[],
  styles: readonly SeriesStyle[],
): Record<'shading' | 'lines', Marks[]> {
  const [areas, bars, lines, dots]: MarkRow[][] = [[], [], [], []];
  for (const { series, points } of curves) {
    const { width = LINE_WIDTH, dotSize } = styles.find(({ label }) => label === series)!;
    for (const stretch of stretches(points, ({ lower, upper }) => [lower, upper].every(Number.isFinite))) {
      const into = stretch.length > 1 ? areas : bars;
      into.push(...stretch.map(({ x, lower, upper }) => ({ x, y: lower, y2: upper, series, detail: into.length })));
    }
    for (const stretch of stretches(points, ({ y }) => Number.isFinite(y))) {
      lines.push(...stretch.map(({ x, y }) => ({ x, y, series, size: width, detail: lines.length })));
      if (dotSize || stretch.length === 1)
        dots.push(...stretch.map(({ x, y }) => ({ x, y, series, size: dotSize ?? DOT_SIZE })));
    }
  }
  return {
    shading: [
      { mark: { type: 'area', opacity: SHADE }, rows: areas },
      { mark: { type: 'bar', opacity: SHADE, size: 18 }, rows: bars },
    ],
    lines: [
      { mark: { type: 'line' }, rows: lines },
      { mark: { type: 'circle' }, rows: dots },
    ],
  };
}

/** The unbroken stretches of the points that can be drawn. */
function stretches(points: readonly CurvePoint[], canDraw: (point: CurvePoint) => boolean): CurvePoint[][] {
  const found: CurvePoint[][] = [[]];
  for (const point of points) {
    if (canDraw(point)) found.at(-1)!.push(point);
    else found.push([]);
  }
  return found;
}

/** A value that is marked by a named line. */
export interface Reference {
  readonly label: string;
  readonly value: number;
}

const REFERENCE_LOOKS = [{ color: INK }, { strokeDash: DOTTED }, { strokeDash: DASHED }];

/** Horizontal lines, each with its own dashes. `pixel` is how much of the y axis one pixel covers. */
export function referenceMarks(references: readonly Reference[], pixel: number): Marks[] {
  return references.flatMap(({ value }, i) => {
    // Two patterns of dashes on one spot would look like a third.
    if (references.slice(0, i).some((earlier) => Math.abs(earlier.value - value) < 0.1 * pixel)) return [];
    return {
      mark: { type: 'rule', strokeWidth: 0.8, ...REFERENCE_LOOKS[i % REFERENCE_LOOKS.length] },
      rows: [{ y: value }],
    };
  });
}

/** A vertical line, named above the panel. */
export function thresholdMarks({ label, value }: Reference): Marks[] {
  return [
    { mark: { type: 'rule', color: INK }, rows: [{ x: value }] },
    { mark: { type: 'text', y: -8 }, rows: [{ x: value, text: label }] },
  ];
}

/** Labels in the right margin that never overlap: each is moved just enough, and a leader joins it to its value. */
export function marginMarks(labels: readonly Reference[], pixel: number, width: number): Marks[] {
  const downward = sort(labels, ({ value }) => -value);
  const depths = spreadApart(
    downward.map(({ value }) => -value),
    (FONT_SIZE + 1) * pixel,
  );
  return [
    {
      mark: { type: 'rule', strokeWidth: 0.6 },
      fixed: { x: { value: width + 1 }, x2: { value: width + 9 } },
      rows: downward.map(({ value }, i) => ({ y: value, y2: -depths[i] })),
    },
    {
      mark: { type: 'text', align: 'left', color: MUTED, x: width + 11 },
      rows: downward.map(({ label }, i) => ({ y: -depths[i], text: label })),
    },
  ];
}

/** The positions nearest to ascending `wanted` ones that are at least `gap` apart (pool adjacent violators). */
export function spreadApart(wanted: readonly number[], gap: number): number[] {
  const blocks: { sum: number; size: number }[] = [];
  for (const [index, position] of wanted.entries()) {
    const block = { sum: position - index * gap, size: 1 };
    for (let last; (last = blocks.at(-1)) && last.sum / last.size > block.sum / block.size; blocks.pop()) {
      block.sum += last.sum;
      block.size += last.size;
    }
    blocks.push(block);
  }
  return blocks.flatMap(({ sum, size }) => Array<number>(size).fill(sum / size)).map((base, i) => base + i * gap);
}
