import type { OperatorFunction } from 'rxjs';
import * as rx from 'rxjs';

import { compute } from '../engine/engine.js';
import { type Call, workIn } from '../engine/task.js';
import type { ConfoundedEnvironment, Environment } from '../environments/mdp.js';
import type { EnvironmentSpec } from '../environments/spec.js';
import type { Facts } from '../environments/truth.js';
import { finished, type Snapshot } from './snapshot.js';

// Each task has a module to itself, since editing a module makes all its results stale.
const built = workIn('stages/work/environment.js', () => import('./work/environment.js'), {
  stage: 'environment',
});
const confounded = workIn('stages/work/confounded.js', () => import('./work/confounded.js'), {
  stage: 'confound',
});
const factsOf = workIn('stages/work/facts.js', () => import('./work/facts.js'), {
  stage: 'facts',
});

export interface Built {
  readonly environment: Call<Environment>;
}

export interface Confounded {
  readonly environment: Call<ConfoundedEnvironment>;
  readonly facts: Facts;
}

/** Stage 1: a benchmark with its parameters, or the user's own MDP, before confounding. */
export function buildEnvironment(): OperatorFunction<EnvironmentSpec, Built> {
  return rx.map((spec) => ({ environment: built(spec) }));
}

/** Stage 2: applies each environment's transformation. Its facts come along, since later stages may depend on them. */
export function confound(): OperatorFunction<Built, Confounded> {
  return rx.concatMap((before) => {
    const environment = confounded(null, before.environment);
    return compute(factsOf(null, environment)).pipe(rx.map((facts) => ({ environment, facts })));
  });
}

/** A row of facts for each environment. */
export function factRows(): OperatorFunction<Confounded, Snapshot<Facts[]>> {
  return rx.pipe(
    rx.toArray(),
    rx.map((environments) => finished(environments.map(({ facts }) => facts))),
  );
}
