import { counted } from '../../input/wording.js';
import { numberText } from '../words/format.js';
import { axisThrough, isSlanted, paddedExtent } from './axes.js';
import { type Curve, type CurvePoint, DOT_SIZE, type SeriesStyle } from './marks.js';
import { type Plot, type PlotPanel, plotSpec } from './plot.js';
import { isBlank, numberOf, Setting, type SweepRow } from './settings.js';
import { DISTINCT, orderedColours, PANEL_WIDTH, type Spec } from './theme.js';

export interface SweepFigureOptions {
  /** The column on the x axis: by default `gamma`, or else the first numeric one that varies. */
  readonly x?: string;
  /** The column that picks a curve's colour: by default `delta`, or else `estimator`. */
  readonly colour?: string;
  /** Columns that pick a panel. Any other column of `by` that varies does so too, so no curve mixes settings. */
  readonly facet?: string | readonly string[];
  /** The columns that tell rows apart. */
  readonly by?: readonly string[];
  readonly show?: 'lower' | 'upper' | 'both';
}

const SETTINGS = [
  'env',
  'policy',
  'estimator',
  'delta',
  'p',
  'episodes',
  'horizon',
  'discount',
  'confoundedSteps',
  'gamma',
];
const Y_TITLES = { lower: 'Lower bound', upper: 'Upper bound', both: 'Bounds on the value' };
/** The room that a slanted label needs, in pixels. */
const SLANTED = 18;
const SUBTITLE_CHARACTERS = 48;

/**
 * Bounds from tidy rows with `lower` and `upper`, shaded out to `ciLower` and `ciUpper` where rows have them. A row
 * with an `error` in their place leaves a gap.
 */
export function sweepFigure(rows: readonly object[], options: SweepFigureOptions = {}): Spec {
  return plotSpec(sweepPlot(rows as readonly SweepRow[], options));
}

export function sweepPlot(rows: readonly SweepRow[], options: SweepFigureOptions): Plot {
  const { by = SETTINGS, show = 'both' } = options;
  const facets = [options.facet ?? []].flat();
  const setting = (column: string): Setting => new Setting(column, rows);
  const varying = by.filter((column) => setting(column).varies);
  const free = varying.filter((column) => ![options.x, options.colour, ...facets].includes(column));
  const x = setting(options.x ?? ['gamma', ...free].find((c) => free.includes(c) && setting(c).isNumeric) ?? 'gamma');
  const colourColumn = options.colour ?? ['delta', 'estimator'].find((c) => c !== x.column && free.includes(c));
  const colour = colourColumn === undefined ? undefined : setting(colourColumn);
  const others = [...new Set([...facets, ...by])].filter((column) => column !== x.column && column !== colourColumn);
  const isPanel = (column: string): boolean => facets.includes(column) || varying.includes(column);

  const seriesIn = (own: readonly SweepRow[]): [string, readonly SweepRow[]][] => colour?.groups(own) ?? [['', own]];
  const axis = axisThrough(x.title, x.values.length > 0 ? x.values.map((value) => x.position(value)) : ['']);
  const hasPlace = (row: SweepRow): boolean => !isBlank(row[x.column]) || x.isAbsentFrom(row);
  const points = (own: readonly SweepRow[], side: 'lower' | 'upper'): CurvePoint[] =>
    x
      .groups(own)
      .flatMap(([, atValue]) => atValue)
      // A row without this setting, such as plain FQE against Γ, holds along the whole axis.
      .filter(hasPlace)
      .flatMap((row) =>
        (isBlank(row[x.column]) ? axis.ticks : [x.position(row[x.column])]).map((at) => pointOf(row, at, side)),
      );
  const sides = show === 'both' ? (['lower', 'upper'] as const) : [show];
  const panels = divide(rows, others.filter(isPanel).map(setting)).map(({ titles, rows: own }): PlotPanel => {
    const curves = seriesIn(own).flatMap(([series, its]) =>
      sides.map((side) => ({ series, points: points(its, side) })),
    );
    const unplaced = new Set(own.filter((row) => !hasPlace(row)).map(({ estimator }) => String(estimator)));
    const omissions = [...unplaced].map((estimator) => `not drawn: ${estimator} with ${x.label(undefined)}`);
    const [title, ...subtitle] = [titles[0], ...inLines(titles.slice(1)), ...notesOn(own), ...omissions].filter(
      Boolean,
    );
    return { title, subtitle: subtitle.length > 0 ? subtitle : undefined, x: axis, y: Y_TITLES[show], curves };
  });

  const labels = seriesIn(rows).map(([label]) => label);
  const isOrdered = colour?.isNumeric || labels.length > DISTINCT.length;
  const colours = isOrdered ? orderedColours(labels.length) : DISTINCT;
  const dotSize = x.values.length <= 12 ? DOT_SIZE : undefined;
  const series = labels.map((label, at) => ({ label, colour: colours[at], dotSize }));
  // One series has no legend to name it.
  const fixed = [
    ...others.filter((column) => !isPanel(column)).map(setting),
    ...(colour && labels.length === 1 ? [colour] : []),
  ];
  const heading = fixed.map((own) => own.fixedLabel(rows)).filter(Boolean);
  return {
    panels,
    series: withoutHiding(series, panels),
    legend: labels.length > 1 ? { columns: isOrdered ? 6 : 4 } : undefined,
    heading: rows.length > 0 ? heading.join(', ') : 'No bounds to draw',
    columns: panels.length <= 4 ? 2 : 3,
    width: Math.max(PANEL_WIDTH, isSlanted(axis) ? SLANTED * axis.ticks.length : 0),
  };
}

/** The labels with commas between them, in lines that fit a panel. No label is split or cut. */
function inLines(labels: readonly string[]): string[] {
  const lines: string[] = [];
  for (const label of labels) {
    const fits = lines.length > 0 && `${lines.at(-1)}, ${label}`.length <= SUBTITLE_CHARACTERS;
    lines.push(fits ? `${lines.pop()}, ${label}` : label);
  }
  return lines;
}

/** One side of the bounds, shaded out to its confidence limit if there is one. */
function pointOf(row: SweepRow, x: CurvePoint['x'], side: 'lower' | 'upper'): CurvePoint {
  const [y, ciLower, ciUpper] = [row[side], row.ciLower, row.ciUpper].map(numberOf);
  return side === 'lower' ? { x, y, lower: ciLower, upper: y } : { x, y, lower: y, upper: ciUpper };
}

/** A panel for each combination of these settings' values. */
function divide(
  rows: readonly SweepRow[],
  [setting, ...rest]: readonly Setting[],
): { titles: string[]; rows: readonly SweepRow[] }[] {
  if (!setting) return [{ titles: [], rows }];
  const everywhere = rows.filter((row) => setting.isAbsentFrom(row));
  if (everywhere.length === rows.length) return divide(rows, rest);
  return setting
    .groups(rows.filter((row) => !setting.isAbsentFrom(row)))
    .flatMap(([title, own]) =>
      divide([...own, ...everywhere], rest).map((panel) => ({ ...panel, titles: [title, ...panel.titles] })),
    );
}

const hasFailure = (row: SweepRow): boolean => !isBlank(row.error);

/** How many data sets the points really rest on, and what failures cost. */
function notesOn(rows: readonly SweepRow[]): string[] {
  const drawn = rows.filter((row) => !isBlank(row.lower ?? row.upper));
  const counts = drawn.flatMap(({ datasets, episodes }) =>
    numberOf(episodes) === Infinity ? [] : numberOf(datasets) || [],
  );
  const range = [...new Set([Math.min(...counts), Math.max(...counts)])].map((count) => numberText(count));
  const incomplete = drawn.filter(hasFailure).length;
  const missing = rows.filter(hasFailure).length - incomplete;
  return [
    counts.length > 0 && `mean of ${range.join(' to ')} data ${range.at(-1) === '1' ? 'set' : 'sets'}`,
    missing > 0 && `${counted(missing, 'point')} failed`,
    incomplete > 0 && `${counted(incomplete, 'point')} partly failed`,
  ].filter((note) => note !== false);
}

/**
 * The series restyled so that equal curves all show. Each is drawn over the one before, with shorter dashes of the same
 * period and smaller dots, so they appear as stripes and rings.
 */
function withoutHiding(series: readonly SeriesStyle[], panels: readonly PlotPanel[]): SeriesStyle[] {
  const overlaid = new Set<string>();
  for (const { curves = [] } of panels) {
    const [low, high] = paddedExtent(curves.flatMap(({ points }) => points.map(({ y }) => y!)));
    const overlap = (a: Curve, b: Curve): boolean => {
      const heights = new Map(b.points.map(({ x, y }) => [x, y]));
      const meets = a.points.map(({ x, y = NaN }) => Math.abs(y - (heights.get(x) ?? NaN)) < (high - low) / 200);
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
    return { ...entry, dash: below > 0 ? [4 * (above + 1), 4 * below] : [], dotSize: entry.dotSize && diameter ** 2 };
  });
}
