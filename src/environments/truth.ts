// What is known exactly about a confounded environment.
import { sum } from 'd3-array';

import { oddsRatio } from '../model/odds.js';
import { type ConfoundedEnvironment, dot, type Level, type Mdp } from './mdp.js';
import { jointLaw } from './population.js';

/** A row of a sweep's `environments.csv`. Values are at the environment's own horizon and discount. */
export interface Facts {
  readonly env: string;
  readonly states: number;
  readonly actions: number;
  readonly horizon: number;
  readonly discount: number;
  readonly behaviourValue: number;
  readonly trueValue: number;
  /** The stored name of `pairwiseGamma`, after the method whose Γ it is. */
  readonly nkybGamma: number;
  readonly trueGamma: number;
  readonly trueDelta: number;
  /** The two values when the hidden factor lasts the episode. */
  readonly persistentBehaviourValue: number;
  readonly persistentTrueValue: number;
}

export function factsOf(environment: ConfoundedEnvironment): Facts {
  const { gamma, delta, pairwiseGamma } = trueConfounding(environment);
  return {
    env: environment.name,
    states: environment.start.length,
    actions: environment.rewards[0].length,
    horizon: environment.horizon,
    discount: environment.discount,
    behaviourValue: behaviourValue(environment),
    trueValue: trueValue(environment),
    nkybGamma: pairwiseGamma,
    trueGamma: gamma,
    trueDelta: delta,
    persistentBehaviourValue: behaviourValue(environment, { persistent: true }),
    persistentTrueValue: trueValue(environment, { persistent: true }),
  };
}

/** Each state's value when the level is drawn afresh at every step, by dense dynamic programming. */
export function stateValues(
  { rewards, start, terminal }: Omit<Mdp, 'transitions'>,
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
        sum(payoffs, (payoff, action) => behaviour[state][action] * dot(transitions[state][action], payoff));
      return sum(levels, (level) => level.prior * valueUnder(level));
    });
  }
  return values;
}

/** The value of the logged policy, which sees `u`. A `persistent` one is drawn once and lasts the episode. */
export function behaviourValue(environment: ConfoundedEnvironment, { persistent = false } = {}): number {
  const { levels, start, horizon, discount } = environment;
  const valueOf = (drawn: readonly Level[]): number => dot(start, stateValues(environment, drawn, horizon, discount));
  return persistent ? sum(levels, (level) => level.prior * valueOf([{ ...level, prior: 1 }])) : valueOf(levels);
}

/** The value of the evaluation policy, which does not see `u`. */
export function trueValue(environment: ConfoundedEnvironment, { persistent = false } = {}): number {
  const levels = environment.levels.map((level) => ({ ...level, behaviour: environment.evaluation }));
  return behaviourValue({ ...environment, levels }, { persistent });
}

/**
 * The smallest Γ and Δ whose boxes hold every level. They compare a level with the log, and `pairwiseGamma` compares
 * two levels with each other.
 */
export function trueConfounding(
  environment: ConfoundedEnvironment,
): Record<'gamma' | 'delta' | 'pairwiseGamma', number> {
  const { levels, rewards, terminal } = environment;
  let gamma = 1;
  let delta = 1;
  let pairwiseGamma = 1;
  jointLaw(environment).forEach((happenings, state) => {
    rewards[state].forEach((payoffs, action) => {
      const taken = happenings.filter((happening) => happening.action === action);
      if (taken.length === 0) return;
      const propensity = sum(taken, ({ chance }) => chance);
      const propensities = levels.map(({ behaviour }) => behaviour[state][action]);
      gamma = Math.max(gamma, ...propensities.map((underLevel) => oddsRatio(underLevel, propensity)));
      pairwiseGamma = Math.max(pairwiseGamma, oddsRatio(Math.max(...propensities), Math.min(...propensities)));

      payoffs.forEach((reward, target) => {
        // Terminal states that pay alike are one outcome.
        const isSame = (entered: number): boolean =>
          entered === target ||
          (terminal.includes(entered) && terminal.includes(target) && payoffs[entered] === reward);
        const logged = sum(taken, ({ entered, chance }) => (isSame(entered) ? chance : 0)) / propensity;
        for (const { transitions } of levels) {
          const underLevel = sum(transitions[state][action].filter((_, entered) => isSame(entered)));
          delta = Math.max(delta, oddsRatio(underLevel, logged));
        }
      });
    });
  });
  return { gamma, delta, pairwiseGamma };
}
