// The paper's estimators, and the any-confounder bound: one recursion on count tables, with a different backup each.
import * as z from 'zod';

import { InputError } from '../../model/errors.js';
import { readsOwnAction } from '../../model/policy.js';
import type { Method, Question, Sample } from '../method.js';
import { PARAMETERS, parametersNamed, share, whole } from '../parameters.js';
import { startingIn } from '../sample.js';
import { bound, boundsByState } from './bounds.js';
import { impliedConfounding } from './calibration.js';
import { diagnose } from './diagnostics.js';
import { pairedOnTables } from './parted.js';
import type { BackupName, Confounding } from './problem.js';
import { safestPolicy } from './safest-policy.js';
import { resampledBound, scoredBound } from './scores/scores.js';

/** Counting is all the fitting there is, and a sample does that itself. */
export const fitTables = (sample: Sample): Sample => sample;

type Binary = Pick<Confounding, 'p' | 'tolerance' | 'maxSplits'>;

function onTables(name: BackupName, parameters: Method['parameters']): Method<Sample, Binary> {
  const isTwoValued = 'p' in parameters;
  const confounding = (question: Question & Binary): Question & Confounding => ({ ...question, method: name });
  return {
    name,
    module: import.meta.url,
    parameters,
    hidden: 'fresh',
    family: 'tables',
    fit: fitTables,
    among: startingIn,
    bound({ model }, query) {
      if (isTwoValued && model.tables[0].whenChosen) {
        throw new InputError('A two-valued hidden factor cannot use logged propensities. Use the default method.');
      }
      if (isTwoValued && (model.first || readsOwnAction(query.policy))) {
        throw new InputError(
          'A two-valued hidden factor cannot serve a question that reads the action. Use the default method.',
        );
      }
      return bound(model, query.policy, query.objective, confounding(query), query.side);
    },
    async scores(sample, query) {
      if (!isTwoValued) return scoredBound(sample, query, confounding(query));
      return resampledBound(await this.bound(sample, query), sample, query);
    },
    paired: isTwoValued ? undefined : pairedOnTables,
    diagnose: (sample, question) => diagnose(sample, question, confounding(question)),
    benchmark: ({ log }, column) => impliedConfounding(log!, column),
    details: ({ model }, question) => boundsByState(model, question.policy, question.objective, confounding(question)),
    verify: async ({ model }, questions, random) =>
      (await import('./verify.js')).verify(model, questions.map(confounding), random),
    improve: ({ model }, query) => safestPolicy(model, query.objective, query, query.side).policy,
  };
}

const BINARY = {
  ...PARAMETERS,
  p: share(0.5).describe('the probability of one of the hidden factor’s two values (default: 0.5)'),
};
const twoValues = ({ p = 0.5 }: Binary): string[] => [`has two values, one with probability ${p}`];

export const fqe = onTables('fqe', parametersNamed('horizon', 'discount', 'minCount'));

export const confoundedFqe = onTables('confounded-fqe', {
  ...fqe.parameters,
  ...parametersNamed('gamma', 'confoundedSteps'),
});

export const anyConfounder = onTables('any-confounder', PARAMETERS);

export const robustMdp: Method<Sample, Binary> = {
  ...onTables('robust-mdp', {
    ...BINARY,
    tolerance: z
      .number()
      .min(0)
      .describe('the robust MDP’s search in a state stops within this share of its loss (default: 1e-9)'),
    maxSplits: whole(0, 1e9).describe('the robust MDP’s search in a state stops after this many splits (default: 200)'),
  }),
  option: {
    name: 'binary',
    help: "the paper's robust MDP, whose hidden factor has two values, one with this probability",
    parameter: 'p',
  },
  assumptions: twoValues,
};

export const robustMdpPerAction: Method<Sample, Binary> = {
  ...onTables('robust-mdp-per-action', BINARY),
  assumptions: twoValues,
};
