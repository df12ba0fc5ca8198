// What the diagnostics mean for one policy, and what to do about it.
import { greatest, groups, least, sum } from 'd3-array';

import {
  type Assessment,
  type Estimate,
  FEWEST_NAMED,
  type Finding,
  NO_REMEDY,
  type PolicyDiagnostics,
  WITHHELD,
} from '../../inference/evaluation.js';
import { oneOffRemedy } from '../../input/policies/columns.js';
import { counted } from '../../input/wording.js';
import type { Diagnosis } from '../../methods/diagnosis.js';
import { FEW_ROWS } from '../../methods/tables/diagnostics.js';
import type { Range } from '../../model/objective.js';
import { shellWord } from '../terminal/text.js';
import { FEW_UNITS, note, SCARCITY_REMEDY, warning } from './finding.js';
import { formatShare, formatValue, type Writers } from './format.js';
import { manyStepsFinding, poolingFindings } from './pooling.js';

/** The usual limit on a standardised mean difference. */
export const BALANCED = 0.1;
/** A share of episodes, or of the value, that is large enough to warn about. */
const NOTABLE = 0.05;
/** A smaller share of episodes is rounding. */
const NONE = 1e-9;
/** A model that adds this share to a constant's loss is worse than chance would make it. */
const HARMFUL = 0.05;

export function policyFindings(own: PolicyDiagnostics, assessment: Assessment, writers: Writers): Finding[] {
  const { policy } = own;
  const nominal = assessment.verdicts.find((verdict) => verdict.policy === policy)?.nominal;
  const support = [
    oneOffFinding,
    poolingFindings,
    estimatorsFinding,
    dataFinding,
    followUpFinding,
    overlapFinding,
    balanceFinding,
  ];
  // For the baseline, the rest would only repeat what is said of the policies.
  const finders = nominal
    ? [
        giveawayFindings,
        ...support,
        offerFinding,
        modelFinding,
        horizonFinding,
        widthFinding,
        manyStepsFinding,
        driversFinding,
      ]
    : support;
  return finders
    .flatMap((find) => find(own, assessment, nominal ?? assessment.verdicts[0].nominal!.baseline, writers) ?? [])
    .map((found) => ({ ...found, policy }));
}

/** Puts one part of a policy's diagnostics into words, if it is there. `nominal` is the policy's value at Γ = 1. */
type Finder = (
  own: PolicyDiagnostics,
  assessment: Assessment,
  nominal: Estimate,
  writers: Writers,
) => Finding | Finding[] | undefined;

function oneOffFinding({ oneOff }: PolicyDiagnostics): Finding | undefined {
  if (!oneOff) return undefined;
  const text = `The policy's column may be one off: the log's actions count from ${oneOff.first}, and it never chooses ${oneOff.unused}.`;
  return warning('data', text, `${oneOffRemedy(oneOff)} If it is right as it is, add + 0.`);
}

/** Coarser states would also fill the gaps, but by hiding a confounder. */
function untriedRemedy({ fit, diagnostics }: Assessment): string {
  if (fit !== 'tables') return 'Let the policy act as logged for those whom current practice never treats that way.';
  const regression = diagnostics.units ? ', or try --fit regression, which shares data between states' : '';
  return `Let the policy act as logged (action *) where there are no data${regression}.`;
}

/** No policy can make up for outcomes that nobody recorded. */
function followUpRemedy({ horizon, followUp }: Assessment): string {
  return horizon > 1 || followUp
    ? 'Give a shorter --horizon, which ends while they are still followed, or find out what became of them.'
    : 'Find out what became of them.';
}

const dataFinding: Finder = (own, assessment) => {
  // A pooled model that is cut short says why itself.
  if (own.noData === undefined || own.pooling?.cutShort) return undefined;
  const [noData, littleData] = [own.noData, own.littleData].map(
    (share) => share && Math.max(0, share - (own.lostToFollowUp ?? 0)),
  ) as [number, number?];
  const meet =
    assessment.fit !== 'tables'
      ? 'reach a history in which the log all but never took its action'
      : 'meet a state and action with no data';
  const thin =
    littleData === undefined ? '' : `, and ${formatShare(littleData)} meet one with fewer than ${FEW_ROWS} rows`;
  const isThin = assessment.fit === 'tables' && (littleData ?? 0) - noData >= NOTABLE;
  const remedies = [
    noData > NONE && untriedRemedy(assessment),
    isThin && `Thin pairs are taken at face value: try --min-count ${FEW_ROWS} to treat them as unseen.`,
  ].filter(Boolean);
  const text = `Of the policy's episodes, ${formatShare(noData)} ${meet}${thin}.`;
  return { ...note('data', text, remedies.join(' ') || NO_REMEDY), warning: warnsOf(noData, own) || isThin };
};

const followUpFinding: Finder = (own, assessment) => {
  const { lostToFollowUp = 0 } = own;
  if (lostToFollowUp <= NONE) return undefined;
  const text = `Of the policy's episodes, ${formatShare(lostToFollowUp)} outrun follow-up: the log records no outcome for any like them.`;
  return { ...note('data', text, followUpRemedy(assessment)), warning: warnsOf(lostToFollowUp, own) };
};

/** A part of `noData` is warned of if it is notable, or is the larger part of a notable whole. */
function warnsOf(part: number, { noData = 0 }: Pick<PolicyDiagnostics, 'noData'>): boolean {
  return noData >= NOTABLE && part >= Math.min(NOTABLE, noData / 2);
}

const horizonFinding: Finder = ({ stillRunning, beyondHorizon }, assessment, nominal, { amount }) => {
  if (stillRunning === undefined || assessment.steadyState || assessment.followUp) return undefined;
  if (assessment.diagnostics.fixedFollowUp) return note('horizon', 'The horizon covers all of follow-up.');
  if (stillRunning === 0) return note('horizon', 'No value lies beyond the horizon.');
  const running = `Of the policy's episodes, ${formatShare(stillRunning)} are still running at the horizon.`;
  if (!beyondHorizon) {
    const remedy =
      'Read the values as totals up to the horizon. Anything later needs a longer horizon, or a longer log.';
    return { ...note('horizon', running, remedy), warning: stillRunning >= NOTABLE };
  }
  const { horizon, lower, upper } = beyondHorizon;
  const size = (range: Range): number => Math.max(Math.abs(range.lower), Math.abs(range.upper));
  const onward = horizon < Infinity ? `to step ${formatValue(horizon)}` : 'for ever';
  const text = `${running} Going on ${onward} would add ${amount(lower, upper)}.`;
  const remedy = `If later rewards matter, try --horizon ${horizon < Infinity ? horizon : 'inf'}.`;
  return { ...note('horizon', text, remedy), warning: size(beyondHorizon) > NOTABLE * size(nominal) };
};

const widthFinding: Finder = ({ width, noData = 0, lostToFollowUp = 0 }, assessment, _, { amount }) => {
  const noDataRemedy = lostToFollowUp > noData / 2 ? followUpRemedy : untriedRemedy;
  const parts = [
    {
      name: 'hidden factors',
      size: width.confounding,
      remedy: 'More rows will not narrow this: record more of what drove the decisions, or limit --delta.',
    },
    { name: 'missing data', size: width.missingData, remedy: noDataRemedy(assessment) },
    ...(width.sampling === undefined
      ? []
      : [{ name: 'sampling error', size: width.sampling, remedy: 'More episodes would narrow this most.' }]),
  ];
  const total = sum(parts, ({ size }) => size);
  if (total < 1e-12) return undefined;
  const shares = parts.map(({ name, size }) => `${formatShare(size / total)} from ${name}`);
  const text = `At Γ = ${formatValue(width.gamma)} the policy's range is ${amount(total)} wide: ${shares.join(', ')}.`;
  return note('width', text, greatest(parts, ({ size }) => size)!.remedy);
};

const driversFinding: Finder = ({ drivers, lostToFollowUp = 0 }) => {
  if (drivers.length === 0) return undefined;
  const states = drivers.map(
    ({ state, share }) =>
      `${state === WITHHELD ? `one with under ${FEWEST_NAMED} episodes` : state} (${formatShare(share)})`,
  );
  const remedy =
    lostToFollowUp > NONE
      ? 'Look for what drove the decisions in those states, and for where recording stopped.'
      : 'Look for what drove the decisions in those states, or let the policy act as logged there.';
  return note('drivers', `The states that widen the bounds most are ${states.join(', ')}.`, remedy);
};

function isScarce({ episodes, effective }: NonNullable<Diagnosis['overlap']>[number]): boolean {
  return effective < Math.min(FEW_UNITS, episodes / 4);
}

/** Whether there is a warning that leaving out some of the episodes might lift. */
export function lacksOverlap(own: Partial<Omit<Diagnosis, 'drivers'>>, fit: Assessment['fit']): boolean {
  const { noData = 0, lostToFollowUp = 0, overlap = [], pooling } = own;
  if (pooling?.cutShort) return false;
  return warnsOf(noData - lostToFollowUp, own) || (fit === 'regression' && overlap.slice(0, 1).some(isScarce));
}

const offerFinding: Finder = ({ offers = [] }) => {
  if (offers.length === 0) return undefined;
  const lacking = groups(offers[0].lacking ?? [], ({ action }) => action).map(
    ([action, own]) =>
      ` Action ${action} is rarely or never taken at a first row with ${own.map(({ where }) => where).join(', or with ')}.`,
  );
  const remedies = offers.map(({ among, share, lacking: left }) => {
    const whom = left ? `the other ${formatShare(share)}` : `the ${formatShare(share)} who took the scarce action`;
    return `For ${whom}, who have overlap, give --among ${shellWord(among)}.`;
  });
  return warning('overlap', `Some episodes lack overlap.${lacking.join('')}`, remedies.join(' '));
};

const overlapFinding: Finder = ({ overlap = [] }, { fit }) => {
  if (overlap.length === 0) return undefined;
  // A step that few episodes reach matters little, and has few effective ones whatever the policy.
  const reached = overlap.filter(({ episodes }) => episodes >= NOTABLE * overlap[0].episodes);
  const scarce = reached.find(isScarce);
  const { step, episodes, effective } = scarce ?? least(reached, (at) => at.effective / at.episodes) ?? reached[0];
  const where = overlap.length > 1 ? ` at decision ${formatValue(step + 1)}` : '';
  const count = `Weighted to the policy, the ${counted(episodes, 'episode')}${where} count as ${formatValue(Math.round(effective))}.`;
  // Tables need no episode to follow the policy throughout.
  if (!scarce || fit !== 'regression') return note('overlap', count);
  const text = `Few episodes follow the policy, so its value leans on the outcome model. ${count}`;
  return warning('overlap', text, SCARCITY_REMEDY);
};

const balanceFinding: Finder = ({ balance = [], overlap }, { fit }) => {
  if (balance.length === 0) return undefined;
  const [before, after] = (['before', 'after'] as const).map((when) => {
    const worst = greatest(balance, (row) => Math.abs(row[when])) ?? balance[0];
    return { covariate: worst.covariate, size: Math.abs(worst[when]) };
  });
  // Chance alone leaves differences of about 1/√n.
  const byChance = 3 / Math.sqrt(overlap?.[0]?.effective ?? Infinity);
  const text = `The largest imbalance is ${before.size.toFixed(2)} standard deviations before weighting (${before.covariate}), and ${after.size.toFixed(2)} after (${after.covariate}).`;
  const remedy = `The outcome model must make up the rest. Keep ${after.covariate}, and let the policy act as logged at values of it where its action is rare.`;
  const remains = fit === 'regression' && after.size > Math.max(BALANCED, byChance);
  return remains ? warning('balance', text, remedy) : note('balance', text);
};

const modelFinding: Finder = ({ modelFit = [] }) => {
  if (modelFit.length === 0) return undefined;
  const shares = modelFit.map(
    ({ model, explained }) =>
      `the ${model} model ${explained < 0 ? 'adds' : 'removes'} ${formatShare(Math.abs(explained))}`,
  );
  const text = `Of a constant's error on held-out episodes, ${shares.join(', ')}.`;
  const remedy =
    'A model that does worse than a constant is fitting noise. Collect more episodes, or leave out covariates that cannot affect the outcome.';
  return modelFit.some(({ explained }) => explained < -HARMFUL)
    ? warning('models', text, remedy)
    : note('models', text);
};

const estimatorsFinding: Finder = (
  { estimators },
  assessment,
  { ciLower = -Infinity, ciUpper = Infinity },
  { value: write },
) => {
  if (!estimators) return undefined;
  const { regression, weighted, doublyRobust } = estimators;
  const text = `With no hidden factor, plain regression gives ${write(regression)}, inverse weighting ${write(weighted)} and the doubly robust estimator ${write(doublyRobust)}.`;
  const remedy =
    'They differ by more than sampling error, so both models may be off. Try a policy closer to current practice.';
  // The last is right if either model is, so one stray is no cause for alarm.
  const bothStray = [regression, weighted].every((value) => Math.abs(value - doublyRobust) > (ciUpper - ciLower) / 2);
  return bothStray && assessment.fit === 'regression' ? warning('estimators', text, remedy) : note('estimators', text);
};

const giveawayFindings: Finder = ({ giveaways = [] }) =>
  giveaways.map(({ covariate, of }) => {
    const text = `${covariate} all but gives away the ${of}, as a column recorded afterwards would.`;
    return warning('models', text, 'If it was not known when the decision was made, leave it out. If it was, keep it.');
  });
