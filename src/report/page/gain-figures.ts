// A policy's value and gain against Γ, and its gain against the horizon. No name of the user's is drawn in them.
import type { BoundRow, Compared, Estimate, Evaluation, Verdict } from '../../inference/evaluation.js';
import type { Markup } from '../figures/page.js';
import { limitText } from '../words/bounds-table.js';
import { formatFactor } from '../words/format.js';
import {
  baselineName,
  capitalised,
  caseSides,
  gainName,
  gainIntervalName,
  intervalName,
  sureGamma,
  widest,
} from '../words/terms.js';
import { GAMMA_TITLE, type Line, lineFigure, type LinePlot } from './line-figure.js';
import { drawn } from './parts.js';
import { unitsOf } from './values.js';

/** " with Δ = 2×", or nothing if no Δ was ever limited. */
export function withDelta({ bounds }: Evaluation, delta: number): string {
  if (delta < Infinity) return ` with Δ = ${limitText(delta)}`;
  return bounds.some((row) => row.delta < Infinity) ? ' with no limit on Δ' : '';
}

/** `rows` are one policy's at one Δ. */
export function valueFigure(evaluation: Evaluation, rows: readonly BoundRow[]): Promise<Markup> {
  const { logged, baseline, bootstrap } = evaluation;
  const { value, valueTitle } = unitsOf(evaluation);
  const { worst, best } = caseSides(evaluation.outcome);
  const references =
    value(logged.lower) === value(logged.upper)
      ? [{ label: 'current practice', value: logged.lower }]
      : [
          { label: 'current, at worst', value: logged[worst] },
          { label: 'current, at best', value: logged[best] },
        ];
  const plot = againstGamma(evaluation, rows, (row) => row);
  return drawn(
    `The value of ${rows[0].policy}${withDelta(evaluation, rows[0].delta)}`,
    lineFigure({ ...plot, yTitle: valueTitle, references: baseline === undefined ? references : [] }),
    'The value lies in the shaded range, between the worst and the best case, which are computed at the dots.',
    bootstrap && `Paler shading adds sampling error, out to the ${intervalName(evaluation)}.`,
    plot.lines.length > 2 && 'Dashes bound it if the factor is new at each step.',
  );
}

export function gainFigure(evaluation: Evaluation, verdict: Verdict, rows: readonly BoundRow[]): Promise<Markup> {
  const { outcome } = evaluation;
  const tipping = sureGamma(verdict);
  const isDecided = verdict.verdict !== 'undecided';
  return drawn(
    `The ${gainName(outcome)} from ${verdict.policy}${withDelta(evaluation, rows[0].delta)}`,
    lineFigure({
      ...againstGamma(evaluation, rows, ({ gain }) => gain),
      yTitle: unitsOf(evaluation).gainTitle,
      references: [{ label: 'no difference', value: 0 }],
      threshold: isDecided ? { label: `tips at ${formatFactor(tipping)}`, value: tipping } : undefined,
    }),
    `The same, less the value of ${baselineName(evaluation)}. ${outcome.better === 'higher' ? 'Above' : 'Below'} 0 is better.`,
    isDecided &&
      `The verdict “${verdict.verdict}” stands until the ${gainIntervalName(evaluation) ? 'paler ' : ''}shading reaches 0.`,
  );
}

function againstGamma(
  evaluation: Evaluation,
  rows: readonly BoundRow[],
  part: (compared: Compared) => Estimate,
): Omit<LinePlot, 'yTitle' | 'references'> {
  const { value, scale } = unitsOf(evaluation);
  const own = rows.map(part);
  const fresh = rows.flatMap((row) => (row.fresh ? [part(row.fresh)] : []));
  const differs = fresh.some(({ lower, upper }, i) => value(lower, upper) !== value(own[i].lower, own[i].upper));
  const lines = Object.entries(caseSides(evaluation.outcome)).flatMap(([name, side]): Line[] => [
    { label: `${name} case`, values: own.map((estimate) => estimate[side]) },
    ...(differs ? [{ label: `${name}, if new`, values: fresh.map((estimate) => estimate[side]), isDashed: true }] : []),
  ]);
  return { xTitle: GAMMA_TITLE, xs: rows.map(({ gamma }) => gamma), scale, lines, bands: [own.map(widest), own] };
}

export function horizonFigure(evaluation: Evaluation, { policy, overHorizon }: Verdict): Promise<Markup> | undefined {
  if (!overHorizon) return undefined;
  const { gamma, gains } = overHorizon;
  const { outcome, bootstrap } = evaluation;
  const { value, scale, gainTitle } = unitsOf(evaluation);
  const nominal = gains.map((gain) => gain.nominal);
  const confounded = gains.map((gain) => gain.confounded);
  const cases = Object.entries(caseSides(outcome)).map(([name, side]) => ({
    label: `${name} case`,
    values: confounded.map((range) => range[side]),
    isDashed: true,
  }));
  const isRange = nominal.some(({ lower, upper }) => value(lower) !== value(upper));
  const unconfounded = [
    { label: 'nothing hidden', values: nominal.map(({ lower }) => lower) },
    ...(isRange ? [{ label: 'nothing hidden', values: nominal.map(({ upper }) => upper) }] : []),
  ];
  return drawn(
    `The ${gainName(outcome)} from ${policy} over the horizon`,
    lineFigure({
      xTitle: 'Steps counted',
      xs: gains.map(({ horizon }) => horizon),
      areSteps: true,
      yTitle: gainTitle,
      scale,
      lines: [...cases, ...unconfounded],
      bands: [nominal.map(widest)],
      references: [{ label: 'no difference', value: 0 }],
    }),
    `${capitalised(gainName(outcome))} up to each step if nothing was hidden${bootstrap ? `, shaded to its ${intervalName(evaluation)}` : ''}.`,
    `Dashes bound it at Γ = ${formatFactor(gamma)}, before sampling error.`,
  );
}
