import { evaluate } from '../../src/index.js';

/** By default, 1 against 0 at Γ = 1. */
export const resultOf = (log, options) =>
  evaluate({ log, policy: 'always 1', baseline: 'always 0', gamma: 1, ...options }, { workers: 1, brief: true });
