import type { Evaluation } from '../../inference/evaluation.js';
import type { Accounting } from '../../input/episodes/accounting.js';
import { counted } from '../../input/wording.js';
import { type Markup, markup } from '../html.js';
import { factorLimits } from '../words/sentence.js';
import { isSingleDecision, seenFrom } from '../words/terms.js';
import { section } from './parts.js';

type Assumption = readonly [claim: string, detail: string];

const TESTED = {
  passed: 'The log passes the Markov test of that.',
  failed: 'The log fails the Markov test of that, so the bounds may not hold.',
  untested: 'The log gives too little to test that.',
};

/** What must be true for the bounds to hold, for the settings that were used. */
export function assumptionsSection(evaluation: Evaluation): Markup {
  const views = evaluation.verdicts.map(({ policy }) => seenFrom(evaluation, policy));
  const assumptions = [
    strength,
    record,
    timing,
    choice,
    missingData,
    ...(evaluation.followUp ? [censoring] : []),
    sampling,
  ].flatMap((assumption) => views.map(assumption));
  // Policies that were fitted alike share their assumptions.
  const distinct = new Map(assumptions.map((assumption) => [assumption.join(), assumption]));
  const items = [...distinct.values()].map(([claim, detail]) => markup`\n<li><strong>${claim}</strong> ${detail}</li>`);
  return section('What this assumes', markup`<ul>${items}</ul>`);
}

function strength(evaluation: Evaluation): Assumption {
  const duration =
    evaluation.hidden === 'lasting'
      ? 'It may last, and act on outcomes at any later step.'
      : 'A factor that lasts, such as ability or frailty, is not covered.';
  return [
    `The hidden factor ${['is no stronger than Γ', ...factorLimits(evaluation)].join(', and ')}.`,
    `The data cannot tell how strong it is: that is the reader’s judgement. ${isSingleDecision(evaluation) ? '' : duration}`,
  ];
}

function record({ fit, diagnostics: { markov } }: Evaluation): Assumption {
  if (fit === 'pooled') {
    return [
      'One regression captures what was recorded.',
      'It takes in history and time for as long as they predict the action or the outcome. A pattern that its checks do not look for, such as an effect more than six steps later, would be missed.',
    ];
  }
  return fit === 'regression'
    ? [
        'The regressions capture what was recorded.',
        'One predicts the action and one the outcome, from what was known before the decision. Each corrects the other’s errors, but both may be wrong.',
      ]
    : [
        'The state holds all that matters of the record.',
        markov ? TESTED[markov.status] : 'These data do not allow a test of that.',
      ];
}

function timing(evaluation: Evaluation): Assumption {
  const claim = 'The new policy will meet the same world that was logged.';
  const { rows, episodes } = evaluation.data.counts as Partial<Accounting>;
  if (evaluation.time === 'pooled' && (episodes === undefined || rows !== episodes))
    return [claim, 'Rows from all steps are pooled, so a state must mean the same at every step.'];
  return [claim, isSingleDecision(evaluation) ? '' : 'Steps may differ from each other.'];
}

function choice(): Assumption {
  return [
    'The policy was chosen without these rows’ outcomes.',
    'A rule, threshold or score that was fitted to them looks better here than it is.',
  ];
}

function missingData({ fit, minCount = 0 }: Evaluation): Assumption {
  const untried = fit !== 'tables' ? 'that was never taken in a like history' : 'with no data in a state';
  const thin = minCount > 1 ? ` So does one with fewer than ${counted(minCount, 'row')}.` : '';
  return [
    'What was never tried is no more extreme than what was seen.',
    `An action ${untried} counts as the worst outcome in the data for the worst case, and the best for the best.${thin} ` +
      'A record that stops early is taken to go on like others in the same position.',
  ];
}

function censoring(): Assumption {
  return [
    'Censoring depends only on the action and what was recorded.',
    'Those who are still followed stand for like subjects who were censored, by a model of who is. Γ does not cover this.',
  ];
}

function sampling({ bootstrap }: Evaluation): Assumption {
  if (!bootstrap) return ['The data are taken as exact.', 'Nothing here allows for sampling error.'];
  const { clusters } = bootstrap;
  return [
    `The ${clusters === undefined ? 'episodes' : counted(clusters, 'cluster')} are independent of each other.`,
    `The intervals treat each whole ${clusters === undefined ? 'episode' : 'cluster'} as one draw.`,
  ];
}
