// One policy's bounds, as figures and tables. No name of the user's is drawn inside a figure.
import { group } from 'd3-array';

import type { BoundRow, Estimate, Evaluation, Verdict } from '../../inference/evaluation.js';
import { axisThrough, stepAxis } from '../figures/axes.js';
import type { PlotPanel } from '../figures/plot.js';
import { type Content, type Markup, markup } from '../html.js';
import {
  baselineRows,
  boundsColumns,
  gapText,
  limitText,
  valueColumns,
  type ValueRow,
  withDelta,
} from '../words/bounds-table.js';
import { formatFactor, tippingText } from '../words/format.js';
import {
  baselineName,
  caseSides,
  gainHeading,
  gainIntervalName,
  gainName,
  hasWidth,
  intervalName,
  isSingleDecision,
  seenFrom,
  showsFresh,
  sureGamma,
  widest,
} from '../words/terms.js';
import { chart, type Chart, drawnTogether } from './chart.js';
import { contourFigure } from './contours.js';
import { GAMMA_TITLE, NO_DIFFERENCE, section, sideBySide, table, tracer } from './parts.js';
import { unitsOf } from './values.js';

export function policyCharts(result: Evaluation, verdict: Verdict): Chart[] {
  const evaluation = seenFrom(result, verdict.policy);
  const rows = groupedByDelta(evaluation.bounds.filter(({ policy }) => policy === verdict.policy)).at(-1)!;
  return [
    valueFigure(evaluation, rows),
    gainFigure(evaluation, verdict, rows),
    contourFigure(evaluation, verdict),
    horizonFigure(evaluation, verdict),
  ].filter((own) => own !== undefined);
}

export function baselineCharts(evaluation: Evaluation): Chart[] {
  const rows = groupedByDelta(baselineRows(evaluation)).at(-1);
  return rows ? [valueFigure(evaluation, rows)] : [];
}

/** One policy's figures, at the Δ of its verdict, and the numbers at every Δ. */
export async function policySection(result: Evaluation, verdict: Verdict): Promise<Markup> {
  const evaluation = seenFrom(result, verdict.policy);
  const rows = evaluation.bounds.filter(({ policy }) => policy === verdict.policy);
  const byDelta = groupedByDelta(rows);
  const gap = gapText(rows, unitsOf(evaluation));
  return section(
    `Bounds on “${verdict.policy}”`,
    await drawnTogether(policyCharts(result, verdict)),
    sideBySide(
      byDelta.map((own) => boundsTable(evaluation, own)),
      frontierTable(verdict),
    ),
    gap && markup`<p>${gap}</p>`,
  );
}

/** A baseline other than current practice is confounded too, so it has bounds of its own. */
export async function baselineSection(evaluation: Evaluation): Promise<Content> {
  const byDelta = groupedByDelta(baselineRows(evaluation));
  if (byDelta.length === 0) return false;
  const columns = valueColumns(evaluation, unitsOf(evaluation).value);
  return section(
    `Bounds on the baseline, “${evaluation.baseline}”`,
    await drawnTogether(baselineCharts(evaluation)),
    sideBySide(byDelta.map((rows) => table(valueTitle(evaluation, rows[0]), rows, columns))),
    isSingleDecision(evaluation) &&
      markup`<p>Whatever a policy and the baseline do alike cancels, so their difference can be known better than either.</p>`,
  );
}

function groupedByDelta<Row extends ValueRow>(rows: readonly Row[]): Row[][] {
  const sorted = rows.toSorted((a, b) => a.delta - b.delta || a.gamma - b.gamma || 0);
  return [...group(sorted, ({ delta }) => delta).values()];
}

function valueTitle(evaluation: Evaluation, { policy, delta }: ValueRow): string {
  return `The value of ${policy}${withDelta(evaluation, delta)}`;
}

function boundsTable(evaluation: Evaluation, rows: readonly BoundRow[]): Markup {
  const { value, gain, gainUnit } = unitsOf(evaluation);
  return table(
    `${valueTitle(evaluation, rows[0])}, and its ${gainName(evaluation.outcome)}${gainUnit && ` in${gainUnit}`}`,
    rows,
    boundsColumns(evaluation, value, gain),
  );
}

function frontierTable({ policy, frontier }: Verdict): Content {
  return (
    frontier.some(({ gamma, gammaCi = gamma }) => gammaCi < Infinity) &&
    table(`Where ${policy} tips`, frontier, [
      ['Δ', ({ delta }) => limitText(delta)],
      frontier.every(({ gammaCi }) => gammaCi !== undefined) && ['Γ', ({ gammaCi }) => tippingText(gammaCi!)],
      ['Γ, before sampling error', ({ gamma }) => tippingText(gamma)],
    ])
  );
}

/** `rows` are one policy's at one Δ. */
function valueFigure(evaluation: Evaluation, rows: readonly (ValueRow & Pick<BoundRow, 'fresh'>)[]): Chart {
  const { logged, baseline, bootstrap } = evaluation;
  const { value, valueTitle: y, scale } = unitsOf(evaluation);
  const references = hasWidth(logged, value)
    ? Object.entries(caseSides(evaluation.outcome)).map(([name, side]) => ({
        label: `current, at ${name}`,
        value: scale * logged[side],
      }))
    : [{ label: 'current practice', value: scale * logged.lower }];
  const panel = againstGamma(evaluation, rows);
  return chart(
    'value',
    valueTitle(evaluation, rows[0]),
    { ...panel, y, references: baseline === undefined ? references : [] },
    'The value lies in the shaded range, between the worst and the best case, which are computed at the dots.',
    bootstrap && `Paler shading adds sampling error, out to the ${intervalName(evaluation)}.`,
    panel.curves.some(({ series }) => series === 'dashed') && 'Dashes bound it if the factor is new at each step.',
  );
}

function gainFigure(evaluation: Evaluation, verdict: Verdict, rows: readonly BoundRow[]): Chart {
  const { outcome } = evaluation;
  const panel = againstGamma(
    evaluation,
    rows.map(({ gamma, gain, fresh }) => ({ gamma, ...gain, fresh: fresh?.gain })),
  );
  const tipping = sureGamma(verdict);
  const isDecided = verdict.verdict !== 'undecided';
  const isInView = panel.x.scale !== 'point' && tipping >= rows[0].gamma && tipping <= rows.at(-1)!.gamma;
  const threshold = isDecided && isInView ? { label: `tips at ${formatFactor(tipping)}`, value: tipping } : undefined;
  return chart(
    'gain',
    `The ${gainName(outcome)} from ${verdict.policy}${withDelta(evaluation, rows[0].delta)}`,
    { ...panel, y: unitsOf(evaluation).gainTitle, references: NO_DIFFERENCE, threshold },
    `The same, less the value of ${baselineName(evaluation)}. ${outcome.better === 'higher' ? 'Above' : 'Below'} 0 is better.`,
    isDecided &&
      `The verdict “${verdict.verdict}” stands until the ${gainIntervalName(evaluation) ? 'paler ' : ''}shading reaches 0.`,
  );
}

function againstGamma(
  evaluation: Evaluation,
  own: readonly (Estimate & { gamma: number; fresh?: Estimate })[],
): Required<Pick<PlotPanel, 'x' | 'curves'>> {
  const { value, scale } = unitsOf(evaluation);
  const gammas = own.map(({ gamma }) => gamma);
  const { line, band } = tracer(gammas, scale);
  const fresh = showsFresh(evaluation) ? own.flatMap((row) => row.fresh ?? []) : [];
  const differs = fresh.some(({ lower, upper }, i) => value(lower, upper) !== value(own[i].lower, own[i].upper));
  const lines = Object.entries(caseSides(evaluation.outcome)).flatMap(([name, side]) => [
    line(`${name} case`, own, side),
    ...(differs ? [line(`${name}, if new`, fresh, side, 'dashed')] : []),
  ]);
  return { x: axisThrough(GAMMA_TITLE, gammas), curves: [band(own.map(widest)), band(own), ...lines] };
}

function horizonFigure(evaluation: Evaluation, { policy, overHorizon }: Verdict): Chart | undefined {
  if (!overHorizon) return undefined;
  const { gamma, gains } = overHorizon;
  const { outcome, bootstrap } = evaluation;
  const { value, scale, gainTitle } = unitsOf(evaluation);
  const horizons = gains.map(({ horizon }) => horizon);
  const { line, band } = tracer(horizons, scale);
  const nominal = gains.map((gain) => gain.nominal);
  const confounded = gains.map((gain) => gain.confounded);
  const isRange = nominal.some((range) => hasWidth(range, value));
  const curves = [
    band(nominal.map(widest)),
    ...Object.entries(caseSides(outcome)).map(([name, side]) => line(`${name} case`, confounded, side, 'dashed')),
    line('nothing hidden', nominal, 'lower'),
    ...(isRange ? [line('nothing hidden', nominal, 'upper')] : []),
  ];
  return chart(
    'horizon',
    `The ${gainName(outcome)} from ${policy} over the horizon`,
    { x: stepAxis('Steps counted', horizons), y: gainTitle, curves, references: NO_DIFFERENCE },
    `${gainHeading(outcome)} up to each step if nothing was hidden${bootstrap ? `, shaded to its ${intervalName(evaluation)}` : ''}.`,
    `Dashes bound it at Γ = ${formatFactor(gamma)}, before sampling error.`,
  );
}
