import { END, type Episodes } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import type { Random } from '../model/random.js';
import { AliasTables } from './alias.js';
import { type Happening, jointLaw } from './joint.js';
import type { ConfoundedEnvironment } from './mdp.js';

export interface SimulationOptions {
  readonly episodes: number;
  readonly random: Random;
  /** The hidden factor is drawn once and lasts the episode. */
  readonly persistent?: boolean;
}

/** A log as an analyst would get it, without the hidden factor. */
export function simulateEpisodes(environment: ConfoundedEnvironment, options: SimulationOptions): Episodes {
  return simulateInFull(environment, options).episodes;
}

/** A log, and what lay behind each of its rows. */
export function simulateInFull(
  environment: ConfoundedEnvironment,
  { episodes: count, random, persistent = false }: SimulationOptions,
): { episodes: Episodes; happeningAt: (row: number) => Happening } {
  const { levels, horizon } = environment;
  const stateCount = environment.start.length;
  if (count * horizon > LIMITS.simulatedRows) {
    throw new InputError(
      `${count} episodes of up to ${horizon} steps pass the limit of ${LIMITS.simulatedRows} simulated rows. Ask for fewer episodes.`,
    );
  }
  // A lasting level has its own copy of each state's law; a fresh one is drawn together with the action.
  const joint = jointLaw(environment);
  const laws = persistent
    ? levels.flatMap((_, drawn) => joint.map((law) => law.filter(({ level }) => level === drawn)))
    : joint;
  const priors = persistent ? levels.map(({ prior }) => prior) : [1];
  const starts = new AliasTables([priors.flatMap((prior) => environment.start.map((chance) => prior * chance))]);
  const moves = new AliasTables(laws.map((law) => law.map(({ chance }) => chance)));
  const happenings = laws.flat();
  const lawAfter = Int32Array.from(happenings, ({ next, level }) =>
    next === END || !persistent ? next : level * stateCount + next,
  );

  const episodeStart = new Int32Array(count + 1);
  const drawn = new Int32Array(count * horizon);
  drawPaths(starts, moves, lawAfter, horizon, random, episodeStart, drawn);
  return {
    episodes: { stateCount, actionCount: environment.rewards[0].length, ...columns(happenings, episodeStart, drawn) },
    happeningAt: (row) => happenings[drawn[row]],
  };
}

function drawPaths(
  starts: AliasTables,
  moves: AliasTables,
  lawAfter: Int32Array,
  horizon: number,
  random: Random,
  episodeStart: Int32Array,
  drawn: Int32Array,
): void {
  let row = 0;
  for (let episode = 1; episode < episodeStart.length; episode++) {
    let law = starts.sample(0, random.double());
    for (const end = row + horizon; row < end && law !== END; row++) {
      const happening = moves.sample(law, random.double());
      drawn[row] = happening;
      law = lawAfter[happening];
    }
    episodeStart[episode] = row;
  }
}

function columns(
  happenings: readonly Happening[],
  episodeStart: Int32Array,
  drawn: Int32Array,
): Omit<Episodes, 'stateCount' | 'actionCount'> {
  const rows = episodeStart[episodeStart.length - 1];
  const state = new Int32Array(rows);
  const action = new Int32Array(rows);
  const next = new Int32Array(rows);
  const step = new Int32Array(rows);
  const reward = new Float64Array(rows);
  for (let episode = 0; episode + 1 < episodeStart.length; episode++) {
    for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++) {
      const happening = happenings[drawn[row]];
      state[row] = happening.state;
      action[row] = happening.action;
      next[row] = happening.next;
      reward[row] = happening.reward;
      step[row] = row - episodeStart[episode];
    }
  }
  return { episodeStart, state, action, next, step, reward };
}
