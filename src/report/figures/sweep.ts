import { counted } from '../../input/wording.js';
import { boundPoint, type Curve, curveFigure, type CurvePanel, withoutHiding } from './curves.js';
import { distinct } from './layer.js';
import { type Axis, axisThrough } from './panels.js';
import { isBlank, numberOf, type Row, Setting } from './settings.js';
import { numberText } from './text.js';
import { DISTINCT, orderedColours, type Spec } from './theme.js';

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

const SETTINGS = ['env', 'policy', 'estimator', 'delta', 'p', 'episodes', 'horizon', 'confoundedSteps', 'gamma'];
const Y_TITLES = { lower: 'Lower bound', upper: 'Upper bound', both: 'Bounds on the value' };
/** In pixels: a panel's usual width, a character of a label, and the room that a slanted label needs. */
const [WIDTH, CHARACTER, SLANTED] = [270, 6.5, 18];

/**
 * Bounds from tidy rows with `lower` and `upper`, shaded out to `ciLower` and `ciUpper` where rows have them. A row
 * with an `error` in their place leaves a gap.
 */
export function sweepFigure(tidyRows: readonly object[], options: SweepFigureOptions = {}): Spec {
  const rows = tidyRows as readonly Row[];
  const { by = SETTINGS, show = 'both' } = options;
  const facets = [options.facet ?? []].flat();
  const setting = (column: string): Setting => new Setting(column, rows);
  const varying = by.filter((column) => setting(column).varies);
  const free = varying.filter((column) => ![options.x, options.colour, ...facets].includes(column));
  const x = setting(options.x ?? ['gamma', ...free].find((c) => free.includes(c) && setting(c).isNumeric) ?? 'gamma');
  const colourColumn = options.colour ?? ['delta', 'estimator'].find((c) => c !== x.column && free.includes(c));
  const colour = colourColumn === undefined ? undefined : setting(colourColumn);
  const others = distinct([...facets, ...by]).filter((column) => column !== x.column && column !== colourColumn);
  const isPanel = (column: string): boolean => facets.includes(column) || varying.includes(column);

  const seriesIn = (own: readonly Row[]): [string, readonly Row[]][] => colour?.groups(own) ?? [['', own]];
  const axis = xAxis(x);
  const panels = divide(rows, others.filter(isPanel).map(setting)).map(({ titles, rows: own }): CurvePanel => {
    const curves = seriesIn(own).flatMap(([series, inSeries]) =>
      (show === 'both' ? (['lower', 'upper'] as const) : [show]).map((side): Curve => ({
        series,
        points: x
          .groups(inSeries)
          .flatMap(([, atValue]) =>
            atValue.flatMap((row) => axis.placesOf(row).map((at) => boundPoint(at, side, row))),
          ),
      })),
    );
    const [title, ...subtitle] = [titles[0], titles.slice(1).join(', '), ...notesOn(own)].filter(Boolean);
    return { title, subtitle: subtitle.length > 0 ? subtitle : undefined, x: axis, yTitle: Y_TITLES[show], curves };
  });

  const labels = seriesIn(rows).map(([label]) => label);
  const isOrdered = colour?.isNumeric || labels.length > DISTINCT.length;
  const colours = isOrdered ? orderedColours(labels.length) : DISTINCT;
  const series = labels.map((label, at) => ({ label, colour: colours[at] }));
  // One series has no legend to name it.
  const fixed = [
    ...others.filter((column) => !isPanel(column)).map(setting),
    ...(colour && labels.length === 1 ? [colour] : []),
  ];
  const heading = fixed.map((own) => own.fixedLabel(rows)).filter(Boolean);
  return curveFigure(panels, {
    heading: rows.length > 0 ? heading.join(', ') : 'No bounds to draw',
    series: withoutHiding(series, panels),
    columns: panels.length <= 4 ? 2 : 3,
    width: axis.slanted ? Math.max(WIDTH, SLANTED * axis.ticks.length) : WIDTH,
    dots: x.values.length <= 12 || rows.some(hasFailure),
    legendColumns: isOrdered ? 6 : 4,
  });
}

/** A panel for each combination of these settings' values. */
function divide(
  rows: readonly Row[],
  [setting, ...rest]: readonly Setting[],
): { titles: string[]; rows: readonly Row[] }[] {
  if (!setting) return [{ titles: [], rows }];
  const everywhere = rows.filter((row) => setting.isAbsentFrom(row));
  if (everywhere.length === rows.length) return divide(rows, rest);
  return setting
    .groups(rows.filter((row) => !setting.isAbsentFrom(row)))
    .flatMap(([title, own]) =>
      divide([...own, ...everywhere], rest).map((panel) => ({ ...panel, titles: [title, ...panel.titles] })),
    );
}

function xAxis(x: Setting): Axis & { placesOf(row: Row): readonly (number | string)[] } {
  const { title, values, column } = x;
  const names = values.length > 0 ? distinct(values.map((value) => x.text(value))) : [''];
  const isScale = x.isNumeric && values.length > 1 && values.every(Number.isFinite);
  const axis: Axis = isScale ? axisThrough(title, values as number[]) : { title, scale: 'point', ticks: names };
  const place = (value: unknown): number | string => (isScale ? numberOf(value) : x.text(value));
  return {
    ...axis,
    slanted: !isScale && names.length > 1 && names.some((name) => (name.length + 1) * CHARACTER > WIDTH / names.length),
    // A row without this setting, such as plain FQE against Γ, holds along the whole axis.
    placesOf: (row) => (isBlank(row[column]) ? axis.ticks : [place(row[column])]),
  };
}

const hasFailure = (row: Row): boolean => !isBlank(row.error);

/** How many data sets the points really rest on, and what failures cost. */
function notesOn(rows: readonly Row[]): string[] {
  const drawn = rows.filter((row) => !isBlank(row.lower ?? row.upper));
  const counts = drawn.flatMap(({ datasets, episodes }) =>
    numberOf(episodes) === Infinity ? [] : numberOf(datasets) || [],
  );
  const range = distinct([Math.min(...counts), Math.max(...counts)]).map((count) => numberText(count));
  const incomplete = drawn.filter(hasFailure).length;
  const missing = rows.filter(hasFailure).length - incomplete;
  return [
    counts.length > 0 && `mean of ${range.join(' to ')} data ${range.at(-1) === '1' ? 'set' : 'sets'}`,
    missing > 0 && `${counted(missing, 'point')} failed`,
    incomplete > 0 && `${counted(incomplete, 'point')} partly failed`,
  ].filter((note) => note !== false);
}
