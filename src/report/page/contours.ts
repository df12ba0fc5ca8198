import type { Benchmark, Evaluation, Verdict } from '../../inference/evaluation.js';
import type { Side } from '../../model/objective.js';
import type { PlotAxis } from '../figures/axes.js';
import { type Marks, spreadApart } from '../figures/marks.js';
import { INK } from '../figures/theme.js';
import { markup } from '../html.js';
import { numberText } from '../words/format.js';
import { caseSides, gainName, largestDelta, widest } from '../words/terms.js';
import { chart, type Chart } from './chart.js';
import { GAMMA_TITLE, PLOT_WIDTH } from './parts.js';
import { unitsOf } from './values.js';

type Surface = NonNullable<Verdict['surface']>;

const GAMMA_TICKS = [1, 1.5, 2, 3, 5, 10, 20, 50, 100];
const DELTA_TICKS = [1, 1.5, 2, 3, 5, 10, 30, Infinity];
/** Benchmarks are marked by letter, and no more than these fit above the panel. */
const LETTERS = 'ABCDEFGHIJ';
const LETTER_PITCH = 12;

/** Both axes run from 0 to 1. Γ's is logarithmic, and Δ's is squeezed so that it ends at infinity. */
const gammaPlace = (gamma: number, { gamma: axis }: Surface): number => Math.log(gamma) / Math.log(axis.at(-1)!);
const deltaPlace = (delta: number): number => 1 - 1 / Math.sqrt(delta);

/**
 * The side of the gain that decides the verdict over (Γ, Δ), with the benchmarks and the region that overturns it.
 * There is no figure if no hidden factor moves it.
 */
export function contourFigure(evaluation: Evaluation, verdict: Verdict): Chart | undefined {
  const { surface } = verdict;
  if (!surface) return undefined;
  const { scale, gainUnit } = unitsOf(evaluation);
  const deciding = verdict.verdict === 'worse' ? 'best' : 'worst';
  // An upper bound rises, so it is negated to fall like a lower one.
  const side = caseSides(evaluation.outcome)[deciding];
  const sign = side === 'upper' ? -1 : 1;
  const falling: FallingSurface = {
    xs: surface.gamma.map((gamma) => gammaPlace(gamma, surface)),
    ys: surface.delta.map(deltaPlace),
    values: surface.values.map((column) => column.map((value) => sign * scale * value)),
  };
  const isDecided = verdict.verdict !== 'undecided';
  const between = contour(falling, scale * samplingReach(verdict, side));
  const frontier = isDecided ? frontierPath(tippingPoints(evaluation, verdict), surface, between) : [];
  const tips = frontier.length > 1;
  const levels = roundLevels(falling.values.at(-1)!.at(-1)!, falling.values[0][0])
    .map((level) => ({ series: 'contour', label: numberText(sign * level, 12), points: contour(falling, level) }))
    .filter(({ points }) => points.length > 1);
  const overturned = frontier.map((spot) => ({ ...spot, lower: spot.y, upper: 1 }));
  const curves = tips ? [...levels, { series: 'frontier', label: 'verdict tips', points: overturned }] : levels;
  if (curves.length === 0) return undefined;
  const marked = evaluation.benchmarks
    .toSorted((a, b) => a.gamma.yardstick - b.gamma.yardstick || 0)
    .slice(-LETTERS.length);

  const gammas = GAMMA_TICKS.filter((tick) => gammaPlace(tick, surface) <= 1);
  const x = unitAxis(GAMMA_TITLE, gammas, (tick) => gammaPlace(tick, surface));
  const y = unitAxis('Δ: shift in what follows', DELTA_TICKS, deltaPlace);
  const key = marked.map(({ column, gamma }, place) => {
    const beyond = gammaPlace(gamma.yardstick, surface) > 1 && ' (its Γ is off the scale)';
    return markup`<span class="key"><strong>${LETTERS[place]}</strong> ${column}${beyond}</span>`;
  });
  const allowing = verdict.tippingGammaCi === undefined ? '' : ', allowing for sampling error';
  return chart(
    'contours',
    `${verdict.policy} under each Γ and Δ`,
    { x, y, curves, marks: benchmarkMarks(marked, surface) },
    `Each line joins hidden factors with the same ${deciding}-case ${gainName(evaluation.outcome)}${gainUnit && ` in${gainUnit}`}, before sampling error.`,
    isDecided &&
      (tips
        ? `Those that could overturn the verdict are shaded${allowing}.`
        : `None in view could overturn the verdict${allowing}.`),
    marked.length > 0 && markup`Diamonds mark the strength of recorded columns: ${key}`,
  );
}

/** How far the gain's interval reaches past a side of its bounds with no hidden factor. It changes slowly with Γ. */
function samplingReach({ nominal }: Verdict, side: Side): number {
  // Version 1 has no interval for a gain.
  const estimate = nominal?.gain.ciLower === undefined ? nominal : nominal.gain;
  return estimate ? Math.abs(widest(estimate)[side] - estimate[side]) : 0;
}

/** Where the verdict is known to tip, allowing for sampling error if the verdict does. */
function tippingPoints(evaluation: Evaluation, { frontier, tippingGammaCi }: Verdict): Verdict['frontier'] {
  if (tippingGammaCi === undefined) return frontier;
  const known = frontier.flatMap(({ delta, gammaCi }) => (gammaCi === undefined ? [] : { delta, gamma: gammaCi }));
  return known.length > 0 ? known : [{ delta: largestDelta(evaluation), gamma: tippingGammaCi }];
}

/** The tipping points found by root finding, continued at either end by the interpolated ones that agree with them. */
export function frontierPath(frontier: Verdict['frontier'], surface: Surface, interpolated: readonly Spot[]): Spot[] {
  const exact = frontier.map(({ gamma, delta }) => ({ x: gammaPlace(gamma, surface), y: deltaPlace(delta) }));
  const agrees = (spot: Spot): boolean => exact.every(({ x, y }) => y !== spot.y && (spot.x - x) * (spot.y - y) <= 0);
  const inView = exact.filter(({ x }) => x <= 1);
  const isOutside = ({ y }: Spot): boolean => inView.every((own) => own.y < y) || inView.every((own) => own.y > y);
  const path = [...inView, ...interpolated.filter(isOutside).filter(agrees)].sort(alongContour);
  if (path.length === 0) return [];
  // A stronger factor overturns whatever a weaker one does, so the path must reach the top and the right.
  const [first, last] = [path[0], path.at(-1)!];
  return [...(first.y < 1 ? [{ x: first.x, y: 1 }] : []), ...path, ...(last.x < 1 ? [{ x: 1, y: last.y }] : [])];
}

function unitAxis(title: string, values: readonly number[], place: (value: number) => number): PlotAxis {
  const labels = values.map((value) => numberText(value));
  return { title, scale: 'linear', ticks: values.map(place), labels, domain: [0, 1] };
}

/** A diamond for each benchmark, in order of Γ, joined to its letter above the panel. */
function benchmarkMarks(benchmarks: readonly Benchmark[], surface: Surface): Marks[] {
  const spots = benchmarks.map(({ gamma, delta }) => ({
    x: Math.min(1, gammaPlace(gamma.yardstick, surface)),
    y: deltaPlace(delta.yardstick),
  }));
  const above = spreadApart(
    spots.map(({ x }) => x),
    LETTER_PITCH / PLOT_WIDTH,
  );
  return [
    {
      mark: { type: 'rule', color: INK, strokeWidth: 0.5 },
      fixed: { y2: { value: -6 } },
      rows: spots.map((spot, i) => ({ ...spot, x2: above[i] })),
    },
    { mark: { type: 'point', shape: 'diamond', filled: true, size: 70, opacity: 1, color: INK }, rows: spots },
    { mark: { type: 'text', y: -13, fontWeight: 'bold' }, rows: above.map((x, i) => ({ x, text: LETTERS[i] })) },
  ];
}

/** Values on a grid, `values[i][j]` at `xs[i]` and `ys[j]`, that never rise along either axis. */
interface FallingSurface {
  readonly xs: readonly number[];
  readonly ys: readonly number[];
  readonly values: readonly (readonly number[])[];
}

interface Spot {
  readonly x: number;
  readonly y: number;
}

/** Left to right, and so top to bottom, which is the only way that such a surface's contour can run. */
const alongContour = (a: Spot, b: Spot): number => a.x - b.x || b.y - a.y;

/** Where the surface falls through `level`, on each line of the grid. Vega-Lite has no contour mark. */
export function contour({ xs, ys, values }: FallingSurface, level: number): Spot[] {
  const crossing = (positions: readonly number[], line: readonly number[]): number[] => {
    const after = line.findIndex((value) => value <= level);
    if (after < 1) return [];
    const share = (line[after - 1] - level) / (line[after - 1] - line[after]);
    return [positions[after - 1] + share * (positions[after] - positions[after - 1])];
  };
  return [
    ...xs.flatMap((x, i) => crossing(ys, values[i]).map((y) => ({ x, y }))),
    ...ys.flatMap((y, j) =>
      crossing(
        xs,
        values.map((column) => column[j]),
      ).map((x) => ({ x, y })),
    ),
  ].sort(alongContour);
}

/** Up to seven round numbers strictly between two others, or none if those are equal but for rounding. */
export function roundLevels(low: number, high: number): number[] {
  if (!(high - low > 1e-9 * Math.max(-low, high))) return [];
  const unit = 10 ** Math.floor(Math.log10((high - low) / 7));
  const step = unit * [1, 2, 5, 10].find((factor) => (high - low) / (unit * factor) <= 7)!;
  const first = Math.floor(low / step) + 1;
  return Array.from({ length: Math.ceil(high / step) - first }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}
