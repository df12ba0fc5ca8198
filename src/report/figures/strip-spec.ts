// A plot with a named row for each thing, such as a forest plot.
import type { Range } from '../../model/objective.js';
import { paddedExtent } from './axes.js';
import { layerOf, type Marks } from './marks.js';
import { type Encoding, MUTED, PANEL_WIDTH, type Spec, themed, titleText } from './theme.js';

/** A range drawn in one of four styles. With no width it is a dot. */
export interface Stroke extends Range {
  readonly kind: 'wide' | 'thin' | 'dot' | 'ring';
}

export interface Strip {
  readonly label: string;
  readonly colour: string;
  readonly strokes: readonly Stroke[];
}

export interface Strips {
  readonly axis: string;
  readonly rows: readonly Strip[];
  /** Values marked by a line through every row. */
  readonly rules: readonly number[];
}

const ROW_HEIGHT = 22;

const STYLES: Record<Stroke['kind'], Marks['mark']> = {
  wide: { type: 'rule', strokeWidth: 15, opacity: 0.28 },
  thin: { type: 'rule', strokeWidth: 2 },
  dot: { type: 'rule', strokeWidth: 8, strokeCap: 'round' },
  ring: { type: 'point', size: 80, stroke: MUTED, strokeWidth: 1, opacity: 1 },
};

export function stripExtent({ rows, rules }: Strips): [number, number] {
  const ends = rows.flatMap(({ strokes }) => strokes.flatMap(({ lower, upper }) => [lower, upper]));
  return paddedExtent([...ends, ...rules], 0.08);
}

export function stripSpec(strips: Strips): Spec {
  const { axis, rows, rules } = strips;
  const scaled: Encoding = {
    x: {
      field: 'x',
      type: 'quantitative',
      title: titleText(axis),
      scale: { domain: stripExtent(strips), nice: false },
      axis: { tickCount: 5 },
    },
    // Rows go by their places, since two may have the same label.
    y: {
      field: 'y',
      type: 'ordinal',
      title: null,
      scale: { domain: [...rows.keys()] },
      axis: { labelExpr: 'labels[datum.value]', labelLimit: 0, labelPadding: 6, ticks: false, domain: false },
    },
    color: { field: 'colour', type: 'nominal', scale: null },
  };
  const strokes = rows.flatMap(({ colour, strokes: own }, y) => own.map((stroke) => ({ ...stroke, y, colour })));
  const marks = Object.entries(STYLES).map(([kind, mark]) => ({
    mark,
    rows: strokes
      .filter((stroke) => stroke.kind === kind)
      .map(({ lower, upper, y, colour }) => (kind === 'ring' ? { x: lower, y } : { x: lower, x2: upper, y, colour })),
  }));
  // Not every program that shows a PDF draws a line of no length.
  const dots = strokes.filter(({ kind }) => kind === 'dot').map(({ lower: x, y, colour }) => ({ x, y, colour }));
  const layers: Marks<object>[] = [
    { mark: { type: 'rule' }, rows: rules.map((x) => ({ x })) },
    ...marks,
    { mark: { type: 'circle', size: 64 }, rows: dots },
  ];
  return themed({
    params: [{ name: 'labels', value: rows.map(({ label }) => label) }],
    width: PANEL_WIDTH,
    height: ROW_HEIGHT * rows.length,
    layer: layers.filter((own) => own.rows.length > 0).map((own) => layerOf(own, scaled)),
  });
}
