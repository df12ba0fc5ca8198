import type { Pipeline } from '../src/workflows/run/pipeline.js';

/** Every figure and table of the paper. */
export const paper: readonly Pipeline[] = [];
