import type { Benchmark, Evaluation, Verdict } from '../../inference/evaluation.js';
import { inlineData, type Layer } from '../figures/layer.js';
import { labelShifts, marginLabels } from '../figures/references.js';
import { numberText } from '../figures/text.js';
import { DISTINCT, INK, type Spec, themed } from '../figures/theme.js';
import { GAMMA_TITLE, PANEL } from './bounds-figure.js';
import { alongContour, contour, type FallingSurface, roundLevels, type Spot } from './contours.js';

type Surface = NonNullable<Verdict['surface']>;

const GAMMA_TICKS = [1, 1.5, 2, 3, 5, 10, 20, 50, 100];
const DELTA_TICKS = [1, 1.5, 2, 3, 5, 10, 30, Infinity];

/** Both axes run from 0 to 1. Γ's is logarithmic, and Δ's is squeezed so that it ends at infinity. */
const gammaPlace = (gamma: number, { gamma: axis }: Surface): number => Math.log(gamma) / Math.log(axis.at(-1)!);
const deltaPlace = (delta: number): number => 1 - 1 / Math.sqrt(delta);

const POSITION = { x: { field: 'x', type: 'quantitative' }, y: { field: 'y', type: 'quantitative' } } as const;

/**
 * The bound that decides the verdict over (Γ, Δ), with the benchmarks and, if it `tips` in view, the region that
 * overturns it. There is no figure if no hidden factor moves the bound.
 */
export function contourFigure(
  { logged, benchmarks }: Evaluation,
  verdict: Verdict,
): { spec: Spec; tips: boolean } | undefined {
  const { surface } = verdict;
  if (!surface) return undefined;
  // An upper bound rises, so it is negated to fall like a lower one.
  const [sign, rival] = verdict.verdict === 'worse' ? [-1, logged.lower] : [1, logged.upper];
  const falling: FallingSurface = {
    xs: surface.gamma.map((gamma) => gammaPlace(gamma, surface)),
    ys: surface.delta.map(deltaPlace),
    values: surface.values.map((column) => column.map((value) => sign * value)),
  };
  const levels = roundLevels(falling.values.at(-1)!.at(-1)!, falling.values[0][0])
    .map((level) => ({ label: numberText(sign * level, 12), path: contour(falling, level) }))
    .filter(({ path }) => path.length > 1);
  if (levels.length === 0) return undefined;
  const frontier =
    verdict.verdict === 'undecided' ? [] : frontierPath(verdict, surface, contour(falling, sign * rival));
  const tips = frontier.length > 1;
  const labelled = tips ? [...levels, { label: 'current practice', path: frontier }] : levels;

  const line = (path: readonly Spot[], color: string, strokeWidth: number): Layer => ({
    data: inlineData(path.map((spot, order) => ({ ...spot, order }))),
    mark: { type: 'line', color, strokeWidth },
    encoding: { ...POSITION, order: { field: 'order' } },
  });
  const overturned: Layer = {
    data: inlineData(frontier),
    mark: { type: 'area', color: DISTINCT[1], opacity: 0.14, orient: 'vertical' },
    encoding: { ...POSITION, y2: { datum: 1 } },
  };
  const spec = themed({
    ...PANEL,
    // Margins like those of the figure beside it, so that the two shrink alike on paper.
    autosize: 'none',
    padding: { left: 50, right: 105, top: 19, bottom: 42 },
    layer: [
      frame(surface),
      ...(tips ? [overturned, line(frontier, DISTINCT[1], 2.2)] : []),
      ...levels.map(({ path }) => line(path, '#8f8f8f', 0.8)),
      ...marginLabels(
        labelled.map(({ label, path }) => ({ label, value: path.at(-1)!.y })),
        [0, 1],
        PANEL,
      ),
      ...benchmarkLayers(benchmarks, surface),
    ],
  });
  return { spec, tips };
}

/** The tipping points found by root finding, joined by whichever interpolated ones agree with them. */
export function frontierPath(
  { frontier }: Pick<Verdict, 'frontier'>,
  surface: Surface,
  interpolated: readonly Spot[],
): Spot[] {
  const exact = frontier.map(({ gamma, delta }) => ({ x: gammaPlace(gamma, surface), y: deltaPlace(delta) }));
  const agrees = (spot: Spot): boolean => exact.every(({ x, y }) => y !== spot.y && (spot.x - x) * (spot.y - y) <= 0);
  return [...exact.filter(({ x }) => x <= 1), ...interpolated.filter(agrees)].sort(alongContour);
}

function frame(surface: Surface): Layer {
  const axis = (title: string, ticks: readonly number[], place: (tick: number) => number): object => {
    const values = ticks.map(place);
    const labelExpr = `${JSON.stringify(ticks.map((tick) => numberText(tick)))}[indexof(${JSON.stringify(values)}, datum.value)]`;
    return {
      title,
      scale: { domain: [0, 1], nice: false },
      axis: { values, tickCount: values.length, labelExpr, grid: false },
    };
  };
  const gammas = GAMMA_TICKS.filter((tick) => gammaPlace(tick, surface) <= 1);
  return {
    data: { values: [{ x: 0, y: 0 }] },
    mark: { type: 'point', opacity: 0 },
    encoding: {
      x: { ...POSITION.x, ...axis(GAMMA_TITLE, gammas, (tick) => gammaPlace(tick, surface)) },
      y: { ...POSITION.y, ...axis('Δ: shift in the odds of an outcome', DELTA_TICKS, deltaPlace) },
    },
  };
}

function benchmarkLayers(benchmarks: readonly Benchmark[], surface: Surface): Layer[] {
  const spots = benchmarks.map(({ column, gamma, delta }) => {
    const x = gammaPlace(gamma.yardstick, surface);
    return { x: Math.min(x, 1), y: deltaPlace(delta.yardstick), label: x > 1 ? `${column} (Γ is larger)` : column };
  });
  const shifts = labelShifts(spots.map(({ y }) => PANEL.height * (1 - y)));
  return spots.map((spot, i) => {
    const side = spot.x > 0.6 ? ({ align: 'right', dx: -8 } as const) : ({ align: 'left', dx: 8 } as const);
    // A label at the foot of the panel is lifted clear of the axis.
    const dy = shifts[i] + Math.min(0, ...spots.map(({ y }, j) => PANEL.height * y - shifts[j] - 7));
    return {
      data: inlineData([spot]),
      encoding: POSITION,
      layer: [
        { mark: { type: 'point', shape: 'diamond', filled: true, size: 90, opacity: 1, color: INK } },
        { mark: { type: 'text', ...side, dy, fontWeight: 'bold', limit: 140 }, encoding: { text: { field: 'label' } } },
      ],
    };
  });
}
