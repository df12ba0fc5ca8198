import { END, type Episodes } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import type { Random } from '../model/random.js';
import { AliasTables } from './alias.js';
import type { ConfoundedEnvironment } from './mdp.js';
import { type Happening, jointLaw, rowsOf } from './population.js';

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
  const effects = {
    ...rowsOf(happenings),
    law: Int32Array.from(happenings, ({ next, level }) =>
      next === END || !persistent ? next : level * stateCount + next,
    ),
  };
  const { drawn, ...columns } = drawRows(starts, moves, effects, count, horizon, random);
  return {
    episodes: { stateCount, actionCount: environment.rewards[0].length, ...columns },
    happeningAt: (row) => happenings[drawn[row]],
  };
}

/** What each happening writes in its row, and the law to draw from after it. */
interface Effects extends Pick<Episodes, 'state' | 'action' | 'next' | 'reward'> {
  readonly law: Int32Array;
}

/** A function of its own, so that V8 optimises the loop without the set-up around it. */
function drawRows(
  starts: AliasTables,
  moves: AliasTables,
  effects: Effects,
  count: number,
  horizon: number,
  random: Random,
): Omit<Episodes, 'stateCount' | 'actionCount'> & { drawn: Int32Array } {
  const { state: stateOf, action: actionOf, next: nextOf, reward: rewardOf, law: lawAfter } = effects;
  const episodeStart = new Int32Array(count + 1);
  const [drawn, state, action, next, step] = Array.from({ length: 5 }, () => new Int32Array(count * horizon));
  const reward = new Float64Array(count * horizon);
  let row = 0;
  for (let episode = 1; episode <= count; episode++) {
    let law = starts.sample(0, random.double());
    for (let time = 0; time < horizon && law !== END; time++, row++) {
      const happening = moves.sample(law, random.double());
      law = lawAfter[happening];
      drawn[row] = happening;
      state[row] = stateOf[happening];
      action[row] = actionOf[happening];
      next[row] = nextOf[happening];
      reward[row] = rewardOf[happening];
      step[row] = time;
    }
    episodeStart[episode] = row;
  }
  return {
    episodeStart,
    drawn,
    state: state.subarray(0, row),
    action: action.subarray(0, row),
    next: next.subarray(0, row),
    step: step.subarray(0, row),
    reward: reward.subarray(0, row),
  };
}
