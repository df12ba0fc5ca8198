import { least } from 'd3-array';

import type { Evaluation, Tipping, Verdict } from '../../inference/evaluation.js';
import { counted } from '../../input/wording.js';
import { type Content, type Markup, markup } from '../html.js';
import { limitText, withDelta } from '../words/bounds-table.js';
import { warningsOn } from '../words/findings.js';
import { tippingText } from '../words/format.js';
import { factorCaveat } from '../words/sentence.js';
import {
  baselineName,
  capitalised,
  gainIntervalName,
  gainName,
  isSingleDecision,
  largestDelta,
  showsFresh,
  sureGamma,
  widest,
} from '../words/terms.js';
import { benchmarksWith } from './decision.js';
import { badge, figure, LOOKS, table } from './parts.js';
import { type Strip, stripPlot, type Stroke } from './strips.js';
import { unitsOf } from './values.js';

/** A stronger factor would dwarf the differences between the policies. */
const MODEST_GAMMA = 1.25;

/** Several policies side by side. */
export function comparison(evaluation: Evaluation): Markup {
  const caveat = factorCaveat(evaluation);
  return markup`<section class="comparison"><h2>At a glance</h2>${verdictTable(evaluation)}${caveat && markup`<p class="note">${caveat}</p>`}${gainPlot(evaluation)}</section>`;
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
  const caption = `The verdicts, and the Γ at which each tips, ${bootstrap ? 'allowing for' : 'before'} sampling error`;
  return table(caption, verdicts, [
    ['Policy', ({ policy }) => policy],
    ['Verdict', (verdict) => markup`${badge(verdict)}<div class="note">${cautions(verdict)}</div>`],
    [factor, (verdict) => tips(verdict, verdict)],
    showsFresh(evaluation) && ['New each step', (verdict) => tips(verdict, verdict.fresh ?? verdict)],
    [
      `${capitalised(gainName(outcome))} if nothing was hidden`,
      ({ nominal }) => nominal && gain(nominal.gain.lower, nominal.gain.upper) + gainUnit,
    ],
  ]);
}

function gainPlot(evaluation: Evaluation): Markup {
  const { verdicts, bounds, outcome } = evaluation;
  const interval = gainIntervalName(evaluation);
  const { scale, gainTitle } = unitsOf(evaluation);
  const delta = largestDelta(evaluation);
  const confounded = bounds.filter(({ gamma }) => gamma > 1);
  const gamma = least(confounded, (row) => Math.abs(Math.log(row.gamma / MODEST_GAMMA)))?.gamma;
  const stroke = (kind: Stroke['kind'], lower?: number, upper?: number): Stroke[] =>
    lower === undefined ? [] : [{ kind, lower: scale * lower, upper: scale * upper! }];
  const strips = verdicts.map(({ policy, verdict, nominal }): Strip => {
    const row = bounds.find((own) => own.policy === policy && own.gamma === gamma && own.delta === delta);
    const wide = row && widest(row.gain);
    const strokes = [
      ...stroke('wide', wide?.lower, wide?.upper),
      ...stroke('thin', nominal?.gain.ciLower, nominal?.gain.ciUpper),
      ...stroke('dot', nominal?.gain.lower, nominal?.gain.upper),
    ];
    return { label: `${LOOKS[verdict].sign} ${policy}`, colour: LOOKS[verdict].colour, strokes };
  });
  return figure(
    `Each policy’s ${gainName(outcome)} against ${baselineName(evaluation)}`,
    stripPlot(gainTitle, strips, [0]),
    `${outcome.better === 'higher' ? 'Right' : 'Left'} of 0 is better.`,
    `The dark mark assumes no hidden factor${interval ? `, and the line is its ${interval}` : ''}.`,
    gamma &&
      `The pale bar runs from the worst to the best case at Γ = ${limitText(gamma)}${withDelta(evaluation, delta)}, ${interval ? 'allowing for' : 'before'} sampling error.`,
  );
}
