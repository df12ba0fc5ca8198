import { from, type Observable } from 'rxjs';

import { benchmarks, type EnvironmentSpec } from '../../src/environments/spec.js';
import { buildEnvironment, confound, type Confounded, simulate } from '../../src/stages/index.js';

/** The paper's values of Γ and of Δ. */
export const GRID = [1.1, 1.5, 2, 3, 4, 6, 8, 10];
/** A figure's log has as many episodes as fit in this many steps. */
export const STEPS = 30_000;
export const REPLICATES = 200;

export function confounded(specs: readonly EnvironmentSpec[] = benchmarks): Observable<Confounded> {
  return from(specs).pipe(buildEnvironment(), confound());
}

/** One log for each benchmark. The figures share them, and every result that they have in common. */
export const logs = confounded().pipe(simulate({ steps: STEPS }));
