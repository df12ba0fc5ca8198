import type { Assessment, PartVerdict } from '../../inference/evaluation.js';
import { fixed, formatFactor, ranged } from './format.js';
import { baselineName, estimateText, isSingleDecision } from './terms.js';

export const writeRatio = ranged((ratio) => (ratio === Infinity ? '∞' : fixed(ratio, ratio < 10 ? 3 : 1)));

/** The ratio with no hidden factor and, for chances, its E-value. */
export function ratioText(assessment: Assessment, { nominal, eValue, verdict }: PartVerdict): string | false {
  if (!nominal?.ratio) return false;
  const name = assessment.outcome.isChance ? 'risk ratio' : 'ratio';
  const ratio = `The ${name} to ${baselineName(assessment)} is ${estimateText(assessment, nominal.ratio, writeRatio)}`;
  if (!eValue || verdict === 'undecided') return `${ratio}.`;
  const [value, limit] = [eValue.value, eValue.ci].map((own) => own && formatFactor(own).replace('×', ''));
  return `${ratio}, with an E-value of ${value}${limit ? ` (${limit} for the interval)` : ''}.`;
}

/** For readers who know the E-value, and would take Γ for the same thing. */
export function eValueMeaning(assessment: Assessment): string | false {
  if (!assessment.verdicts.some(({ eValue, verdict }) => eValue && verdict !== 'undecided')) return false;
  return (
    'An E-value is the risk ratio that a hidden factor needs with both the action and the outcome, to explain a ratio away. ' +
    'Γ limits the first link and Δ the second, so a tipping Γ with no limit on Δ is usually smaller.' +
    (isSingleDecision(assessment) ? '' : ' The E-value takes all the decisions for one, whereas Γ acts at each.')
  );
}
