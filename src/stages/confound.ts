import { concatMap, map, type OperatorFunction, pipe, toArray } from 'rxjs';

import { compute } from '../engine/context.js';
import { type Call, workIn } from '../engine/task.js';
import type { ConfoundedEnvironment } from '../environments/mdp.js';
import type { Built } from './build-environment.js';
import { finished, type Snapshot } from './snapshot.js';
import type { Facts } from '../environments/truth.js';

const confounded = workIn<typeof import('./work/confounded.js')>(new URL('./work/confounded.js', import.meta.url), {
  stage: 'confound',
});
const factsOf = workIn<typeof import('./work/facts.js')>(new URL('./work/facts.js', import.meta.url), {
  stage: 'facts',
});

export interface Confounded {
  readonly environment: Call<ConfoundedEnvironment>;
  readonly facts: Facts;
}

/** Stage 2: applies each environment's transformation. Its facts come along, since later stages may depend on them. */
export function confound(): OperatorFunction<Built, Confounded> {
  return concatMap((built) => {
    const environment = confounded(null, built.environment);
    const facts = factsOf(null, environment);
    return compute(facts).pipe(map((known) => ({ environment, facts: known })));
  });
}

/** A row of facts for each environment. */
export function factRows(): OperatorFunction<Confounded, Snapshot<Facts[]>> {
  return pipe(
    map(({ facts }) => facts),
    toArray(),
    map(finished),
  );
}
