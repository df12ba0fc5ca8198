// The first screen: all that someone who reads no further needs in order to act.
import { least } from 'd3-array';

import type { Benchmark, Changes, Estimate, Evaluation, Tipping, Verdict } from '../../inference/evaluation.js';
import { counted } from '../../input/wording.js';
import { type Content, type Markup, markup } from '../html.js';
import { limitText } from '../words/bounds-table.js';
import { warningsOn } from '../words/findings.js';
import { formatFactor, formatShare, tippingText, type Writer } from '../words/format.js';
import { type Fate, fateOf, survivalText } from '../words/sentence.js';
import {
  baselineName,
  capitalised,
  deltaMeaning,
  gainIntervalName,
  gainName,
  intervalName,
  sureGamma,
} from '../words/terms.js';
import { badge, figure, LOOKS, table } from './parts.js';
import { type Strip, stripPlot, type Stroke } from './strips.js';
import { unitsOf } from './values.js';

const CHANGES_SHOWN = 3;

export function decision(evaluation: Evaluation, verdict: Verdict): Markup {
  const { policy, changes, sentence } = verdict;
  const warnings = warningsOn(evaluation, policy).map(
    ({ text }) =>
      markup`\n<li class="warning"><strong>Warning.</strong> ${text} <a href="#diagnostics">What to do</a></li>`,
  );
  return markup`\n<section class="decision ${verdict.verdict}">
<h2>${badge(verdict)} ${policy}</h2>
${changes && markup`<p>${changesText(evaluation, changes)}</p>`}
${values(evaluation, verdict)}
<p class="verdict">${sentence}</p>
<ul>${warnings}${benchmarkItems(evaluation, verdict)}</ul>
</section>`;
}

function benchmarksWith(fate: Fate, { benchmarks }: Evaluation, { policy, verdict }: Verdict): Benchmark[] {
  return verdict === 'undecided' ? [] : benchmarks.filter((benchmark) => fateOf(benchmark, policy) === fate);
}

function changesText(evaluation: Evaluation, { decisions, episodes, commonest }: Changes): Content {
  const baseline = baselineName(evaluation);
  if (commonest.length === 0) return `It acts as ${baseline} does at every logged decision.`;
  const reach = episodes !== undefined && evaluation.horizon > 1 && `, in ${formatShare(episodes)} of episodes`;
  const shown = commonest.slice(0, CHANGES_SHOWN).map(({ state, action, share }, place) => {
    const where = state !== undefined && markup` in state <strong>${state}</strong>`;
    return markup`${place > 0 && ', '}action <strong>${action}</strong>${where}${commonest.length > 1 && ` (${formatShare(share)})`}`;
  });
  return markup`It departs from ${baseline} at ${formatShare(decisions)} of the logged decisions${reach}, by choosing
${shown}${commonest.length > CHANGES_SHOWN && ', among others'}.`;
}

function values(evaluation: Evaluation, { nominal }: Verdict): Markup {
  const { value, gain, gainUnit } = unitsOf(evaluation);
  const tile = (name: string, { lower, upper, ciLower, ciUpper }: Estimate, write: Writer, unit = ''): Markup =>
    markup`<div><dt>${name}</dt><dd>${write(lower, upper)}<small>${unit}</small></dd>${ciLower !== undefined && markup`<dd class="interval">${write(ciLower, ciUpper)}</dd>`}</div>`;
  if (!nominal) return markup`<dl class="values">${tile('Current practice', evaluation.logged, value)}</dl>`;
  const tiles = [
    tile(evaluation.baseline ?? 'Current practice', nominal.baseline, value),
    tile('This policy', nominal, value),
    tile(capitalised(gainName(evaluation.outcome)), nominal.gain, gain, gainUnit),
  ];
  const intervals = evaluation.bootstrap && `, with ${intervalName(evaluation)}s`;
  return markup`<dl class="values">${tiles}</dl><p class="note">If nothing was hidden${intervals}.</p>`;
}

/** One item for the benchmarks of each fate, so that many still fit, with those that overturn the verdict first. */
function benchmarkItems(evaluation: Evaluation, verdict: Verdict): Content {
  return (['fails', 'needs delta', 'holds'] as const).map((fate) => {
    const named = benchmarksWith(fate, evaluation, verdict).map(
      ({ column, gamma, delta }, place) =>
        markup`${place > 0 && ', or '}<strong>${column}</strong> (Γ = ${formatFactor(gamma.yardstick)}, Δ = ${formatFactor(delta.yardstick)})`,
    );
    return (
      named.length > 0 &&
      markup`\n<li${fate === 'fails' && markup` class="warning"`}>Compare the recorded ${named}.
The verdict “${verdict.verdict}” ${survivalText(evaluation, fate, 'that Δ')}.</li>`
    );
  });
}

/** The least that a reader needs in order to take in the rest. */
export function primer(evaluation: Evaluation): Markup {
  const { verdicts, bounds, benchmarks } = evaluation;
  const hasDelta =
    benchmarks.length > 0 ||
    bounds.some(({ delta }) => delta < Infinity) ||
    verdicts.some(({ frontier, surface }) => frontier.length > 0 || surface);
  return markup`\n<p>The logged decisions may have depended on something that was not recorded, which can make a policy look
better or worse than it is. Such a hidden factor may <strong>last</strong>, as frailty does, or be <strong>new at each
step</strong>. <strong>Γ</strong> is the most that it shifts the odds of an action: at 1 it does nothing, and at 2 it can
double or halve them.${hasDelta && markup` <strong>Δ</strong> is the most that it shifts ${deltaMeaning(evaluation)}.`}</p>`;
}

/** A stronger factor would dwarf the differences between the policies. */
const MODEST_GAMMA = 1.25;

/** Several policies side by side. */
export function comparison(evaluation: Evaluation): Markup {
  return markup`<section class="comparison">${verdictTable(evaluation)}${gainPlot(evaluation)}</section>`;
}

function verdictTable(evaluation: Evaluation): Markup {
  const { verdicts, outcome, hidden, bootstrap } = evaluation;
  const { gain, gainUnit } = unitsOf(evaluation);
  const tips = ({ verdict }: Verdict, tipping: Tipping): string =>
    verdict === 'undecided' ? '–' : tippingText(sureGamma(tipping));
  const cautions = (verdict: Verdict): string => {
    const benchmarks = benchmarksWith('fails', evaluation, verdict).length;
    const warnings = warningsOn(evaluation, verdict.policy).length;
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
