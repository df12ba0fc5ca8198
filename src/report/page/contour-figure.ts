import type { Benchmark, Evaluation, Verdict } from '../../inference/evaluation.js';
import { inlineData, type Layer } from '../figures/layer.js';
import { type Markup, markup } from '../figures/page.js';
import { marginLabels, spreadApart } from '../figures/references.js';
import { numberText } from '../figures/text.js';
import { DISTINCT, INK, themed } from '../figures/theme.js';
import { caseSides, gainName } from '../words/terms.js';
import { alongContour, contour, type FallingSurface, roundLevels, type Spot } from './contours.js';
import { GAMMA_TITLE, PANEL } from './line-figure.js';
import { drawn } from './parts.js';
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

const POSITION = { x: { field: 'x', type: 'quantitative' }, y: { field: 'y', type: 'quantitative' } } as const;

/**
 * The side of the gain that decides the verdict over (Γ, Δ), with the benchmarks and the region that overturns it.
 * There is no figure if no hidden factor moves it.
 */
export function contourFigure(evaluation: Evaluation, verdict: Verdict): Promise<Markup> | undefined {
  const { surface } = verdict;
  if (!surface) return undefined;
  const { scale, gainUnit } = unitsOf(evaluation);
  const deciding = verdict.verdict === 'worse' ? 'best' : 'worst';
  // An upper bound rises, so it is negated to fall like a lower one.
  const sign = caseSides(evaluation.outcome)[deciding] === 'upper' ? -1 : 1;
  const falling: FallingSurface = {
    xs: surface.gamma.map((gamma) => gammaPlace(gamma, surface)),
    ys: surface.delta.map(deltaPlace),
    values: surface.values.map((column) => column.map((value) => sign * scale * value)),
  };
  const isDecided = verdict.verdict !== 'undecided';
  const frontier = isDecided ? frontierPath(verdict, surface, contour(falling, 0)) : [];
  const tips = frontier.length > 1;
  const levels = roundLevels(falling.values.at(-1)!.at(-1)!, falling.values[0][0])
    .map((level) => ({ label: numberText(sign * level, 12), path: contour(falling, level) }))
    .filter(({ label, path }) => path.length > 1 && !(tips && label === '0'));
  const labelled = tips ? [...levels, { label: 'no difference', path: frontier }] : levels;
  if (labelled.length === 0) return undefined;
  const marked = evaluation.benchmarks
    .toSorted((a, b) => a.gamma.yardstick - b.gamma.yardstick || 0)
    .slice(-LETTERS.length);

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
    layer: [
      frame(surface),
      ...(tips ? [overturned, line(frontier, DISTINCT[1], 2.2)] : []),
      ...levels.map(({ path }) => line(path, '#8f8f8f', 0.8)),
      ...marginLabels(
        labelled.map(({ label, path }) => ({ label, value: path.at(-1)!.y })),
        [0, 1],
        PANEL,
      ),
      ...benchmarkLayers(marked, surface),
    ],
  });
  const key = marked.map(({ column, gamma }, place) => {
    const beyond = gammaPlace(gamma.yardstick, surface) > 1 && ' (its Γ is off the scale)';
    return markup`<span class="key"><strong>${LETTERS[place]}</strong> ${column}${beyond}</span>`;
  });
  return drawn(
    `${verdict.policy} under each Γ and Δ`,
    spec,
    `Each line joins hidden factors with the same ${deciding}-case ${gainName(evaluation.outcome)}${gainUnit && ` in${gainUnit}`}, before sampling error.`,
    isDecided && (tips ? 'Those that could overturn the verdict are shaded.' : 'None in view reaches 0.'),
    marked.length > 0 && markup`Diamonds mark the strength of recorded columns: ${key}`,
  );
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
      y: { ...POSITION.y, ...axis('Δ: shift in what follows', DELTA_TICKS, deltaPlace) },
    },
  };
}

/** A diamond for each benchmark, in order of Γ, joined to its letter above the panel. */
function benchmarkLayers(benchmarks: readonly Benchmark[], surface: Surface): Layer[] {
  const xs = benchmarks.map(({ gamma }) => Math.min(1, gammaPlace(gamma.yardstick, surface)));
  const spread = spreadApart(
    xs.map((x) => PANEL.width * x),
    LETTER_PITCH,
  );
  return benchmarks.map(({ delta }, i) => ({
    data: inlineData([{ x: xs[i], y: deltaPlace(delta.yardstick) }]),
    layer: [
      {
        mark: { type: 'rule', color: INK, strokeWidth: 0.5 },
        encoding: { ...POSITION, x2: { value: spread[i] }, y2: { value: -6 } },
      },
      { mark: { type: 'point', shape: 'diamond', filled: true, size: 70, opacity: 1, color: INK }, encoding: POSITION },
      { mark: { type: 'text', x: spread[i], y: -13, text: LETTERS[i], fontWeight: 'bold' } },
    ],
  }));
}
