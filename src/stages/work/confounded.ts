import type { ConfoundedEnvironment, Environment } from '../../environments/mdp.js';
import { confoundEnvironment } from '../../environments/transformations.js';

export default function confounded(_: null, environment: Environment): ConfoundedEnvironment {
  return confoundEnvironment(environment);
}
