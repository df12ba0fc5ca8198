import { type ActionTable, type ConfoundedEnvironment, dot, type Level, type Mdp, sum } from './mdp.js';

type Dynamics = Omit<Mdp, 'transitions'>;

/** Each state's value when the level is drawn afresh at every step, by dense dynamic programming. */
export function stateValues(
  { rewards, start, terminal }: Dynamics,
  levels: readonly Level[],
  horizon: number,
  discount: number,
): number[] {
  let values = start.map(() => 0);
  for (let step = 0; step < horizon; step++) {
    const later = values;
    values = rewards.map((rewardsByAction, state) => {
      if (terminal.includes(state)) return 0;
      const payoffs = rewardsByAction.map((row) => row.map((reward, next) => reward + discount * later[next]));
      const valueUnder = ({ behaviour, transitions }: Level): number =>
        sum(payoffs.map((payoff, action) => behaviour[state][action] * dot(transitions[state][action], payoff)));
      return sum(levels.map((level) => level.prior * valueUnder(level)));
    });
  }
  return values;
}

export interface ExactOptions {
  /** The hidden factor is drawn once and lasts the episode. */
  readonly persistent?: boolean;
  readonly horizon?: number;
}

/** The value of the logged policy, which sees `u`. */
export function behaviourValue(environment: ConfoundedEnvironment, options: ExactOptions = {}): number {
  const { levels, start, discount } = environment;
  const valueOf = (drawn: readonly Level[]): number =>
    dot(start, stateValues(environment, drawn, options.horizon ?? environment.horizon, discount));
  if (!options.persistent) return valueOf(levels);
  return sum(levels.map((level) => level.prior * valueOf([{ ...level, prior: 1 }])));
}

/** The value of a policy that does not see `u`; by default the environment's evaluation policy. */
export function trueValue(
  environment: ConfoundedEnvironment,
  options: ExactOptions & { readonly policy?: ActionTable } = {},
): number {
  const behaviour = options.policy ?? environment.evaluation;
  const levels = environment.levels.map((level) => ({ ...level, behaviour }));
  return behaviourValue({ ...environment, levels }, options);
}
