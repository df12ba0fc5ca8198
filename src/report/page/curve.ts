import type { Estimate, Evaluation, Verdict } from '../../inference/evaluation.js';
import { axisThrough, stepAxis } from '../figures/axes.js';
import type { Curve } from '../figures/marks.js';
import { type Content, markup } from '../html.js';
import { spanText } from '../words/bounds-table.js';
import { curveTable, curveText, horizonName, rowAt, verdictIn } from '../words/parts.js';
import { baselineName, gainIntervalName, gainName, hasWidth, modestGamma, widest } from '../words/terms.js';
import { chart, type Chart, drawnTogether } from './chart.js';
import { NO_DIFFERENCE, section, table, tracer } from './parts.js';
import { unitsOf } from './values.js';

export async function curveSection(evaluation: Evaluation, verdict: Verdict): Promise<Content> {
  if (!evaluation.curve) return false;
  const { value, gain, unitNote } = unitsOf(evaluation);
  const { rows, columns } = curveTable(evaluation, verdict.policy, value, gain);
  return section(
    `“${verdict.policy}” over time`,
    await drawnTogether(curveCharts(evaluation, verdict)),
    table(`Each horizon if nothing was hidden${unitNote}`, rows, columns),
    markup`<p class="note">${curveText(evaluation)}</p>`,
  );
}

/** Both policies' values at each horizon, and their difference. */
export function curveCharts(evaluation: Evaluation, { policy }: Verdict): Chart[] {
  const { curve, outcome } = evaluation;
  if (!curve) return [];
  const { value, scale, valueTitle, gainTitle } = unitsOf(evaluation);
  const horizons = curve.map(({ horizon }) => horizon);
  const x = (horizons.includes(Infinity) ? axisThrough : stepAxis)(horizonName(evaluation), horizons);
  const { line, band } = tracer(horizons, scale);
  const gamma = modestGamma(evaluation);
  const nominal = curve.map((part) => verdictIn(part, policy).nominal!);
  const confounded = curve.map((part, at) => rowAt(part, policy, gamma) ?? nominal[at]);

  const traced = (label: string, plain: readonly Estimate[], bounded: readonly Estimate[], series = 'solid'): Curve[] =>
    [
      band(bounded.map(widest)),
      band(plain.map(widest)),
      line(label, plain, 'upper'),
      ...(plain.some((range) => hasWidth(range, value)) ? [line(label, plain, 'lower')] : []),
    ].map((own) => ({ ...own, series }));
  const interval = gainIntervalName(evaluation);
  const caption = [
    `Lines assume no hidden factor${interval ? `, and are shaded to the ${interval} at each horizon` : ''}.`,
    gamma && `Paler shading runs ${spanText(evaluation, gamma)}.`,
  ];
  const baselines = confounded.map((row, at) => row.baseline ?? nominal[at].baseline);
  const values = [
    ...traced(
      'baseline',
      nominal.map((row) => row.baseline),
      baselines,
      'baseline',
    ),
    ...traced('policy', nominal, confounded),
  ];
  const gains = traced(
    gainName(outcome),
    nominal.map((row) => row.gain),
    confounded.map((row) => row.gain),
  );
  return [
    chart(
      'curves',
      `${policy} and ${baselineName(evaluation)} over time`,
      { x, y: valueTitle, curves: values },
      ...caption,
    ),
    chart(
      'gain-curve',
      `The ${gainName(outcome)} from ${policy} over time`,
      { x, y: gainTitle, curves: gains, references: NO_DIFFERENCE },
      ...caption,
    ),
  ];
}
