import type { Evaluation, PartResult, Tipping, Verdict } from '../../inference/evaluation.js';
import { counted } from '../../input/wording.js';
import type { Strip, Stroke } from '../figures/strip-spec.js';
import { type Content, type Markup, markup } from '../html.js';
import { limitText, spanText } from '../words/bounds-table.js';
import { warningsOn } from '../words/finding.js';
import { tippingText } from '../words/format.js';
import { rowAt, verdictIn } from '../words/parts.js';
import { factorCaveat } from '../words/sentence.js';
import {
  baselineName,
  gainHeading,
  gainIntervalName,
  gainName,
  isSingleDecision,
  largestDelta,
  modestGamma,
  samplingText,
  showsFresh,
  sureGamma,
  widest,
} from '../words/terms.js';
import { chart, type Chart, drawn } from './chart.js';
import { benchmarksWith } from './decision.js';
import { badge, LOOKS, table } from './parts.js';
import { unitsOf } from './values.js';

/** Several policies side by side. */
export async function comparison(evaluation: Evaluation): Promise<Markup> {
  const caveat = factorCaveat(evaluation);
  return markup`<section class="comparison"><h2>At a glance</h2>${verdictTable(evaluation)}${caveat && markup`<p class="note">${caveat}</p>`}${await drawn(comparisonCharts(evaluation)[0])}</section>`;
}

function verdictTable(evaluation: Evaluation): Markup {
  const { verdicts, outcome, hidden, bootstrap } = evaluation;
  const { gain, gainUnit } = unitsOf(evaluation);
  const delta = largestDelta(evaluation);
  const limit = delta < Infinity && markup`<div class="note">if Δ ≤ ${limitText(delta)}</div>`;
  const tips = ({ verdict }: Verdict, tipping: Tipping): Content =>
    verdict === 'undecided' ? '–' : [tippingText(sureGamma(tipping)), limit];
  const factor = isSingleDecision(evaluation) ? 'Tips at' : hidden === 'lasting' ? 'Lasting factor' : 'New each step';
  const cautions = (verdict: Verdict): string => {
    const benchmarks = benchmarksWith('fails', evaluation, verdict).length;
    const warnings = warningsOn(evaluation, verdict.policy).length;
    const parts = [
      verdict.cause,
      benchmarks && `fails ${counted(benchmarks, 'benchmark')}`,
      warnings && counted(warnings, 'warning'),
    ];
    return parts.filter(Boolean).join(', ');
  };
  const caption = `The verdicts, and the Γ at which each tips, ${samplingText(bootstrap !== undefined)}`;
  return table(caption, verdicts, [
    ['Policy', ({ policy }) => policy],
    ['Verdict', (verdict) => markup`${badge(verdict)}<div class="note">${cautions(verdict)}</div>`],
    [factor, (verdict) => tips(verdict, verdict)],
    showsFresh(evaluation) && ['New each step', (verdict) => tips(verdict, verdict.fresh ?? verdict)],
    [
      `${gainHeading(outcome)} if nothing was hidden`,
      ({ nominal }) => nominal && gain(nominal.gain.lower, nominal.gain.upper) + gainUnit,
    ],
  ]);
}

export function comparisonCharts(evaluation: Evaluation): Chart[] {
  const { verdicts, outcome } = evaluation;
  const title = `Each policy’s ${gainName(outcome)} against ${baselineName(evaluation)}`;
  const rows = verdicts.map(({ policy }) => ({ label: policy, part: evaluation, policy }));
  return rows.length > 1 ? [gainChart(evaluation, 'comparison', title, rows)] : [];
}

/** Gains one above the other, each of one policy in one part of the result. */
export function gainChart(
  evaluation: Evaluation,
  name: string,
  title: string,
  rows: readonly { label: string; part: PartResult; policy: string }[],
): Chart {
  const { outcome } = evaluation;
  const interval = gainIntervalName(evaluation);
  const { scale, gainTitle } = unitsOf(evaluation);
  const gamma = modestGamma(evaluation);
  const stroke = (kind: Stroke['kind'], lower?: number, upper?: number): Stroke[] =>
    lower === undefined ? [] : [{ kind, lower: scale * lower, upper: scale * upper! }];
  const strips = rows.map(({ label, part, policy }): Strip => {
    const { verdict, nominal } = verdictIn(part, policy);
    const row = rowAt(part, policy, gamma);
    const wide = row && widest(row.gain);
    const strokes = [
      ...stroke('wide', wide?.lower, wide?.upper),
      ...stroke('thin', nominal?.gain.ciLower, nominal?.gain.ciUpper),
      ...stroke('dot', nominal?.gain.lower, nominal?.gain.upper),
    ];
    return { label: `${LOOKS[verdict].sign} ${label}`, colour: LOOKS[verdict].colour, strokes };
  });
  return chart(
    name,
    title,
    { axis: gainTitle, rows: strips, rules: [0] },
    `${outcome.better === 'higher' ? 'Right' : 'Left'} of 0 is better.`,
    `The dark mark assumes no hidden factor${interval ? `, and the line is its ${interval}` : ''}.`,
    gamma && `The pale bar runs ${spanText(evaluation, gamma)}.`,
  );
}
