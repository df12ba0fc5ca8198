// What the library exports wherever it runs.

export type {
  Benchmark,
  BoundRow,
  Diagnostics,
  Evaluation,
  Finding,
  GroupResult,
  HorizonResult,
  Verdict,
} from '../inference/evaluation.js';
export type { Improvement, ImproveResult, LearnedRule, RuleTree } from '../inference/learned-rule.js';
export type { InputFile } from '../input/formats/file.js';
export type { Bound, Method, Query, Question, Sample, ScoredBound } from '../methods/method.js';
export { PARAMETERS } from '../methods/parameters.js';
export { InputError } from '../model/errors.js';
export { improvementSentences } from '../report/words/rule.js';
export { evaluationCsv, evaluationJson, improvementJson } from '../report/export.js';
export { type ReportFigure, reportFigures } from '../report/page/figures.js';
export { improvementPage } from '../report/page/rule.js';
export { reportPage } from '../report/page/page.js';
export { analysisIn, analysisText } from './analysis-file.js';
export type { EvaluateOptions } from './context.js';
export type { Analysis, ImproveOptions } from './options.js';
export { resultIn } from './result-file.js';
export { Session } from './session.js';
