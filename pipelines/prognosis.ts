// Worlds in which a treatment does nothing, and a good prognosis makes both treatment and survival likelier. The
// prognosis lasts the episode. Each state holds all that the record says about it, so the recorded process is Markov.
import { max } from 'd3-array';

import { tabulated } from '../src/environments/mdp.js';
import { populationModel } from '../src/environments/population.js';
import { type EnvironmentSpec, makeEnvironment } from '../src/environments/spec.js';
import { confoundEnvironment } from '../src/environments/transformations.js';
import { oddsRatio } from '../src/model/odds.js';

/** The chance of treatment at each decision, under a good prognosis and a poor one. */
const TREATED = [0.6, 0.4];

interface Story {
  readonly name: string;
  readonly steps: number;
  /** Treatment is decided at this many steps, from the first. */
  readonly decisions: number;
  /** The chance of dying at a step, under each prognosis. Surviving them all pays 1. */
  readonly risk: (step: number) => readonly [good: number, poor: number];
}

/** A state is the step and the number of treatments so far. The policy treats at every decision. */
function world({ name, steps, decisions, risk }: Story): EnvironmentSpec {
  const width = decisions + 1;
  const [survived, died] = [steps * width, steps * width + 1];
  const stepOf = (state: number): number => Math.floor(state / width);
  const decides = (state: number): boolean => stepOf(state) < decisions;
  const byState = <T>(entry: (state: number) => T): T[] => tabulated(died + 1, entry);
  const levels = TREATED.map((treated, level) => ({
    prior: 1 / TREATED.length,
    behaviour: byState((state) => (decides(state) ? [1 - treated, treated] : [1, 0])),
    transitions: byState((state) =>
      tabulated(2, (action) => {
        const count = Math.min(decisions, (state % width) + action);
        const next = Math.min(survived, (stepOf(state) + 1) * width + count);
        const dying = risk(stepOf(state))[level];
        return byState((to) => (to === died ? dying : to === next ? 1 - dying : 0));
      }),
    ),
  }));
  return {
    name,
    horizon: steps,
    evaluation: byState((state) => (decides(state) ? [0, 1] : [1, 0])),
    mdp: {
      transitions: levels[0].transitions,
      rewards: byState(() => tabulated(2, () => byState((to) => Number(to === survived)))),
      start: byState((state) => Number(state === 0)),
      terminal: [survived, died],
    },
    transformation: { by: 'levels', levels },
  };
}

export const prognosisWorlds: readonly EnvironmentSpec[] = [
  world({ name: 'Delayed outcome', steps: 2, decisions: 1, risk: (step) => (step === 1 ? [0.1, 0.9] : [0, 0]) }),
  world({ name: 'Started once, risk at six steps', steps: 6, decisions: 1, risk: () => [0.02, 0.25] }),
  world({
    name: 'Four decisions, then the outcome',
    steps: 4,
    decisions: 4,
    risk: (step) => (step === 3 ? [0.1, 0.9] : [0, 0]),
  }),
  world({ name: 'Three decisions, risk at six steps', steps: 6, decisions: 3, risk: () => [0.02, 0.25] }),
];

/** The most that the prognosis moves the odds of an action from those in the log, given the state. */
export function lastingGamma(spec: EnvironmentSpec): number {
  const environment = confoundEnvironment(makeEnvironment(spec));
  const [{ stateStart, action, propensity }] = populationModel(environment, { persistent: true }).tables;
  const ratios = environment.levels.flatMap(({ behaviour }) =>
    behaviour.flatMap((chances, state) =>
      tabulated(stateStart[state + 1] - stateStart[state], (index) => stateStart[state] + index).map((pair) =>
        oddsRatio(chances[action[pair]], propensity[pair]),
      ),
    ),
  );
  return max(ratios)!;
}
