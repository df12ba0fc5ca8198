// Several policies side by side.
import { least } from 'd3-array';

import type { Evaluation, Tipping, Verdict } from '../../inference/evaluation.js';
import { counted } from '../../input/wording.js';
import { type Markup, markup } from '../figures/page.js';
import { limitText } from '../words/bounds-table.js';
import { formatFactor } from '../words/format.js';
import { baselineName, capitalised, gainName, gainIntervalName, sureGamma } from '../words/terms.js';
import { benchmarksWith, warningsOn } from './decision.js';
import { badge, figure, LOOKS, table } from './parts.js';
import { type Strip, type Stroke, stripPlot } from './strips.js';
import { unitsOf } from './values.js';

/** A stronger factor would dwarf the differences between the policies. */
const MODEST_GAMMA = 1.25;

export function comparison(evaluation: Evaluation): Markup {
  return markup`<section class="comparison">${verdictTable(evaluation)}${gainPlot(evaluation)}</section>`;
}

function verdictTable(evaluation: Evaluation): Markup {
  const { verdicts, outcome, hidden, bootstrap } = evaluation;
  const { gain, gainUnit } = unitsOf(evaluation);
  const tips = ({ verdict }: Verdict, tipping: Tipping): string =>
    verdict === 'undecided' ? '–' : sureGamma(tipping) < Infinity ? formatFactor(sureGamma(tipping)) : 'never';
  const cautions = (verdict: Verdict): string => {
    const [benchmarks, warnings] = [
      benchmarksWith('fails', evaluation, verdict).length,
      warningsOn(evaluation, verdict).length,
    ];
    const parts = [benchmarks && `fails ${counted(benchmarks, 'benchmark')}`, warnings && counted(warnings, 'warning')];
    return parts.filter(Boolean).join(', ');
  };
  const caption = `The verdicts, and the Γ at which each tips, ${bootstrap ? 'allowing for' : 'before'} sampling error`;
  return table(caption, verdicts, [
    ['Policy', ({ policy }) => policy],
    ['Verdict', (verdict) => markup`${badge(verdict)}<div class="note">${cautions(verdict)}</div>`],
    hidden === 'lasting' && ['Lasting factor', (verdict) => tips(verdict, verdict)],
    (hidden === 'fresh' || verdicts[0].fresh !== undefined) && [
      'New each step',
      (verdict) => tips(verdict, verdict.fresh ?? verdict),
    ],
    [
      capitalised(gainName(outcome)),
      ({ nominal }) => nominal && gain(nominal.gain.lower, nominal.gain.upper) + gainUnit,
    ],
  ]);
}

function gainPlot(evaluation: Evaluation): Markup {
  const { verdicts, bounds, outcome } = evaluation;
  const interval = gainIntervalName(evaluation);
  const { scale, gainTitle } = unitsOf(evaluation);
  const confounded = bounds.filter(({ gamma }) => gamma > 1);
  const gamma = least(confounded, (row) => Math.abs(Math.log(row.gamma / MODEST_GAMMA)))?.gamma;
  const stroke = (kind: Stroke['kind'], lower?: number, upper?: number): Stroke[] =>
    lower === undefined ? [] : [{ kind, lower: scale * lower, upper: scale * upper! }];
  const strips = verdicts.map(({ policy, verdict, nominal }): Strip => {
    // The last row has the largest Δ, as the verdict does.
    const wide = bounds.findLast((row) => row.policy === policy && row.gamma === gamma)?.gain;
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
    gamma && `The pale bar runs from the worst to the best case at Γ = ${limitText(gamma)}.`,
  );
}
