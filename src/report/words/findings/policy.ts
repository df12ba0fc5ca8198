// Findings on what limits the answer for one policy: missing data, the horizon, and where the width comes from.
import {
  type Assessment,
  type Estimate,
  type Finding,
  NO_REMEDY,
  type PolicyDiagnostics,
} from '../../../inference/evaluation.js';
import { FEW_ROWS } from '../../../methods/tables/diagnostics.js';
import type { Range } from '../../../model/objective.js';
import { formatShare, formatValue, ranged } from '../format.js';

/** A share of episodes, or of the value, that is large enough to warn about. */
export const NOTABLE = 0.05;

/** Puts one part of a policy's diagnostics into words, if it is there. `nominal` is the policy's value at Γ = 1. */
export type Finder = (own: PolicyDiagnostics, assessment: Assessment, nominal: Estimate) => Finding | undefined;

/** Coarser states would also fill the gaps, but by hiding a confounder. */
function noDataRemedy({ fit, diagnostics }: Assessment): string {
  if (fit === 'regression')
    return 'Let the policy act as logged for those whom current practice never treats that way.';
  const regression = diagnostics.units ? ', or try --fit regression, which shares data between states' : '';
  return `Let the policy act as logged (action *) where there are no data${regression}.`;
}

export const dataFinding: Finder = ({ noData, littleData }, assessment) => {
  if (noData === undefined) return undefined;
  const meet =
    assessment.fit === 'regression'
      ? 'reach a history in which the log all but never took its action'
      : 'meet a state and action with no data';
  const thin =
    littleData === undefined ? '' : `, and ${formatShare(littleData)} meet one with fewer than ${FEW_ROWS} rows`;
  const isThin = assessment.fit === 'tables' && (littleData ?? 0) - noData >= NOTABLE;
  const remedies = [
    noData > 1e-12 && noDataRemedy(assessment),
    isThin && `Thin pairs are taken at face value: try --min-count ${FEW_ROWS} to treat them as unseen.`,
  ].filter(Boolean);
  return {
    topic: 'data',
    warning: noData >= NOTABLE || isThin,
    text: `Of the policy's episodes, ${formatShare(noData)} ${meet}${thin}.`,
    remedy: remedies.join(' ') || NO_REMEDY,
  };
};

export const horizonFinding: Finder = ({ stillRunning, beyondHorizon }, { steadyState, diagnostics }, nominal) => {
  if (stillRunning === undefined || steadyState) return undefined;
  const topic = 'horizon';
  if (diagnostics.fixedFollowUp || stillRunning === 0) {
    const text = diagnostics.fixedFollowUp
      ? 'The horizon covers all of follow-up.'
      : 'No value lies beyond the horizon.';
    return { topic, warning: false, text, remedy: NO_REMEDY };
  }
  const running = `Of the policy's episodes, ${formatShare(stillRunning)} are still running at the horizon.`;
  if (!beyondHorizon) {
    const remedy =
      'Read the values as totals up to the horizon. Anything later needs a longer horizon, or a longer log.';
    return { topic, warning: stillRunning >= NOTABLE, text: running, remedy };
  }
  const { horizon, lower, upper } = beyondHorizon;
  const size = (range: Range): number => Math.max(Math.abs(range.lower), Math.abs(range.upper));
  const onward = horizon < Infinity ? `to step ${formatValue(horizon)}` : 'for ever';
  return {
    topic,
    warning: size(beyondHorizon) > NOTABLE * size(nominal),
    text: `${running} Going on ${onward} would add ${ranged(formatValue)(lower, upper)}.`,
    remedy: `If later rewards matter, try --horizon ${horizon < Infinity ? horizon : 'inf'}.`,
  };
};

export const widthFinding: Finder = ({ width }, assessment) => {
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
  const total = parts.reduce((sum, { size }) => sum + size, 0);
  if (total < 1e-12) return undefined;
  const shares = parts.map(({ name, size }) => `${formatShare(size / total)} from ${name}`);
  return {
    topic: 'width',
    warning: false,
    text: `At Γ = ${formatValue(width.gamma)} the policy's range is ${formatValue(total)} wide: ${shares.join(', ')}.`,
    remedy: parts.reduce((largest, part) => (part.size > largest.size ? part : largest)).remedy,
  };
};

export const driversFinding: Finder = ({ drivers }) => {
  if (drivers.length === 0) return undefined;
  return {
    topic: 'drivers',
    warning: false,
    text: `The states that widen the bounds most are ${drivers.map(({ state, share }) => `${state} (${formatShare(share)})`).join(', ')}.`,
    remedy: 'Look for what drove the decisions in those states, or let the policy act as logged there.',
  };
};
