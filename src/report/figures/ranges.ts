import { distinct, inlineData, type Layer, paddedExtent } from './layer.js';
import {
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
import { INK, type Spec } from './theme.js';

/** A box, with optional whiskers and dots. Those of one `x` stand side by side, in the order of their series. */
export interface Range {
  readonly x: string;
  readonly series: string;
  readonly box: readonly [number, number];
  readonly whiskers?: readonly [number, number];
  readonly dots?: readonly number[];
}

export interface RangePanel extends Titled {
  readonly xTitle: string;
  readonly yTitle: string;
  readonly ranges: readonly Range[];
  readonly references?: readonly Reference[];
  /** Values that belong to one `x`, each drawn as a labelled line across its boxes. */
  readonly levels?: readonly (Reference & { readonly x: string })[];
}

const PITCH = 16;

export function rangeFigure(panels: readonly RangePanel[], layout: Layout): Spec {
  return panelGrid(panels, layout, (panel, size) => rangeLayers(panel, layout, size));
}

function rangeLayers(panel: RangePanel, layout: Layout, size: Size): Layer[] {
  const { ranges, references = [], levels = [] } = panel;
  const domain = paddedExtent([
    ...ranges.flatMap(({ box, whiskers = box, dots = [] }) => [...whiskers, ...dots]),
    ...[...references, ...levels].map(({ value }) => value),
  ]);
  const x = xEncoding({ title: panel.xTitle, scale: 'point', ticks: distinct(ranges.map((range) => range.x)) });
  const y = yEncoding(panel.yTitle, domain);
  const { line, fill } = seriesEncodings(layout);
  const xOffset = { expr: `${PITCH} * (datum.series - ${(layout.series.length - 1) / 2})` };
  const place = (range: Range): object => ({ x: range.x, ...seriesFields(layout, range.series) });
  const spans = (part: 'box' | 'whiskers', strokeWidth: number): Layer => ({
    data: inlineData(
      ranges.flatMap((range) => (range[part] ? [{ ...place(range), y: range[part][0], y2: range[part][1] }] : [])),
    ),
    mark: { type: 'rule', strokeWidth, xOffset },
    encoding: { x, y, y2: { field: 'y2' }, stroke: line.stroke },
  });
  const dots: Layer = {
    data: inlineData(ranges.flatMap((range) => (range.dots ?? []).map((value) => ({ ...place(range), y: value })))),
    mark: { type: 'circle', size: 8, opacity: 0.7, xOffset },
    encoding: { x, y, fill },
  };
  const reach = PITCH * layout.series.length;
  const across: Layer = {
    data: inlineData(levels.map(({ value, ...level }) => ({ ...level, y: value }))),
    encoding: { x, y },
    layer: [
      { mark: { type: 'tick', orient: 'horizontal', color: INK, opacity: 1, size: reach + 8, thickness: 1.6 } },
      { mark: { type: 'text', align: 'left', dx: reach / 2 + 7 }, encoding: { text: { field: 'label' } } },
    ],
  };
  return [...referenceLayers(references, domain, size), spans('whiskers', 1.2), spans('box', PITCH - 6), dots, across];
}
