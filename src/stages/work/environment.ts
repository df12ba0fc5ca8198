import { makeEnvironment } from '../../environments/make.js';
import type { Environment } from '../../environments/mdp.js';
import type { EnvironmentSpec } from '../../environments/spec.js';

export default function environment(spec: EnvironmentSpec): Environment {
  return makeEnvironment(spec);
}
