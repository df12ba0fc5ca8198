import { behaviourValue, trueValue } from '../../environments/exact.js';
import type { ConfoundedEnvironment } from '../../environments/mdp.js';
import { truth } from '../../environments/truth.js';

/** What is known exactly about a confounded environment. Values are at its own horizon and discount. */
export interface Facts {
  readonly env: string;
  readonly states: number;
  readonly actions: number;
  readonly horizon: number;
  readonly discount: number;
  readonly behaviourValue: number;
  readonly trueValue: number;
  readonly trueGamma: number;
  readonly trueDelta: number;
  /** The true Γ in NKYB's model. */
  readonly nkybGamma: number;
  /** The two values when the hidden factor lasts the episode. */
  readonly persistentBehaviourValue: number;
  readonly persistentTrueValue: number;
}

export default function facts(_: null, environment: ConfoundedEnvironment): Facts {
  const { name, start, rewards, horizon, discount } = environment;
  const { gamma, delta, ...exact } = truth(environment);
  return {
    env: name,
    states: start.length,
    actions: rewards[0].length,
    horizon,
    discount,
    ...exact,
    trueGamma: gamma,
    trueDelta: delta,
    persistentBehaviourValue: behaviourValue(environment, { persistent: true }),
    persistentTrueValue: trueValue(environment, { persistent: true }),
  };
}
