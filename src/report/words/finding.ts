// A finding is one diagnostic in words, with its remedy.
import { type Evaluation, type Finding, NO_REMEDY } from '../../inference/evaluation.js';

/** With fewer independent units than this, an interval has little to go on. */
export const FEW_UNITS = 30;

export const SCARCITY_REMEDY = 'Try a policy closer to current practice, or collect more episodes.';
export const MARKOV_CAVEAT = 'That says nothing of whether a hidden factor exists, or lasts.';

export function note(topic: Finding['topic'], text: string, remedy = NO_REMEDY): Finding {
  return { topic, warning: false, text, remedy };
}

export function warning(topic: Finding['topic'], text: string, remedy: string): Finding {
  return { topic, warning: true, text, remedy };
}

/** The warnings that bear on a policy's verdict: those on the log, on it and on the baseline. */
export function warningsOn({ diagnostics, baseline }: Evaluation, policy: string): Finding[] {
  return diagnostics.findings
    .filter((found) => found.warning && [undefined, policy, baseline].includes(found.policy))
    .map((found) => (baseline && found.policy === baseline ? { ...found, text: `${baseline}: ${found.text}` } : found));
}

export function withRemedy({ text, remedy }: Finding): string {
  return remedy === NO_REMEDY ? text : `${text} ${remedy}`;
}
