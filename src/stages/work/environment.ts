import { environmentSpecSchema, makeEnvironment } from '../../environments/spec.js';
import type { Environment } from '../../environments/mdp.js';
import { checked } from '../../model/faults.js';

/** Types cannot tell that probabilities add up, so an environment given from TypeScript is checked too. */
export default function environment(spec: unknown): Environment {
  return makeEnvironment(checked(environmentSpecSchema, spec, (path) => ['environment', ...path].join('.')));
}
