import type { Evaluation } from '../../inference/evaluation.js';
import { type Markup, markup } from '../figures/page.js';
import { section } from './parts.js';

type Assumption = readonly [claim: string, detail: string];

/** What must be true for the bounds to hold, for the settings that were used. */
export function assumptionsSection(evaluation: Evaluation): Markup {
  const assumptions = [strength, duration, timing, missingData, sampling].map((assumption) => assumption(evaluation));
  const items = assumptions.map(([claim, detail]) => markup`\n<li><strong>${claim}</strong> ${detail}</li>`);
  return section('What this assumes', markup`<ul>${items}</ul>`);
}

function strength({ method, binary }: Evaluation): Assumption {
  if (method === 'nkyb') {
    return [
      'The hidden factor is no stronger than Γ.',
      'Here Γ compares the odds of an action under two values of the factor, as in Namkoong and others (2020). The data cannot tell how strong it is.',
    ];
  }
  const kind =
    binary === undefined
      ? 'Within those limits it may be of any kind.'
      : `It has two values, one with probability ${binary}. Other kinds could do more harm.`;
  return [
    'The hidden factor is no stronger than Γ and Δ.',
    `The data cannot tell how strong it is: that is the reader’s judgement. ${kind}`,
  ];
}

function duration({ method, confoundedSteps, diagnostics: { markov } }: Evaluation): Assumption {
  if (method === 'nkyb') {
    return [
      'It sways only the first decision.',
      'It may go on affecting outcomes, but later decisions depend only on the recorded state.',
    ];
  }
  const reach =
    confoundedSteps === undefined
      ? ''
      : `, and sways only the first ${confoundedSteps === 1 ? 'decision' : `${confoundedSteps} decisions`}`;
  const test = !markov
    ? 'These data do not allow a test of that.'
    : markov.passed
      ? 'The log shows no sign of one.'
      : 'The log shows signs of one, so the bounds may not hold.';
  return [
    `It is new at every step${reach}.`,
    `The state holds all that matters from the past. A factor that lasts, such as ability or frailty, is not covered. ${test}`,
  ];
}

function timing({ time }: Evaluation): Assumption {
  return time === 'pooled'
    ? [
        'A state means the same at every step.',
        'Rows from all steps are pooled, and the new policy will meet the same world that was logged.',
      ]
    : [
        'Each step has its own rules.',
        'Each is estimated from its own rows, and the new policy will meet the same world that was logged.',
      ];
}

function missingData({ minCount }: Evaluation): Assumption {
  const thin = minCount !== undefined && minCount > 1 ? ` So does one with fewer than ${minCount} rows.` : '';
  return [
    'What was never tried is no more extreme than what was seen.',
    `An action with no data in a state counts as the worst outcome in the data for the worst case, and the best for the best.${thin} ` +
      'A record that stops early is taken to go on like others in the same position.',
  ];
}

function sampling({ bootstrap }: Evaluation): Assumption {
  if (!bootstrap) return ['The data are taken as exact.', 'Nothing here allows for sampling error.'];
  return bootstrap.clusters === undefined
    ? ['Episodes are independent of each other.', 'The intervals come from resampling whole episodes.']
    : [
        `The ${bootstrap.clusters} clusters are independent of each other.`,
        'The intervals come from resampling whole clusters.',
      ];
}
