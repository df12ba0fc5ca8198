// The commands that an analyst uses, as functions. Sweeps and their stages are in 'policy-bounds/pipelines'.
import { evaluateOn } from './analysis/evaluate.js';
import { improveOn } from './analysis/improve.js';
import { NODE } from './commands/node-platform.js';

export * from './analysis/index.js';
export { analysisJson, readAnalysis, readResult } from './commands/evaluate/stored-files.js';
export { simulateLog, type SimulateLogOptions } from './commands/simulate/simulate.js';
export type { EnvironmentSpec } from './environments/spec.js';

export const [evaluate, improve] = [evaluateOn(NODE), improveOn(NODE)];
