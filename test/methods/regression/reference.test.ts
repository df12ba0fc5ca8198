import test from 'ava';
import { max } from 'd3-array';

import { nominalsOf } from '../../../src/methods/regression/fitted.js';
import { lawsOf, STRONGEST } from '../../../src/methods/regression/laws.js';
import { referenceTerms } from '../../../src/methods/regression/reference.js';
import { addTiltedTerms } from '../../../src/methods/regression/tilted-terms.js';
import { valueErrors } from '../../../src/methods/regression/value-errors.js';
import { AS_LOGGED, decisionRule, ownActionRule } from '../../../src/model/policy.js';
import { indices } from '../../../src/model/sort.js';
import { fit, logOf, worldNamed } from './support.js';

const EPISODES = 400;
const STRENGTHS = [
  { gamma: 1, delta: Infinity, sign: 1 },
  { gamma: 1.7, delta: Infinity, sign: -1 },
  { gamma: 4, delta: 3, sign: 1, confoundedSteps: 2 },
  { gamma: STRONGEST, delta: Infinity, sign: 1 },
];

const CASES = {
  'rewards of any value': { world: 'Reward' },
  'returns of two values': { world: 'Survival' },
  'a random policy': { world: 'Three actions' },
  'censoring and lost outcomes': { world: 'Drop-out' },
  'choices with no data': { world: 'No overlap' },
  'sampling weights, and a row that takes two offers': {
    world: 'Reward',
    change: ({ episodes }) => ({
      episodes: { ...episodes, weight: Float64Array.from(indices(EPISODES), (at) => 1 + (at % 3)) },
      policy: {
        rules: [
          decisionRule(1, () => [
            [AS_LOGGED, 0.4],
            [1, 0.6],
          ]),
        ],
      },
    }),
  },
  "a policy that reads the row's own action": {
    world: 'Three actions',
    change: ({ episodes }) => ({
      episodes,
      policy: { rules: [ownActionRule(1, 3, (_, own) => [[Math.min(2, own + 1), 1]])] },
    }),
  },
};

for (const [name, { world, change = (same) => same }] of Object.entries(CASES)) {
  test.serial(`the tilted pass gives each episode the plain version's term: ${name}`, async (t) => {
    const { episodes, policy } = change(logOf(world, EPISODES));
    const nominals = await nominalsOf(await fit(episodes), policy, {
      horizon: worldNamed(world).horizon,
      discount: 0.9,
    });
    for (const strengths of STRENGTHS) {
      const nominal = strengths.sign > 0 ? nominals.lower : nominals.upper;
      const { log, phases, folds } = nominal;
      for (const errors of [undefined, valueErrors(nominal)]) {
        const laws = lawsOf(phases, folds[0].strata, { ...strengths, errors });
        const [fast, plain] = [new Float64Array(EPISODES), referenceTerms(log, laws)];
        addTiltedTerms(log, laws, fast, log.episode);
        const size = max(plain, (term) => Math.abs(term));
        const miss = Math.max(...plain.map((term, at) => Math.abs(term - fast[at])));
        t.true(size > 0 && miss <= 1e-9 * size, `${miss} in ${size} at Γ = ${strengths.gamma}, fresh: ${!!errors}`);
      }
    }
  });
}
