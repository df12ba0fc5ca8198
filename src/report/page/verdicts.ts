import type { Evaluation, Verdict } from '../../inference/evaluation.js';
import { formatLevel } from '../words/format.js';
import { type Markup, markup } from '../figures/page.js';
import { section } from './parts.js';
import { valueMeaning, valueWriter } from './values.js';

/** The answer, and the least that a reader needs in order to take in the rest. */
export function verdictSection(evaluation: Evaluation): Markup {
  const { verdicts, logged, bootstrap, diagnostics, verification, method } = evaluation;
  const write = valueWriter(evaluation);
  const isUnverified = verification?.passed === false;
  const isDoubtful = isUnverified || diagnostics.markov?.passed === false;
  const warnings = diagnostics.findings.filter(({ warning }) => warning).length;
  const interval = bootstrap && ` (${formatLevel(bootstrap.level)} interval ${write(logged.ciLower!, logged.ciUpper)})`;
  return section(
    verdicts.length > 1 ? 'Verdicts' : 'Verdict',
    isUnverified &&
      markup`<p class="verdict doubtful">An independent solver disagrees with these bounds. Do not use them.</p>`,
    verdicts.map((verdict) => markup`<p class="verdict${isDoubtful && ' doubtful'}">${withNameInBold(verdict)}</p>`),
    warnings > 0 &&
      markup`<p class="warning"><strong>${warnings === 1 ? 'One warning' : `${warnings} warnings`}</strong> under <a href="#diagnostics">Diagnostics</a> could change this.</p>`,
    markup`<p>A value is ${valueMeaning(evaluation)}. Current practice is worth ${write(logged.lower, logged.upper)}${interval}.</p>
<p>The logged decisions may have depended on something that was not recorded, which can make a policy look better or
worse than it is. <strong>Γ</strong> is the most that such a hidden factor shifts the odds of an action: at 1 it does
nothing, and at 2 it can double or halve them.${method !== 'nkyb' && markup` <strong>Δ</strong> is the same for the odds of what happens next.`}</p>`,
  );
}

/** A name such as "go left" is hard to pick out of its sentence. */
function withNameInBold({ policy, sentence }: Verdict): Markup {
  const [before, ...after] = sentence.split(policy);
  return markup`${before}<strong>${policy}</strong>${after.join(policy)}`;
}
