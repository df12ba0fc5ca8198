import type { Config, TopLevelSpec } from 'vega-lite';

export type Spec = TopLevelSpec;
/** One entry of a Vega-Lite `layer` that draws a mark. */
export type Layer = Extract<Extract<Spec, { layer: unknown }>['layer'][number], { mark: unknown }>;
export type Encoding = NonNullable<Layer['encoding']>;

export const INK = '#1a1a1a';
export const MUTED = '#5c5c5c';
export const FONT_SIZE = 11;
export const PANEL_WIDTH = 270;
export const DASHED = [5, 3];
export const DOTTED = [1.5, 2.5];

/** Okabe and Ito's colour-blind-safe set, without its yellow, which is faint on white. */
export const DISTINCT = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#000000'];

/** Viridis from light to dark, without its palest end. Lightness alone carries the order, so it survives in grey. */
const VIRIDIS = ['#bddf26', '#7ad151', '#44bf70', '#22a884', '#21918c', '#2a788e', '#355f8d', '#414487', '#482475'];

/** Colours for `count` ordered values, darkest last. */
export function orderedColours(count: number): string[] {
  // A few curves can be told apart without the light colours, which are the hardest to see.
  const first = count <= 4 ? 2 : 0;
  const last = VIRIDIS.length - 1;
  return Array.from({ length: count }, (_, i) => viridis(last - ((last - first) * (count - 1 - i)) / (count - 1 || 1)));
}

function viridis(position: number): string {
  const share = position % 1;
  const channel = (stop: number, offset: number): number => parseInt(VIRIDIS[stop].slice(offset, offset + 2), 16);
  const mixed = [1, 3, 5].map((offset) =>
    Math.round((1 - share) * channel(Math.floor(position), offset) + share * channel(Math.ceil(position), offset)),
  );
  return `#${mixed.map((part) => part.toString(16).padStart(2, '0')).join('')}`;
}

const config: Config = {
  // Verdana has nearly DejaVu's widths, so the layout holds in a browser that lacks DejaVu.
  font: 'DejaVu Sans, Verdana, sans-serif',
  background: '#ffffff',
  padding: 8,
  // A label on every point would triple the SVG; the pages describe each figure as a whole.
  aria: false,
  view: { stroke: null },
  concat: { spacing: 24 },
  title: { anchor: 'start', frame: 'group', fontSize: FONT_SIZE + 1, color: INK, subtitleColor: MUTED, offset: 8 },
  axis: {
    domainColor: MUTED,
    tickColor: MUTED,
    tickSize: 4,
    gridColor: '#ececec',
    labelColor: INK,
    labelFontSize: FONT_SIZE - 1,
    labelFlush: false,
    titleColor: INK,
    titleFontSize: FONT_SIZE,
    titleFontWeight: 'normal',
    titlePadding: 7,
  },
  axisX: { labelAngle: 0 },
  legend: {
    orient: 'bottom',
    direction: 'horizontal',
    columnPadding: 10,
    rowPadding: 4,
    labelColor: INK,
    labelFontSize: FONT_SIZE,
    labelLimit: 300,
    symbolOpacity: 1,
    symbolSize: 250,
    symbolStrokeWidth: 2,
    titleColor: INK,
    titleFontSize: FONT_SIZE,
    titleFontWeight: 'normal',
    titleLimit: 500,
  },
  line: { strokeJoin: 'round' },
  circle: { opacity: 1 },
  rule: { color: MUTED },
  text: { color: INK, fontSize: FONT_SIZE - 1 },
};

/** A self-contained spec: it carries its data and the theme. */
export function themed(spec: Spec): Spec {
  return { $schema: 'https://vega.github.io/schema/vega-lite/v6.json', ...spec, config };
}

/**
 * Text fit for a title. Vega quotes a title into an expression, and its parser then takes "if" or "constructor" for
 * syntax and stops at a line separator. A trailing space, which is not drawn, prevents the first.
 */
export function titleText(text: string): string {
  return text === 'if' || text in Object.prototype ? `${text} ` : text.replaceAll(/[\u2028\u2029]/g, ' ');
}
