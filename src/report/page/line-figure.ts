import { ticks } from 'd3-array';

import type { Range } from '../../model/objective.js';
import { inlineData, type Layer, paddedExtent } from '../figures/layer.js';
import { type Axis, axisThrough, xEncoding, yEncoding } from '../figures/panels.js';
import { marginLabels, type Reference } from '../figures/references.js';
import { DASHED, DISTINCT, INK, type Spec, themed } from '../figures/theme.js';

/** Two of these fit side by side on paper, and one on a phone. */
export const PANEL = { width: 235, height: 200 };
export const GAMMA_TITLE = 'Γ: shift in the odds of an action';

export interface Line {
  /** Written in the margin where the line ends. */
  readonly label?: string;
  readonly values: readonly number[];
  readonly isDashed?: boolean;
}

/** Each line and band has an entry for each of the ascending `xs`. */
export interface LinePlot {
  readonly xTitle: string;
  readonly xs: readonly number[];
  /** They count steps, so the axis is linear however far it runs. */
  readonly areSteps?: boolean;
  readonly yTitle: string;
  /** What every value is multiplied by. */
  readonly scale: number;
  readonly lines: readonly Line[];
  /** Shading, which is darker where bands overlap. */
  readonly bands: readonly (readonly Range[])[];
  readonly references: readonly Reference[];
  /** A vertical line, named above the panel if it is in view. */
  readonly threshold?: Reference;
}

/** Lines that are named where they end, over shaded bands. */
export function lineFigure(plot: LinePlot): Spec {
  const { xTitle, xs, areSteps, yTitle, scale, lines, bands, references, threshold } = plot;
  const axis = { ...axisThrough(xTitle, xs), ...(areSteps && stepAxis(xs[0], xs.at(-1)!)) };
  const scaled = ({ label, value }: Reference): Reference => ({ label, value: scale * value });
  const domain = paddedExtent(
    [
      ...lines.flatMap(({ values }) => values),
      ...bands.flat().flatMap(({ lower, upper }) => [lower, upper]),
      ...references.map(({ value }) => value),
    ].map((value) => scale * value),
  );
  const [x, y, color] = [xEncoding(axis), yEncoding(yTitle, domain), DISTINCT[0]];

  const band = (ranges: readonly Range[]): Layer => ({
    data: inlineData(
      ranges.map(({ lower, upper }, i) => ({ x: axis.place(xs[i]), y: scale * lower, y2: scale * upper })),
    ),
    // An area over a single x has no width.
    mark: xs.length > 1 ? { type: 'area', color, opacity: 0.14 } : { type: 'bar', size: 24, color, opacity: 0.14 },
    encoding: { x, y, y2: { field: 'y2' } },
  });
  const line = ({ values, isDashed }: Line): Layer => ({
    data: inlineData(values.map((value, i) => ({ x: axis.place(xs[i]), y: scale * value }))),
    mark: isDashed
      ? { type: 'line', color: INK, strokeWidth: 1, strokeDash: DASHED, point: xs.length === 1 && { color: INK } }
      : { type: 'line', color, point: xs.length <= 20 && { color, size: 16 } },
    encoding: { x, y },
  });
  const vertical = ({ label, value }: Reference): Layer => ({
    data: inlineData([{ x: value, label }]),
    encoding: { x },
    layer: [
      { mark: { type: 'rule', color: DISTINCT[1], strokeWidth: 1.2 } },
      { mark: { type: 'text', y: -8, align: 'left', dx: -2 }, encoding: { text: { field: 'label' } } },
    ],
  });
  const horizontal = ({ value }: Reference): Layer => ({
    data: inlineData([{ y: scale * value }]),
    mark: { type: 'rule', color: INK, strokeWidth: 0.8 },
    encoding: { y },
  });
  const ends = lines.flatMap(({ label, values }) => (label ? [{ label, value: values.at(-1)! }] : []));
  const isInView = threshold && axis.scale !== 'point' && threshold.value >= xs[0] && threshold.value <= xs.at(-1)!;
  return themed({
    ...PANEL,
    layer: [
      ...bands.map(band),
      ...references.map(horizontal),
      ...(isInView ? [vertical(threshold)] : []),
      ...lines.map(line),
      ...marginLabels([...references, ...ends].map(scaled), domain, PANEL),
    ],
  });
}

function stepAxis(first: number, last: number): Pick<Axis, 'scale' | 'ticks'> {
  const isClear = (step: number): boolean => Math.min(step - first, last - step) > (last - first) / 10;
  return { scale: 'linear', ticks: [first, ...ticks(first, last, 5).filter(Number.isInteger).filter(isClear), last] };
}
