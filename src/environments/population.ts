// The law of what a log records, and the model that an infinite log would give.
import { END, type Episodes } from '../model/episodes.js';
import type { Model } from '../model/table.js';
import { tabulateWeighted } from '../model/tabulate.js';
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

/** What an infinite log with its steps pooled would identify. */
export function populationModel(environment: ConfoundedEnvironment, { persistent = false } = {}): Model {
  const happenings = jointLaw(environment).flat();
  const visits = persistent ? visitsByLevel(environment, happenings) : undefined;
  const rows = {
    stateCount: environment.start.length,
    actionCount: environment.rewards[0].length,
    ...rowsOf(happenings),
  };
  const weight = Float64Array.from(happenings, ({ chance, level, state }) => chance * (visits?.[level][state] ?? 1));
  return tabulateWeighted(rows, weight, Float64Array.from(environment.start));
}

/** A level that lasts also decides which states are visited, so the log mixes the levels unevenly. */
function visitsByLevel({ levels, start, horizon }: ConfoundedEnvironment, happenings: Happening[]): number[][] {
  const visits = levels.map(() => start.map(() => 0));
  let present = levels.map(() => [...start]);
  for (let step = 0; step < horizon; step++) {
    const following = levels.map(() => start.map(() => 0));
    for (const { level, state, next, chance } of happenings) {
      const flow = (present[level][state] * chance) / levels[level].prior;
      visits[level][state] += flow;
      if (next !== END) following[level][next] += flow;
    }
    present = following;
  }
  return visits;
}
