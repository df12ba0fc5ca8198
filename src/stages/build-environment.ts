import { map, type OperatorFunction } from 'rxjs';

import { exported } from '../engine/modules.js';
import { type Call, task } from '../engine/task.js';
import type { Environment } from '../environments/mdp.js';
import type { EnvironmentSpec } from '../environments/spec.js';

const WORK = exported(new URL('./work/environment.js', import.meta.url));

export interface Built {
  readonly environment: Call<Environment>;
}

/** Stage 1: a benchmark with its parameters, or the user's own MDP, before confounding. */
export function buildEnvironment(): OperatorFunction<EnvironmentSpec, Built> {
  return map((spec) => ({ environment: task({ stage: 'environment', fn: WORK, params: spec }) }));
}
