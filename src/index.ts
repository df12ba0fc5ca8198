// The commands that an analyst uses, as functions. Sweeps and their stages are in 'policy-bounds/pipelines'.

export type {
  Benchmark,
  BoundRow,
  Diagnostics,
  Evaluation,
  Finding,
  Improvement,
  Verdict,
} from './inference/evaluation.js';
export type { EnvironmentSpec } from './environments/spec.js';
export { reportPage } from './report/page/page.js';
export { InputError } from './model/errors.js';
export type { Analysis, ImproveOptions } from './commands/evaluate/options.js';
export { analysisJson, readAnalysis } from './commands/evaluate/analysis-file.js';
export { evaluate } from './commands/evaluate/evaluate.js';
export { evaluationCsv, evaluationJson } from './report/export.js';
export { improve } from './commands/improve/improve.js';
export type { EvaluateOptions } from './commands/evaluate/inquiry.js';
export { simulateLog, type SimulateLogOptions } from './commands/simulate/simulate.js';
export type { Bound, Method, Query, Question, Sample, ScoredBound } from './methods/method.js';
export { PARAMETERS } from './methods/parameters.js';
export { readResult } from './commands/evaluate/result-file.js';
