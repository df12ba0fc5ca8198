// The first screen: all that someone who reads no further needs in order to act.
import {
  type Benchmark,
  type Changes,
  type Estimate,
  type Evaluation,
  FEWEST_NAMED,
  type Verdict,
  WITHHELD,
} from '../../inference/evaluation.js';
import { type Content, type Markup, markup } from '../html.js';
import { warningsOn } from '../words/finding.js';
import { formatShare, type Writer } from '../words/format.js';
import { eValueMeaning, ratioText } from '../words/ratio.js';
import { ruleBehind, scopeText } from '../words/scope.js';
import { type Fate, fateOf, survivalText, yardstickTexts } from '../words/sentence.js';
import {
  baselineName,
  deltaMeaning,
  gainHeading,
  GAMMA_MEANING,
  intervalName,
  isSingleDecision,
  seenFrom,
} from '../words/terms.js';
import { badge, warningItem } from './parts.js';
import { unitsOf } from './values.js';

const CHANGES_SHOWN = 3;

export function decision(evaluation: Evaluation, verdict: Verdict): Markup {
  const { policy, changes, sentence } = verdict;
  const scope = scopeText(evaluation);
  const warnings = warningsOn(evaluation, policy).map(({ text }) =>
    warningItem(markup`${text} <a href="#diagnostics">What to do</a>`),
  );
  return markup`\n<section class="decision ${verdict.verdict}">
<h2>${badge(verdict)} ${policy}</h2>
${definitions(evaluation, verdict)}
${changes && markup`<p>${changesText(evaluation, changes)}</p>`}
${scope && markup`<p class="scope">${scope}</p>`}
${values(evaluation, verdict)}
<p class="verdict">${sentence}</p>
<ul>${warnings}${benchmarkItems(evaluation, verdict)}</ul>
</section>`;
}

/** The rules that the names of the policy and the baseline stand for. */
function definitions(evaluation: Evaluation, { policy }: Verdict): Content {
  return Object.entries({ 'The rule': policy, 'The baseline’s rule': evaluation.baseline }).map(([term, name]) => {
    const rule = name !== undefined && ruleBehind(evaluation, name);
    return rule && markup`<p class="definition">${term}: <code>${rule}</code></p>`;
  });
}

export function benchmarksWith(fate: Fate, evaluation: Evaluation, { policy, verdict }: Verdict): Benchmark[] {
  const { benchmarks } = seenFrom(evaluation, policy);
  return verdict === 'undecided' ? [] : benchmarks.filter((benchmark) => fateOf(benchmark, policy) === fate);
}

function changesText(evaluation: Evaluation, { decisions, episodes, commonest }: Changes): Content {
  const baseline = baselineName(evaluation);
  if (commonest.length === 0) return `It acts as ${baseline} does at every logged decision.`;
  const reach = episodes !== undefined && !isSingleDecision(evaluation) && `, in ${formatShare(episodes)} of episodes`;
  const shown = commonest.slice(0, CHANGES_SHOWN).map(({ state, action, share }, place) => {
    const where = state !== undefined && markup` in ${labelled('state', state)}`;
    return markup`${place > 0 && ', '}${labelled('action', action)}${where}${commonest.length > 1 && ` (${formatShare(share)})`}`;
  });
  return markup`It departs from ${baseline} at ${formatShare(decisions)} of the logged decisions${reach}, by choosing
${shown}${commonest.length > CHANGES_SHOWN && ', among others'}.`;
}

function labelled(noun: string, label: string): Content {
  return label === WITHHELD
    ? `${noun}s with under ${FEWEST_NAMED} episodes each`
    : markup`${noun} <strong>${label}</strong>`;
}

function values(evaluation: Evaluation, verdict: Verdict): Markup {
  const { nominal } = verdict;
  const ratio = ratioText(evaluation, verdict);
  const { value, gain, gainUnit } = unitsOf(evaluation);
  const tile = (name: string, { lower, upper, ciLower, ciUpper }: Estimate, write: Writer, unit = ''): Markup =>
    markup`<div><dt>${name}</dt><dd>${write(lower, upper)}<small>${unit}</small></dd>${ciLower !== undefined && markup`<dd class="interval">${write(ciLower, ciUpper)}</dd>`}</div>`;
  if (!nominal) return markup`<dl class="values">${tile('Current practice', evaluation.logged, value)}</dl>`;
  const tiles = [
    tile(evaluation.baseline ?? 'Current practice', nominal.baseline, value),
    tile('This policy', nominal, value),
    tile(gainHeading(evaluation.outcome), nominal.gain, gain, gainUnit),
  ];
  const intervals = evaluation.bootstrap && `, with ${intervalName(evaluation)}s`;
  return markup`<dl class="values">${tiles}</dl><p class="note">If nothing was hidden${intervals}.${ratio && ` ${ratio}`}</p>`;
}

/** One item for the benchmarks of each fate, so that many still fit, with those that overturn the verdict first. */
function benchmarkItems(evaluation: Evaluation, verdict: Verdict): Content {
  return (['fails', 'needs delta', 'holds'] as const).map((fate) => {
    const named = benchmarksWith(fate, evaluation, verdict).map(
      (benchmark, place) =>
        markup`${place > 0 && ', or '}<strong>${benchmark.column}</strong> (${yardstickTexts(benchmark).join(', ')})`,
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
  const eValue = eValueMeaning(evaluation);
  const duration =
    !isSingleDecision(evaluation) &&
    markup` Such a hidden factor may <strong>last</strong>, as frailty does, or be <strong>new at each step</strong>.`;
  return markup`\n<p>The logged decisions may have depended on something that was not recorded, which can make a policy look
better or worse than it is.${duration} <strong>Γ</strong> is ${GAMMA_MEANING}: at 1 it does nothing, and at 2 it can
double or halve them.${hasDelta && markup` <strong>Δ</strong> is the most that it shifts ${deltaMeaning(evaluation)}.`}${eValue && ` ${eValue}`}</p>`;
}
