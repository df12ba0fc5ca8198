import { makeEnvironment } from '../../environments/make.js';
import type { Environment } from '../../environments/mdp.js';
import { environmentSpecSchema } from '../../environments/spec.js';
import { explain } from '../faults.js';

/** Types cannot tell that probabilities add up. Checking here, not in the operator, spares a warm run from loading zod. */
export default function environment(spec: unknown): Environment {
  const parsed = environmentSpecSchema.safeParse(spec);
  if (!parsed.success) throw explain(parsed.error.issues, { environment: spec }, ['environment']);
  return makeEnvironment(parsed.data);
}
