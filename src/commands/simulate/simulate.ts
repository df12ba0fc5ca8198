import { type EnvironmentSpec, makeEnvironment } from '../../environments/spec.js';
import { simulateInFull } from '../../environments/simulate.js';
import { confoundEnvironment } from '../../environments/transformations.js';
import { END } from '../../model/episodes.js';
import { DEFAULT_SEED, randomStream } from '../../model/random.js';

export interface SimulateLogOptions {
  readonly episodes: number;
  readonly seed?: number;
  /** The hidden factor is drawn once and lasts the episode. */
  readonly persistent?: boolean;
  /** Add the hidden factor as the column `u`, to try `--benchmark` on. */
  readonly reveal?: boolean;
}

const LINES_PER_CHUNK = 10_000;

/** A simulated log as CSV, in chunks. */
export function* simulateLog(spec: EnvironmentSpec, options: SimulateLogOptions): Generator<string> {
  const { episodes: count, seed = DEFAULT_SEED, persistent, reveal } = options;
  const environment = confoundEnvironment(makeEnvironment(spec));
  const random = randomStream([seed, environment.name, count, 1]);
  const { episodes, happeningAt } = simulateInFull(environment, { episodes: count, persistent, random });
  let lines = [`episode,step,state,action,reward,next_state,terminal,truncated${reveal ? ',u' : ''}\n`];
  for (let row = 0, episode = -1; row < episodes.step.length; row++) {
    const { state, action, reward, entered, next, level } = happeningAt(row);
    const step = episodes.step[row];
    if (step === 0) episode++;
    const ending = next === END ? '1,0' : step + 1 === environment.horizon ? '0,1' : '0,0';
    lines.push(`${episode},${step},${state},${action},${reward},${entered},${ending}${reveal ? `,${level}` : ''}\n`);
    if (lines.length < LINES_PER_CHUNK) continue;
    yield lines.join('');
    lines = [];
  }
  yield lines.join('');
}
