import { map, type OperatorFunction } from 'rxjs';

import { type Call, workIn } from '../engine/task.js';
import type { Environment } from '../environments/mdp.js';
import type { EnvironmentSpec } from '../environments/spec.js';

const built = workIn<typeof import('./work/environment.js')>(new URL('./work/environment.js', import.meta.url), {
  stage: 'environment',
});

export interface Built {
  readonly environment: Call<Environment>;
}

/** Stage 1: a benchmark with its parameters, or the user's own MDP, before confounding. */
export function buildEnvironment(): OperatorFunction<EnvironmentSpec, Built> {
  return map((spec) => ({ environment: built(spec) }));
}
