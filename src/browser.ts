// The library for a browser, which a bundler takes in place of index.ts. Files are passed in, and all runs in one thread.
import { evaluateOn } from './analysis/evaluate.js';
import { improveOn } from './analysis/improve.js';
import type { Platform } from './analysis/platform.js';
import { engineOn } from './engine/engine.js';

const BROWSER: Platform = { createEngine: () => engineOn() };

export * from './analysis/index.js';

export const [evaluate, improve] = [evaluateOn(BROWSER), improveOn(BROWSER)];
