// The commands that an analyst uses, as functions. Sweeps and their stages are in 'policy-bounds/pipelines'.

export type { Benchmark, BoundRow, Diagnostics, Evaluation, Finding, Verdict } from './analysis/evaluation.js';
export type { EnvironmentSpec } from './environments/spec.js';
export { reportPage } from './figures/report.js';
export { InputError } from './model/errors.js';
export type { Analysis, ImproveOptions } from './workflows/evaluate/analysis.js';
export { analysisJson, readAnalysis } from './workflows/evaluate/analysis-file.js';
export { evaluate } from './workflows/evaluate/evaluate.js';
export { evaluationCsv, evaluationJson } from './workflows/evaluate/export.js';
export { improve, type Improvement } from './workflows/evaluate/improve.js';
export type { RunOptions } from './workflows/evaluate/settings.js';
export { simulateLog, type SimulateLogOptions } from './workflows/simulate.js';
