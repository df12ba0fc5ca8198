// The figures of the paper that have axes, from the rows that `pipelines/` gives them.
import { group } from 'd3-array';

import type { Facts } from '../../environments/truth.js';
import { quantile } from '../../inference/interval.js';
import { numberText } from '../words/format.js';
import type { PlotAxis } from './axes.js';
import type { Curve, CurvePoint, MarkRow, Marks, Reference, SeriesStyle } from './marks.js';
import { type PlotPanel, plotSpec } from './plot.js';
import { DASHED, DISTINCT, DOTTED, INK, MUTED, orderedColours, type Spec } from './theme.js';

/** The columns of the stages' rows that these figures read. */
export interface PaperRow {
  readonly env?: string;
  readonly estimator?: string;
  readonly persistent?: boolean;
  readonly gamma?: number;
  readonly delta?: number;
  readonly p?: number;
  readonly horizon?: number;
  readonly lower?: number;
  readonly upper?: number;
}

/** A lower bound with its bootstrap replicates, in ascending order. */
export interface ResampledRow extends PaperRow {
  readonly replicates: Float64Array;
}

interface WithFacts {
  readonly bounds: readonly PaperRow[];
  readonly facts: readonly Facts[];
}

/** The middle `share` of a bound's replicates. */
export function percentileInterval({ replicates }: ResampledRow, share = 0.95): [number, number] {
  return [quantile(replicates, (1 - share) / 2), quantile(replicates, (1 + share) / 2)];
}

/** An estimator has one look in every figure that does not colour by Δ. */
const ESTIMATORS: Readonly<Record<string, SeriesStyle>> = {
  fqe: { label: 'Nominal (FQE)', colour: MUTED, dash: DOTTED },
  'confounded-fqe': { label: 'Confounded FQE', colour: DISTINCT[0] },
  'robust-mdp': { label: 'Robust MDP', colour: DISTINCT[1] },
  'any-confounder': { label: 'Any confounder', colour: DISTINCT[2] },
  nkyb: { label: 'NKYB', colour: DISTINCT[5] },
};

const nameOf = ({ estimator }: PaperRow): string => ESTIMATORS[estimator!].label;
const estimatorsIn = (rows: readonly PaperRow[]): SeriesStyle[] => [
  ...new Set(rows.map((row) => ESTIMATORS[row.estimator!])),
];
const factsOn = (facts: readonly Facts[], name: string): Facts => facts.find(({ env }) => env === name)!;
const isBound = ({ estimator }: PaperRow): boolean => estimator !== 'fqe';

/** Plain FQE, as a line to compare the bounds with. */
function nominalIn(rows: readonly PaperRow[]): Reference[] {
  return rows.filter((row) => !isBound(row)).map(({ lower }) => ({ label: 'nominal', value: lower! }));
}

function panelsByEnvironment<R extends PaperRow>(
  rows: readonly R[],
  panelOf: (own: R[], env: string) => PlotPanel,
): PlotPanel[] {
  return [...group(rows, ({ env }) => env!)].map(([env, own]) => ({ title: env, ...panelOf(own, env) }));
}

function curvesOf(
  rows: readonly PaperRow[],
  seriesOf: (row: PaperRow) => string,
  pointsOf: (row: PaperRow) => CurvePoint | CurvePoint[],
): Curve[] {
  return [...group(rows, seriesOf)].map(([series, own]) => ({ series, points: own.flatMap(pointsOf) }));
}

/** Lower bounds against Γ: the robust MDP at each Δ, and confounded FQE. Those among `bands` are shaded. */
export function boundsFigure({ bounds, facts, bands = [] }: WithFacts & { bands?: readonly ResampledRow[] }): Spec {
  const seriesOf = (row: PaperRow): string => (row.delta === undefined ? nameOf(row) : `Δ = ${numberText(row.delta)}`);
  const pointOf = (row: PaperRow): CurvePoint => {
    const band = bands.find((it) => it.env === row.env && it.gamma === row.gamma && seriesOf(it) === seriesOf(row));
    return { x: row.gamma!, y: row.lower, lower: band && percentileInterval(band)[0], upper: row.lower };
  };
  const panels = panelsByEnvironment(bounds, (rows, env) => ({
    x: { title: 'Γ', scale: 'log', ticks: [1, 1.5, 2, 3, 4, 6, 8, 10] },
    y: 'Lower bound',
    curves: curvesOf(rows.filter(isBound), seriesOf, pointOf),
    references: [
      ...nominalIn(rows),
      { label: 'behaviour', value: factsOn(facts, env).behaviourValue },
      { label: 'true', value: factsOn(facts, env).trueValue },
    ],
  }));
  const robust = bounds.filter(({ delta }) => delta !== undefined);
  const deltas = [...new Set(robust.map(seriesOf))];
  const series = [
    ...orderedColours(deltas.length).map((colour, i) => ({ label: deltas[i], colour })),
    { ...ESTIMATORS['confounded-fqe'], colour: INK, dash: DASHED },
  ];
  const title = `Robust MDP with p = ${robust[0]?.p} at each Δ, and confounded FQE`;
  return plotSpec({ panels, series, legend: { title }, width: 235, height: 215 });
}

/** The robust MDP's lower bound against `p`, over the any-confounder bound, which has no `p`. */
export function priorsFigure(bounds: readonly PaperRow[]): Spec {
  const ticks = [0, 0.1, 0.2, 0.3, 0.4, 0.5];
  const seriesOf = (row: PaperRow): string => `${nameOf(row)}, Γ = Δ = ${row.gamma}`;
  const panels = panelsByEnvironment(bounds, (rows) => ({
    x: { title: 'p, the probability of the rarer level', scale: 'linear', ticks },
    y: 'Lower bound',
    curves: curvesOf(rows, seriesOf, ({ p, lower }) => (p === undefined ? ticks : [p]).map((x) => ({ x, y: lower }))),
  }));
  const gammas = [...new Set(bounds.map(({ gamma }) => gamma))];
  const series = [...group(bounds, seriesOf)].map(([label, [{ gamma, p }]]) => ({
    label,
    colour: orderedColours(gammas.length)[gammas.indexOf(gamma)],
    dash: p === undefined ? DASHED : undefined,
  }));
  return plotSpec({ panels, series, legend: { columns: gammas.length } });
}

/**
 * Lower bounds against the horizon, with `facts` at each. `endless` is a chain that never ends, drawn per step: confounded
 * FQE at each horizon and the one before, and the steady-state bound.
 */
export function horizonFigure({ bounds, facts, endless }: WithFacts & { endless: readonly PaperRow[] }): Spec {
  const x: PlotAxis = { title: 'Horizon T', scale: 'log', ticks: [1, 2, 5, 10, 20, 50, 100, 200] };
  const truth = { label: 'True value', colour: INK };
  const panels = panelsByEnvironment(bounds, (rows, name) => {
    const points = facts.filter(({ env }) => env === name).map((at) => ({ x: at.horizon, y: at.trueValue }));
    const curves = curvesOf(rows, nameOf, (row) => ({ x: row.horizon!, y: row.lower }));
    return { x, y: 'Value, or its lower bound', curves: [...curves, { series: truth.label, points }] };
  });
  const shown = endless.filter((row) => facts.some(({ horizon }) => horizon === row.horizon));
  const steady = endless.filter(({ estimator }) => estimator === 'steady-state');
  const valueAt = (steps: number): number => (steps && endless.find(({ horizon }) => horizon === steps)?.lower) ?? NaN;
  const perStep = (subtitle: string, y: string, rewardAt: (steps: number) => number): PlotPanel => ({
    title: endless[0]?.env,
    subtitle: [subtitle],
    x,
    y,
    curves: curvesOf(shown, nameOf, ({ horizon }) => ({ x: horizon!, y: rewardAt(horizon!) })),
    references: steady.map(({ lower }) => ({ label: 'steady state', value: lower! })),
  });
  panels.push(
    perStep('mean reward per step', 'V(T) / T', (steps) => valueAt(steps) / steps),
    perStep('reward that one more step adds', 'V(T) − V(T − 1)', (steps) => valueAt(steps) - valueAt(steps - 1)),
  );
  return plotSpec({ panels, series: [...estimatorsIn(bounds), truth], legend: {}, width: 235, height: 160 });
}

/** Both hidden factors' bounds against Γ, in worlds whose factor lasts, with each world's true value and true Γ. */
export function lastingFigure({ bounds, facts }: WithFacts, trueGamma: ReadonlyMap<string, number>): Spec {
  const lasting = { label: 'A factor that lasts', colour: DISTINCT[0] };
  const fresh = { label: 'A factor that is fresh each step', colour: DISTINCT[1] };
  const seriesOf = ({ estimator }: PaperRow): string => (estimator === 'lasting' ? lasting : fresh).label;
  const panels = panelsByEnvironment(bounds, (rows, env) => ({
    x: { title: 'Γ', scale: 'linear', ticks: [1, 1.5, 2, 2.5] },
    y: 'Bounds on survival',
    curves: [
      ...curvesOf(rows, seriesOf, ({ gamma, lower }) => ({ x: gamma!, y: lower })),
      ...curvesOf(rows, seriesOf, ({ gamma, upper }) => ({ x: gamma!, y: upper })),
    ],
    references: [{ label: 'true', value: factsOn(facts, env).persistentTrueValue }],
    threshold: { label: `true Γ = ${trueGamma.get(env)!.toFixed(2)}`, value: trueGamma.get(env)! },
  }));
  return plotSpec({ panels, series: [lasting, fresh], legend: { title: 'Bounds for' } });
}

const PITCH = 16;
const BAR = { type: 'rule', strokeWidth: PITCH - 6 } as const;

/** The marks of each series, moved sideways so that those at one `x` stand in a row. */
function dodged(series: readonly SeriesStyle[], mark: Marks['mark'], rows: readonly MarkRow[]): Marks {
  return { mark: { ...mark, xOffset: { expr: `${PITCH} * (datum.series - ${(series.length - 1) / 2})` } }, rows };
}

/** Box plots of each estimator's bootstrap replicates at each Γ. */
export function spreadFigure(resampled: readonly ResampledRow[]): Spec {
  const series = estimatorsIn(resampled.filter(isBound));
  const middle = (row: ResampledRow, share: number): MarkRow => {
    const [y, y2] = percentileInterval(row, share);
    return { x: row.gamma, y, y2, series: nameOf(row) };
  };
  const outliers = (row: ResampledRow): MarkRow[] => {
    const [low, high] = percentileInterval(row);
    return [...row.replicates]
      .filter((y) => y < low || y > high)
      .map((y) => ({ x: row.gamma, y, series: nameOf(row) }));
  };
  const panels = panelsByEnvironment(resampled, (rows) => {
    const bounds = rows.filter(isBound);
    const [whiskers, boxes] = [0.95, 0.5].map((share) => bounds.map((row) => middle(row, share)));
    return {
      x: { title: 'Γ', scale: 'point', ticks: [...new Set(bounds.map(({ gamma }) => gamma!))] },
      y: 'Lower bound',
      references: nominalIn(rows),
      marks: [
        dodged(series, { type: 'rule', strokeWidth: 1.2 }, whiskers),
        dodged(series, BAR, boxes),
        dodged(series, { type: 'circle', size: 8, opacity: 0.7 }, bounds.flatMap(outliers)),
      ],
    };
  });
  return plotSpec({ panels, series, legend: { title: 'Only the first step confounded' }, width: 250 });
}

/** Each estimator's bounds as a bar, against the true value, for both kinds of confounder. */
export function persistenceFigure({ bounds, facts }: WithFacts): Spec {
  const series = estimatorsIn(bounds);
  const [fresh, lasting] = ['is fresh each step', 'lasts the episode'];
  const reach = PITCH * series.length;
  const panels = panelsByEnvironment(bounds, (rows, env) => {
    const bars = rows.map((row) => ({
      x: row.persistent ? lasting : fresh,
      y: row.lower,
      y2: row.upper,
      series: nameOf(row),
    }));
    const truths = [
      { x: fresh, y: factsOn(facts, env).trueValue },
      { x: lasting, y: factsOn(facts, env).persistentTrueValue },
    ];
    return {
      x: { title: 'The confounder', scale: 'point', ticks: [fresh, lasting] },
      y: 'Bounds on the value',
      marks: [
        dodged(series, BAR, bars),
        {
          mark: { type: 'tick', orient: 'horizontal', color: INK, opacity: 1, size: reach + 8, thickness: 1.6 },
          rows: truths,
        },
        { mark: { type: 'text', text: 'true', align: 'left', dx: reach / 2 + 7 }, rows: truths },
      ],
    };
  });
  return plotSpec({ panels, series, legend: { title: 'At the true Γ and Δ' } });
}
