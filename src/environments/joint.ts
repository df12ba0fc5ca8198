import { END, type Episodes } from '../model/episodes.js';
import type { ConfoundedEnvironment } from './mdp.js';

/** One thing that can happen in a state: a level, the action logged under it, and the result. */
export interface Happening {
  readonly state: number;
  readonly level: number;
  readonly action: number;
  /** The state entered, even if it is terminal. */
  readonly entered: number;
  /** The state entered, or `END`. */
  readonly next: number;
  readonly reward: number;
  /** The probability given the state, for a level drawn from its prior. */
  readonly chance: number;
}

/** The joint law of level, action and outcome in each state; empty for a terminal state. */
export function jointLaw({ levels, rewards, terminal }: ConfoundedEnvironment): Happening[][] {
  return rewards.map((rewardsByAction, state) => {
    const happenings: Happening[] = [];
    if (terminal.includes(state)) return happenings;
    levels.forEach(({ prior, behaviour, transitions }, level) => {
      transitions[state].forEach((row, action) => {
        row.forEach((probability, entered) => {
          const chance = prior * behaviour[state][action] * probability;
          if (chance === 0) return;
          const next = terminal.includes(entered) ? END : entered;
          happenings.push({ state, level, action, entered, next, reward: rewardsByAction[action][entered], chance });
        });
      });
    });
    return happenings;
  });
}

/** The row that each happening writes in a log. */
export function rowsOf(happenings: readonly Happening[]): Pick<Episodes, 'state' | 'action' | 'next' | 'reward'> {
  return {
    state: Int32Array.from(happenings, ({ state }) => state),
    action: Int32Array.from(happenings, ({ action }) => action),
    next: Int32Array.from(happenings, ({ next }) => next),
    reward: Float64Array.from(happenings, ({ reward }) => reward),
  };
}
