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
export type { Analysis, ImproveOptions } from './analysis/options.js';
export { analysisJson, readAnalysis } from './analysis/analysis-file.js';
export { evaluate } from './analysis/evaluate.js';
export { evaluationCsv, evaluationJson } from './report/export.js';
export { improve } from './analysis/improve.js';
export type { EvaluateOptions } from './analysis/inquiry.js';
export { simulateLog, type SimulateLogOptions } from './commands/simulate/simulate.js';
export type { Bound, Method, Query, Question, Sample, ScoredBound } from './methods/method.js';
export { PARAMETERS } from './methods/parameters.js';
export { readResult } from './analysis/result-file.js';
