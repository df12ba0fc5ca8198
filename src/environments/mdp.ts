import { sum } from 'd3-array';

/** Indexed `[state][action]`. */
export type ActionTable = readonly (readonly number[])[];
/** Indexed `[state][action][next state]`. */
export type TransitionTable = readonly ActionTable[];

export interface Mdp {
  readonly transitions: TransitionTable;
  readonly rewards: TransitionTable;
  readonly start: readonly number[];
  /** Entering one of these states ends the episode. */
  readonly terminal: readonly number[];
}

/** One value of the hidden factor `u`, and how the world and the logged policy behave under it. */
export interface Level {
  readonly prior: number;
  readonly behaviour: ActionTable;
  readonly transitions: TransitionTable;
}

export type Transformation =
  | {
      readonly by: 'reward' | 'value';
      readonly strength: number;
      readonly shift: number;
      /** For `value`: the state values that rank actions, by default those of the uniform policy. */
      readonly values?: readonly number[];
    }
  | { readonly by: 'levels'; readonly levels: readonly Level[] };

interface Task {
  readonly name: string;
  readonly evaluation: ActionTable;
  readonly horizon: number;
  readonly discount: number;
}

/** An MDP before confounding, with the recipe for confounding it. */
export interface Environment extends Task, Mdp {
  readonly behaviour: ActionTable;
  readonly transformation: Transformation;
}

export interface ConfoundedEnvironment extends Task, Omit<Mdp, 'transitions'> {
  readonly levels: readonly Level[];
}

export function uniformPolicy({ transitions }: Pick<Mdp, 'transitions'>): ActionTable {
  return transitions.map((rows) => rows.map(() => 1 / rows.length));
}

export function tabulated<T>(length: number, entry: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => entry(index));
}

export function dot(left: readonly number[], right: readonly number[]): number {
  return left.reduce((total, value, index) => total + value * right[index], 0);
}

export function normalised(weights: readonly number[]): number[] {
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}
