import { boundPoint, type Curve, curveFigure, type CurvePanel } from './curves.js';
import { type Axis, axisThrough } from './panels.js';
import { distinct, groupBy } from './rows.js';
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

type Row = Readonly<Record<string, unknown>>;

const SETTINGS = ['env', 'policy', 'estimator', 'delta', 'p', 'episodes', 'horizon', 'confoundedSteps', 'gamma'];
const SYMBOLS = new Map([
  ['gamma', 'Γ'],
  ['delta', 'Δ'],
]);
const Y_TITLES = { lower: 'Lower bound', upper: 'Upper bound', both: 'Bounds on the value' };

/** Bounds from tidy rows with `lower` and `upper`, shaded out to `ciLower` and `ciUpper` where rows have them. */
export function sweepFigure(tidyRows: readonly object[], options: SweepFigureOptions = {}): Spec {
  const rows = tidyRows as readonly Row[];
  const { by = SETTINGS, show = 'both' } = options;
  const facets = [options.facet ?? []].flat();
  const varying = by.filter((column) => levels(rows, column).length > 1);
  const free = varying.filter((column) => ![options.x, options.colour, ...facets].includes(column));
  const x = options.x ?? ['gamma', ...free].find((c) => free.includes(c) && isNumeric(rows, c)) ?? 'gamma';
  const colour = options.colour ?? ['delta', 'estimator'].find((column) => column !== x && free.includes(column));
  const panelColumns = distinct([...facets, ...varying]).filter((column) => column !== x && column !== colour);

  const seriesOf = (row: Row): string => (colour ? settingText(row, colour) || `no ${nameOf(colour)}` : '');
  const labels = distinct(sortedBy(rows, colour).map(seriesOf));
  const ordered = (colour && isNumeric(rows, colour)) || labels.length > DISTINCT.length;
  const colours = ordered ? orderedColours(labels.length) : DISTINCT;
  const axis = xAxis(rows, x);
  const xOf = (row: Row): number | string => (axis.scale === 'point' ? cellText(row[x]) : numberOf(row[x]));

  const titlesOf = (row: Row): string[] => panelColumns.map((column) => settingText(row, column)).filter(Boolean);
  const groups = rows.length > 0 ? [...groupBy(rows, (row) => JSON.stringify(titlesOf(row))).values()] : [[]];
  const panels = groups.map((inPanel): CurvePanel => {
    const [first, ...rest] = titlesOf(inPanel[0] ?? {});
    const curves = [...groupBy(sortedBy(inPanel, x), seriesOf)].flatMap(([series, inSeries]) =>
      (show === 'both' ? (['lower', 'upper'] as const) : [show]).map((side): Curve => {
        // A row without this setting, such as plain FQE against Γ, holds along the whole axis.
        const points = inSeries.flatMap((row) =>
          (isBlank(row[x]) ? axis.ticks : [xOf(row)]).map((at) => boundPoint(at, side, row)),
        );
        return { series, points };
      }),
    );
    return { title: first, subtitle: rest.join(', ') || undefined, x: axis, yTitle: Y_TITLES[show], curves };
  });
  const series = labels.map((label, i) => ({ label, colour: colours[i] }));
  const columns = panels.length <= 4 ? 2 : 3;
  return curveFigure(panels, { series, columns, dots: levels(rows, x).length <= 12, legendColumns: ordered ? 6 : 4 });
}

function xAxis(rows: readonly Row[], column: string): Axis {
  const title = nameOf(column);
  const values = levels(sortedBy(rows, column), column).filter((value) => !isBlank(value));
  if (values.length > 0 && isNumeric(rows, column)) return axisThrough(title, distinct(values.map(numberOf)));
  return { title, scale: 'point', ticks: values.length > 0 ? distinct(values.map(cellText)) : [''] };
}

const nameOf = (column: string): string => SYMBOLS.get(column) ?? column;
const isBlank = (cell: unknown): boolean => cell === undefined || cell === null || cell === '';
const numberOf = (cell: unknown): number => (typeof cell === 'number' ? cell : cell === 'inf' ? Infinity : NaN);
const cellText = (cell: unknown): string =>
  Number.isNaN(numberOf(cell)) ? String(cell) : numberText(numberOf(cell), 12);
const levels = (rows: readonly Row[], column: string): unknown[] => distinct(rows.map((row) => row[column]));

function isNumeric(rows: readonly Row[], column: string): boolean {
  return rows.every((row) => isBlank(row[column]) || !Number.isNaN(numberOf(row[column])));
}

/** Names speak for themselves; a number needs its column. */
function settingText(row: Row, column: string): string {
  if (isBlank(row[column])) return '';
  return Number.isNaN(numberOf(row[column])) ? cellText(row[column]) : `${nameOf(column)} = ${cellText(row[column])}`;
}

/** Numbers ascend, with blanks last; names keep the order in which they came. */
function sortedBy(rows: readonly Row[], column?: string): readonly Row[] {
  if (!column || !isNumeric(rows, column)) return rows;
  const blank = (row: Row): number => Number(isBlank(row[column]));
  return rows.toSorted((a, b) => blank(a) - blank(b) || numberOf(a[column]) - numberOf(b[column]) || 0);
}
