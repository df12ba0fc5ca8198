import { type Episodes, episodeCount } from './episodes.js';

/** A number for each episode that is all but sure to differ if anything in it does. */
export function fingerprints(episodes: Episodes): Float64Array {
  const { episodeStart, state, action, reward, step, propensity, covariates = [], weight } = episodes;
  const prints = new Float64Array(episodeCount(episodes));
  for (const values of [state, action, reward, step, propensity, ...covariates.map((covariate) => covariate.values)]) {
    if (values) mixIn(prints, values instanceof Float64Array ? values : new Float64Array(values), episodeStart);
  }
  return prints.map((print, episode) =>
    mixed(mixed(print, weight?.[episode] ?? 1), Math.min(0, episodes.next[episodeStart[episode + 1] - 1])),
  );
}

function mixIn(prints: Float64Array, values: Float64Array, episodeStart: Int32Array): void {
  for (let episode = 0, row = 0; episode < prints.length; episode++) {
    let print = prints[episode] | 0;
    for (; row < episodeStart[episode + 1]; row++) print = mixed(print, values[row]);
    prints[episode] = print;
  }
}

const number = new Float64Array(1);
const halves = new Int32Array(number.buffer);

function mixed(print: number, value: number): number {
  number[0] = Number.isNaN(value) ? Infinity : value;
  const half = Math.imul(print ^ halves[0], 0x9e3779b1);
  const whole = Math.imul(half ^ (half >>> 15) ^ halves[1], 0x85ebca6b);
  return whole ^ (whole >>> 13);
}
