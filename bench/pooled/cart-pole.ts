// Barto, Sutton and Anderson's cart and pole: all but deterministic, and no sum of splines describes it.
import { mean, range } from 'd3-array';

import { asColumns, columnNames, Draws, episodesOf, type LogRow } from '../coverage/draws.js';

const STEPS = 200;

/** Push right where `angle · x3 + spin · x4 > 0`. */
export interface Controller {
  readonly angle: number;
  readonly spin: number;
}

function moved([place, speed, angle, spin]: number[], action: number): number[] {
  const push = ((action ? 10 : -10) + 0.05 * spin * spin * Math.sin(angle)) / 1.1;
  const turn = (9.8 * Math.sin(angle) - Math.cos(angle) * push) / (0.5 * (4 / 3 - (0.1 * Math.cos(angle) ** 2) / 1.1));
  const acceleration = push - (0.05 * turn * Math.cos(angle)) / 1.1;
  return [place + 0.02 * speed, speed + 0.02 * acceleration, angle + 0.02 * spin, spin + 0.02 * turn];
}

/** Each step pays 1 until the pole falls. `chance` is that of doing the opposite of the controller. */
export function cartPoleLog(draw: Draws, episodes: number, { angle, spin }: Controller, chance: number): LogRow[] {
  return episodesOf(episodes, STEPS, () => {
    let state = range(4).map(() => 0.1 * draw.uniform() - 0.05);
    return () => {
      const now = state;
      const action = +(angle * now[2] + spin * now[3] > 0) ^ draw.coin(chance);
      state = moved(now, action);
      return { ...asColumns(now), action, reward: 1, done: +(Math.abs(state[0]) > 2.4 || Math.abs(state[2]) > 0.2095) };
    };
  });
}

export function cartPoleQuestion({
  angle,
  spin,
}: Controller): Record<'policy' | 'terminal', string> & { covariates: string[]; horizon: number } {
  return {
    policy: `1 if ${angle} * x3 + ${spin} * x4 > 0 else 0`,
    covariates: columnNames(4),
    terminal: 'done',
    horizon: STEPS,
  };
}

export function cartPoleValue(controller: Controller, episodes: number): number {
  const draw = new Draws(['cart pole']);
  return mean(range(episodes), () => cartPoleLog(draw, 1, controller, 0).length)!;
}
