import { simulateWorld, WORLDS } from '../../../bench/regression-worlds.js';
import { evaluate } from '../../../src/index.js';
import { regression } from '../../../src/methods/regression/method.js';
import { sampleOf } from '../../../src/methods/sample.js';

export const worldNamed = (name) => WORLDS.find((world) => world.name === name);

export const logOf = (name, count, seed = 1) => simulateWorld(worldNamed(name), count, ['test', seed]);

export const fit = (episodes, counts?) => regression.fit(sampleOf({ episodes, time: 'per-step' }, [1], counts));

export const question = (policy, horizon, more = {}) => ({
  policy,
  objective: { horizon, discount: 1 },
  gamma: 1,
  delta: Infinity,
  ...more,
});

/** Both bounds, and the larger of their standard errors. */
export async function bounds(fitted, asked, method = regression) {
  const lower = await method.scores(fitted, { ...asked, side: 'lower' });
  const upper = await method.scores(fitted, { ...asked, side: 'upper' });
  return {
    lower: lower.value,
    upper: upper.value,
    error: Math.max(Math.hypot(...lower.scores), Math.hypot(...upper.scores)),
  };
}

/** By default, 1 against 0 at Γ = 1. */
export const resultOn = (log, options) =>
  evaluate(
    { log, policy: 'always 1', baseline: 'always 0', gamma: 1, ...options },
    { workers: 1, brief: true, summaryOnly: true },
  );

export const gainOn = async (log, options) => (await resultOn(log, options)).bounds[0].gain;
