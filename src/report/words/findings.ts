import type { Range } from '../../model/objective.js';
import { FEW_ROWS } from '../../methods/tables/diagnostics.js';
import { type Finding, type MarkovTest, NO_REMEDY, type PolicyDiagnostics } from '../../inference/evaluation.js';
import { formatShare, formatValue } from './format.js';

/** A share of episodes, or of the value, that is large enough to warn about. */
const NOTABLE = 0.05;
/** With fewer independent units than this, the bootstrap has little to go on. */
const FEW_UNITS = 30;

export function markovFinding({ passed, pValue, strongest }: MarkovTest): Finding {
  const p = pValue < 0.001 ? 'p < 0.001' : `p = ${pValue.toPrecision(2)}`;
  if (passed) {
    const text = `The log passes the Markov test (${p}): given the state, the past shows no sign of mattering.`;
    const remedy = 'Passing is not proof: a lasting factor can slip through, most easily in a small log.';
    return { topic: 'markov', warning: false, text, remedy };
  }
  const [cause, remedy] =
    strongest === 'step'
      ? [
          'early and late steps still differ, so pooling them may mislead.',
          'Use --time per-step, and see whether the test then passes.',
        ]
      : [
          `an episode's past still predicts its ${strongest}. Something that lasts, such as ability or frailty, is missing from the state.`,
          'Add what is missing to --state, such as the previous action or a lagged column, until the test passes.',
        ];
  return {
    topic: 'markov',
    warning: true,
    text: `The log fails the Markov test (${p}): given the state, ${cause}`,
    remedy,
  };
}

/** Says so if the intervals rest on too few episodes or clusters, or could not be made at all. */
export function unitsFinding(units: number, noun: string): Finding[] {
  if (units >= FEW_UNITS) return [];
  const text =
    units < 2
      ? `The log has a single ${noun}, so sampling error cannot be measured and is not allowed for.`
      : `The log has only ${units} ${noun}s. The intervals are widened for that, but remain rough.`;
  return [{ topic: 'data', warning: true, text, remedy: `Collect more ${noun}s.` }];
}

export function policyFindings(diagnostics: PolicyDiagnostics, nominal: Range): Finding[] {
  const { policy } = diagnostics;
  return [
    dataFinding(diagnostics),
    horizonFinding(diagnostics, nominal),
    widthFinding(diagnostics),
    driversFinding(diagnostics),
  ]
    .filter((finding) => finding !== undefined)
    .map((finding) => ({ ...finding, policy }));
}

function dataFinding({ noData = 0, littleData }: PolicyDiagnostics): Finding {
  const thin =
    littleData === undefined ? '' : `, and ${formatShare(littleData)} meet one with fewer than ${FEW_ROWS} rows`;
  const isThin = (littleData ?? 0) - noData >= NOTABLE;
  const remedies = [
    noData > 1e-12 && 'Use coarser states, or let the policy act as logged (action *) where there are no data.',
    isThin && `Thin pairs are taken at face value: try --min-count ${FEW_ROWS} to treat them as unseen.`,
  ].filter(Boolean);
  return {
    topic: 'data',
    warning: noData >= NOTABLE || isThin,
    text: `${formatShare(noData)} of the policy's episodes meet a state and action with no data${thin}.`,
    remedy: remedies.join(' ') || NO_REMEDY,
  };
}

function horizonFinding({ stillRunning = 0, beyondHorizon }: PolicyDiagnostics, nominal: Range): Finding {
  if (stillRunning === 0) {
    return { topic: 'horizon', warning: false, text: 'No value lies beyond the horizon.', remedy: NO_REMEDY };
  }
  const running = `${formatShare(stillRunning)} of the policy's episodes are still running at the horizon.`;
  if (!beyondHorizon) {
    const remedy =
      'Read the values as totals up to the horizon. Anything later needs a longer horizon, or a longer log.';
    return { topic: 'horizon', warning: stillRunning >= NOTABLE, text: running, remedy };
  }
  const { horizon, lower, upper } = beyondHorizon;
  const added = [...new Set([lower, upper].map(formatValue))].join(' to ');
  const size = (range: Range): number => Math.max(Math.abs(range.lower), Math.abs(range.upper));
  return {
    topic: 'horizon',
    warning: size(beyondHorizon) > NOTABLE * size(nominal),
    text: `${running} Going on ${horizon < Infinity ? `to step ${horizon}` : 'for ever'} would add ${added}.`,
    remedy: `If later rewards matter, try --horizon ${formatValue(horizon)}.`,
  };
}

function widthFinding({ width }: PolicyDiagnostics): Finding | undefined {
  const parts = [
    {
      name: 'hidden factors',
      size: width.confounding,
      remedy: 'More rows will not narrow this: record more of what drove the decisions, or limit --delta.',
    },
    {
      name: 'missing data',
      size: width.missingData,
      remedy: 'Keep the policy to actions that were tried, or use coarser states.',
    },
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
}

function driversFinding({ drivers }: PolicyDiagnostics): Finding | undefined {
  if (drivers.length === 0) return undefined;
  return {
    topic: 'drivers',
    warning: false,
    text: `The states that widen the bounds most are ${drivers.map(({ state, share }) => `${state} (${formatShare(share)})`).join(', ')}.`,
    remedy: 'Look for what drove the decisions in those states, or let the policy act as logged there.',
  };
}
