import { type EnvironmentSpec, makeEnvironment } from '../../src/environments/spec.js';
import type { TransitionTable } from '../../src/environments/mdp.js';

/**
 * The same environment with every episode run on to the horizon, acting in its terminal state for no reward. No value
 * changes, but NKYB multiplies in the importance ratios of those idle steps, as it does in the published table.
 */
export function padded(spec: EnvironmentSpec): EnvironmentSpec {
  const { transitions, rewards, start, terminal, ...task } = makeEnvironment(spec);
  const idling = (table: TransitionTable, stay: number): TransitionTable =>
    table.map((rows, state) =>
      terminal.includes(state) ? rows.map((row) => row.map((_, next) => (next === state ? stay : 0))) : rows,
    );
  return { ...task, mdp: { transitions: idling(transitions, 1), rewards: idling(rewards, 0), start } };
}
