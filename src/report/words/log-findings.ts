// What the diagnostics mean for the log as a whole, whatever the policy.
import type { Assessment, Finding, MarkovTest } from '../../inference/evaluation.js';
import { counted } from '../../input/wording.js';
import { FEW_UNITS, MARKOV_CAVEAT, note, warning } from './finding.js';
import { tailFinding } from './follow-up.js';
import { pValueText } from './format.js';

export function logFindings(assessment: Assessment): Finding[] {
  const { diagnostics, followUp } = assessment;
  return [
    diagnostics.markov && markovFinding(diagnostics.markov, assessment),
    unitsFinding(assessment),
    followUp && tailFinding(followUp),
  ].filter((found) => found !== undefined);
}

const SIGNS: Record<NonNullable<MarkovTest['strongest']>, string> = {
  action: "an episode's past still predicts its action",
  reward: "an episode's past still predicts its reward",
  'next state': "an episode's past still predicts its next state",
  luck: 'episodes that did better than expected go on doing so',
  step: 'early and late steps still differ',
};

function markovFinding({ status, pValue, strongest }: MarkovTest, { fit }: Assessment): Finding {
  const p = pValueText(pValue);
  if (status === 'passed') {
    const text = `The log passes the Markov test (${p}): given the state, the recorded past shows no sign of mattering.`;
    return note('markov', text, MARKOV_CAVEAT);
  }
  if (status === 'untested') {
    const text =
      'The Markov test cannot tell whether the state is enough: too few episodes reach the same state by different pasts.';
    return note('markov', text, 'Compare with --fit regression, which adjusts for the history.');
  }
  const failure = `The log fails the Markov test (${p}): given the state, ${SIGNS[strongest ?? 'action']}.`;
  if (fit !== 'tables') return note('markov', `${failure} So regression adjusts for the history.`);
  const regression = '--fit regression or auto, with no option that needs tables, to adjust for the history.';
  const remedy = `Use ${strongest === 'step' ? '--time per-step. If the test still fails, use ' : ''}${regression}`;
  return warning('markov', `${failure} So the state is not enough.`, remedy);
}

function unitsFinding({ bootstrap, noIntervals, among, diagnostics: { units } }: Assessment): Finding | undefined {
  if (noIntervals === 'one unit') {
    const text = 'The log has a single episode or cluster, so sampling error cannot be measured.';
    return warning('data', text, 'Collect more of them.');
  }
  if (bootstrap && among?.episodes !== undefined && among.episodes < FEW_UNITS) {
    const text = `The result is for only ${counted(among.episodes, 'episode')}, so the intervals are rough.`;
    return warning('data', text, 'Ask about more with --among.');
  }
  if (!bootstrap || units === undefined || units >= FEW_UNITS) return undefined;
  const nouns = bootstrap.clusters ? 'clusters' : 'episodes';
  const text = `The log has only ${units} ${nouns}. The intervals are widened for that, but remain rough.`;
  return warning('data', text, `Collect more ${nouns}.`);
}
