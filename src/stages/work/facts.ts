import type { ConfoundedEnvironment } from '../../environments/mdp.js';
import { type Facts, factsOf } from '../../environments/truth.js';

export default function facts(_: null, environment: ConfoundedEnvironment): Facts {
  return factsOf(environment);
}
