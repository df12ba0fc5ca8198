import { oddsRatio } from '../model/odds.js';
import { behaviourValue, type ExactOptions, trueValue } from './exact.js';
import { type Happening, jointLaw } from './joint.js';
import { type ConfoundedEnvironment, sum } from './mdp.js';

export interface TrueConfounding {
  /** The smallest Γ and Δ whose boxes hold every level. */
  readonly gamma: number;
  readonly delta: number;
  /** The smallest Γ in NKYB's model, which compares two levels with each other. */
  readonly nkybGamma: number;
}

export interface Truth extends TrueConfounding {
  readonly behaviourValue: number;
  readonly trueValue: number;
}

export function truth(environment: ConfoundedEnvironment, options: ExactOptions = {}): Truth {
  return {
    behaviourValue: behaviourValue(environment, options),
    trueValue: trueValue(environment, options),
    ...trueConfounding(environment),
  };
}

export function trueConfounding(environment: ConfoundedEnvironment): TrueConfounding {
  const { levels, rewards, terminal } = environment;
  let gamma = 1;
  let delta = 1;
  let nkybGamma = 1;
  jointLaw(environment).forEach((happenings, state) => {
    rewards[state].forEach((payoffs, action) => {
      const taken = happenings.filter((happening) => happening.action === action);
      if (taken.length === 0) return;
      const propensity = totalChance(taken);
      const propensities = levels.map(({ behaviour }) => behaviour[state][action]);
      gamma = Math.max(gamma, ...propensities.map((underLevel) => oddsRatio(underLevel, propensity)));
      nkybGamma = Math.max(nkybGamma, oddsRatio(Math.max(...propensities), Math.min(...propensities)));

      payoffs.forEach((reward, target) => {
        // Terminal states that pay alike are one outcome.
        const isSame = (entered: number): boolean =>
          entered === target ||
          (terminal.includes(entered) && terminal.includes(target) && payoffs[entered] === reward);
        const logged = totalChance(taken.filter(({ entered }) => isSame(entered))) / propensity;
        for (const { transitions } of levels) {
          const underLevel = sum(transitions[state][action].filter((_, entered) => isSame(entered)));
          delta = Math.max(delta, oddsRatio(underLevel, logged));
        }
      });
    });
  });
  return { gamma, delta, nkybGamma };
}

function totalChance(happenings: readonly Happening[]): number {
  return sum(happenings.map(({ chance }) => chance));
}
