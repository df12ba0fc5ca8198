// Findings on the weights and the fitted models behind one policy's value.
import { type Finding, NO_REMEDY, type PolicyDiagnostics } from '../../../inference/evaluation.js';
import { counted } from '../../../input/wording.js';
import { formatShare, formatValue, rangeFormat } from '../format.js';
import { FEW_UNITS } from './log.js';
import { type Finder, NOTABLE } from './policy.js';

/** The usual limit on a standardised mean difference. */
export const BALANCED = 0.1;
/** A model that adds this share to a constant's loss is worse than chance would make it. */
const HARMFUL = 0.05;

/** A finding that needs its remedy only if it is a warning. */
function check(topic: Finding['topic'], text: string, warning: boolean, remedy: string): Finding {
  return { topic, warning, text, remedy: warning ? remedy : NO_REMEDY };
}

export const overlapFinding: Finder = ({ overlap = [] }, { fit }) => {
  if (overlap.length === 0) return undefined;
  // A step that few episodes reach matters little, and has few effective ones whatever the policy.
  const reached = overlap.filter(({ episodes }) => episodes >= NOTABLE * overlap[0].episodes);
  const scarce = reached.find(({ episodes, effective }) => effective < Math.min(FEW_UNITS, episodes / 4));
  const { step, episodes, effective } =
    scarce ?? reached.reduce((a, b) => (b.effective / b.episodes < a.effective / a.episodes ? b : a));
  const where = overlap.length > 1 ? ` at decision ${formatValue(step + 1)}` : '';
  const count = `Weighted to the policy, the ${counted(episodes, 'episode')}${where} count as ${formatValue(Math.round(effective))}.`;
  // Tables need no episode to follow the policy throughout.
  const leans = scarce !== undefined && fit === 'regression';
  return check(
    'overlap',
    leans ? `Few episodes follow the policy, so its value leans on the outcome model. ${count}` : count,
    leans,
    'Try a policy closer to current practice, or collect more episodes.',
  );
};

export const balanceFinding: Finder = ({ balance = [], overlap }, { fit }) => {
  if (balance.length === 0) return undefined;
  const worst = (when: 'before' | 'after'): { covariate: string; size: number } =>
    balance
      .map((row) => ({ covariate: row.covariate, size: Math.abs(row[when]) }))
      .reduce((a, b) => (b.size > a.size ? b : a));
  const [before, after] = [worst('before'), worst('after')];
  // Chance alone leaves differences of about 1/√n.
  const byChance = 3 / Math.sqrt(overlap?.[0]?.effective ?? Infinity);
  return check(
    'balance',
    `The largest imbalance is ${before.size.toFixed(2)} standard deviations before weighting (${before.covariate}), and ${after.size.toFixed(2)} after (${after.covariate}).`,
    fit === 'regression' && after.size > Math.max(BALANCED, byChance),
    `The outcome model must make up the rest. Keep ${after.covariate}, and let the policy act as logged at values of it where its action is rare.`,
  );
};

export const modelFinding: Finder = ({ modelFit = [] }) => {
  if (modelFit.length === 0) return undefined;
  const shares = modelFit.map(
    ({ model, explained }) =>
      `the ${model} model ${explained < 0 ? 'adds' : 'removes'} ${formatShare(Math.abs(explained))}`,
  );
  return check(
    'models',
    `Of a constant's error on held-out episodes, ${shares.join(', ')}.`,
    modelFit.some(({ explained }) => explained < -HARMFUL),
    'A model that does worse than a constant is fitting noise. Collect more episodes, or leave out covariates that cannot affect the outcome.',
  );
};

export const estimatorsFinding: Finder = ({ estimators }, assessment, { ciLower = -Infinity, ciUpper = Infinity }) => {
  if (!estimators) return undefined;
  const { regression, weighted, doublyRobust } = estimators;
  const write = rangeFormat(assessment);
  return check(
    'estimators',
    `With no hidden factor, plain regression gives ${write(regression)}, inverse weighting ${write(weighted)} and the doubly robust estimator ${write(doublyRobust)}.`,
    // The last is right if either model is, so one stray is no cause for alarm.
    assessment.fit === 'regression' &&
      [regression, weighted].every((value) => Math.abs(value - doublyRobust) > (ciUpper - ciLower) / 2),
    'They differ by more than sampling error, so both models may be off. Try a policy closer to current practice.',
  );
};

export function giveawayFindings({ giveaways = [] }: PolicyDiagnostics): Finding[] {
  return giveaways.map(({ covariate, of }) => ({
    topic: 'models',
    warning: true,
    text: `${covariate} all but gives away the ${of}, as a column recorded afterwards would.`,
    remedy: 'If it was not known when the decision was made, leave it out. If it was, keep it.',
  }));
}
