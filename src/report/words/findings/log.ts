// Findings on the log as a whole.
import { type Assessment, type Finding, type MarkovTest, NO_REMEDY } from '../../../inference/evaluation.js';

/** With fewer independent units than this, an interval has little to go on. */
export const FEW_UNITS = 30;

const SIGNS: Record<NonNullable<MarkovTest['strongest']>, string> = {
  action: "an episode's past still predicts its action",
  reward: "an episode's past still predicts its reward",
  'next state': "an episode's past still predicts its next state",
  luck: 'episodes that did better than expected go on doing so',
  step: 'early and late steps still differ',
};

export function logFindings(assessment: Assessment): Finding[] {
  const { markov } = assessment.diagnostics;
  return [markov && markovFinding(markov, assessment), unitsFinding(assessment)].filter((found) => found !== undefined);
}

function markovFinding({ status, pValue, strongest }: MarkovTest, { fit }: Assessment): Finding {
  const topic = 'markov';
  const p = pValue < 0.001 ? 'p < 0.001' : `p = ${pValue.toPrecision(2)}`;
  if (status === 'passed') {
    const text = `The log passes the Markov test (${p}): given the state, the recorded past shows no sign of mattering.`;
    const remedy = 'That says nothing of whether a hidden factor exists, or lasts.';
    return { topic, warning: false, text, remedy };
  }
  if (status === 'untested') {
    const text =
      'The Markov test cannot tell whether the state is enough: too few episodes reach the same state by different pasts.';
    return { topic, warning: false, text, remedy: 'Compare with --fit regression, which adjusts for the history.' };
  }
  const failure = `The log fails the Markov test (${p}): given the state, ${SIGNS[strongest ?? 'action']}.`;
  if (fit === 'regression') {
    return { topic, warning: false, text: `${failure} So regression adjusts for the history.`, remedy: NO_REMEDY };
  }
  const regression = '--fit regression or auto, with no option that needs tables, to adjust for the history.';
  const remedy = `Use ${strongest === 'step' ? '--time per-step. If the test still fails, use ' : ''}${regression}`;
  return { topic, warning: true, text: `${failure} So the state is not enough.`, remedy };
}

function unitsFinding({ bootstrap, noIntervals, diagnostics: { units } }: Assessment): Finding | undefined {
  if (noIntervals === 'one unit') {
    const text = 'The log has a single episode or cluster, so sampling error cannot be measured.';
    return { topic: 'data', warning: true, text, remedy: 'Collect more of them.' };
  }
  if (!bootstrap || units === undefined || units >= FEW_UNITS) return undefined;
  const nouns = bootstrap.clusters ? 'clusters' : 'episodes';
  const text = `The log has only ${units} ${nouns}. The intervals are widened for that, but remain rough.`;
  return { topic: 'data', warning: true, text, remedy: `Collect more ${nouns}.` };
}
