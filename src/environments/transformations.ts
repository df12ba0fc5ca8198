import {
  type ActionTable,
  type ConfoundedEnvironment,
  dot,
  type Environment,
  type Level,
  type Mdp,
  normalised,
  uniformPolicy,
} from './mdp.js';
import { stateValues } from './truth.js';

// Bruns-Smith (2021), appendix B.2. Each gives two equally likely levels: a favourable one, then an unfavourable one.

const DIRECTIONS = [1, -1];
const OVERLAP = 0.05;
const TIE = 1e-12;

interface Strengths {
  /** How far the transitions move. */
  readonly strength: number;
  /** How far the logged policy moves. */
  readonly shift: number;
}

export function confoundEnvironment(environment: Environment): ConfoundedEnvironment {
  const { name, rewards, start, terminal, evaluation, horizon, discount } = environment;
  return { name, rewards, start, terminal, evaluation, horizon, discount, levels: levelsOf(environment) };
}

function levelsOf(environment: Environment): readonly Level[] {
  const { transformation, behaviour } = environment;
  if (transformation.by === 'levels') return transformation.levels;
  if (transformation.by === 'reward') return confoundByReward(environment, behaviour, transformation);
  return confoundByValue(environment, behaviour, transformation, transformation.values);
}

/** The favourable level makes rewarded transitions more likely, and with them the actions that expect no loss. */
export function confoundByReward(mdp: Mdp, behaviour: ActionTable, { strength, shift }: Strengths): Level[] {
  const { transitions, rewards } = mdp;
  const isFavoured = (state: number, action: number): boolean =>
    dot(transitions[state][action], rewards[state][action]) >= 0;
  const moved = (probability: number, reward: number, gain: number): number =>
    probability > strength && probability < 1 - strength ? probability + (reward > 0 ? gain : -gain) : probability;
  return DIRECTIONS.map((direction) => ({
    prior: 0.5,
    behaviour: shiftedPolicy(behaviour, isFavoured, direction * shift, 1),
    transitions: transitions.map((rows, state) =>
      rows.map((row, action) =>
        normalised(row.map((chance, next) => moved(chance, rewards[state][action][next], direction * strength))),
      ),
    ),
  }));
}

/** The favourable level makes every action behave like the state's best one, and that action more likely. */
export function confoundByValue(
  mdp: Mdp,
  behaviour: ActionTable,
  { strength, shift }: Strengths,
  values: readonly number[] = uniformPolicyValues(mdp),
): Level[] {
  const extremeActions = (direction: number): number[] =>
    mdp.transitions.map((rows) => {
      const scores = rows.map((row) => direction * dot(row, values));
      const top = Math.max(...scores);
      return scores.findIndex((score) => score >= top - TIE);
    });
  const best = extremeActions(1);
  return DIRECTIONS.map((direction) => {
    const pull = extremeActions(direction);
    return {
      prior: 0.5,
      behaviour: shiftedPolicy(behaviour, (state, action) => action === best[state], direction * shift, Infinity),
      transitions: mdp.transitions.map((rows, state) =>
        rows.map((row) => row.map((chance, next) => (1 - strength) * chance + strength * rows[pull[state]][next])),
      ),
    };
  });
}

function uniformPolicyValues(mdp: Mdp): number[] {
  const behaviour = uniformPolicy(mdp);
  return stateValues(mdp, [{ prior: 1, behaviour, transitions: mdp.transitions }], 100, 0.98);
}

function shiftedPolicy(
  policy: ActionTable,
  isFavoured: (state: number, action: number) => boolean,
  shift: number,
  ceiling: number,
): ActionTable {
  return policy.map((row, state) => {
    const shifted = row.map((chance, action) => chance + (isFavoured(state, action) ? shift : -shift));
    return normalised(shifted.map((chance) => Math.min(ceiling, Math.max(0, chance)) + OVERLAP));
  });
}
