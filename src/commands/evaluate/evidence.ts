import { basename } from 'node:path';

import type { DataSummary } from '../../inference/evaluation.js';
import { defaultTime, requireStationary } from './time.js';
import type { Objective } from '../../model/objective.js';
import { effectiveHorizon } from '../../methods/tables/recursion.js';
import { type Accounting, describeAccounting } from '../../input/accounting.js';
import { logFromRows, readLog } from '../../input/log.js';
import { logOptionsSchema, type LogOptions } from '../../input/options.js';
import { readTable } from '../../input/table.js';
import { loggedSteps } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { rewardRange, type Time } from '../../model/table.js';
import { indexLog, tabulate } from '../../model/tabulate.js';
import type { Question } from './analysis.js';
import type { Evidence } from './settings.js';

export interface Reading {
  readonly evidence: Evidence;
  readonly objective: Objective;
  readonly summary: DataSummary;
}

type Asked = Question & { readonly steadyState?: boolean; readonly nkyb?: boolean };

/** Reads a log or a table, and settles how time is modelled. */
export async function readEvidence(question: Asked): Promise<Reading> {
  const reading = await (question.table === undefined ? fromLog(question) : fromTable(question, question.table));
  if (rewardRange(reading.evidence.model).some((reward) => Math.abs(reward) > LIMITS.reward)) {
    throw new InputError(
      `A reward is larger in size than the limit of ${LIMITS.reward}. Correct it, or list it in --missing-values if it is a code.`,
    );
  }
  if (!question.steadyState) effectiveHorizon(reading.evidence.model, reading.objective);
  return reading;
}

export function logOptionsOf(question: Question): LogOptions {
  return Object.fromEntries(Object.entries(question).filter(([name]) => Object.hasOwn(logOptionsSchema.shape, name)));
}

async function fromLog(question: Asked): Promise<Reading> {
  const { log: source } = question;
  const options = logOptionsOf(question);
  const { episodes, labels, benchmarkColumns, accounting, sha256 } =
    typeof source === 'string' ? await readLog(source, options) : await logFromRows(source!, options);
  const time = question.time ?? defaultTime(episodes);
  const objective = objectiveOf(question, loggedSteps(episodes));
  if (loggedSteps(episodes) > LIMITS.horizon && (time === 'per-step' || objective.horizon === loggedSteps(episodes))) {
    throw new InputError(
      `The longest episode has ${loggedSteps(episodes)} steps, past the limit of ${LIMITS.horizon} for a horizon. Give a shorter --horizon with --time pooled, or check --episode.`,
    );
  }
  const log = indexLog(episodes, time);
  const model = tabulate(log);
  // NKYB never pools its outcomes.
  if (question.time === undefined && log.time === 'pooled' && !question.nkyb) {
    requireStationary(episodes, model, objective.horizon, objective.discount);
  }
  const files = typeof source === 'string' ? [fingerprint(source, sha256)] : [];
  return {
    evidence: { model, log, benchmarkColumns, labels },
    objective,
    summary: summary(accounting, log.time, files),
  };
}

async function fromTable(question: Asked, file: string): Promise<Reading> {
  const { initial, horizon, steadyState } = question;
  if (initial === undefined)
    throw new InputError('--table needs --initial, a file of state and weight saying where episodes start.');
  if (horizon === undefined && !steadyState)
    throw new InputError('--table needs --horizon, since a table has no episodes to take it from.');
  const { model, labels, accounting, sha256, initialSha256 } = await readTable(file, initial, logOptionsOf(question));
  const files = [fingerprint(file, sha256), fingerprint(initial, initialSha256)];
  return {
    evidence: { model, benchmarkColumns: [], labels },
    objective: objectiveOf(question, 1),
    summary: summary(accounting, 'pooled', files),
  };
}

function objectiveOf({ horizon, discount = 1, minCount, steadyState }: Asked, logged: number): Objective {
  return { horizon: steadyState ? Infinity : (horizon ?? logged), discount, minCount };
}

function summary(accounting: Accounting, time: Time, files: DataSummary['files']): DataSummary {
  const steps = time === 'pooled' ? 'Steps are pooled.' : 'Each step has its own table.';
  return { description: `${describeAccounting(accounting)} ${steps}`, counts: accounting, files };
}

/** Only the base name, since a report travels to people who need not learn the folders. */
export function fingerprint(path: string, sha256: string): DataSummary['files'][number] {
  return { name: path === '-' ? 'standard input' : basename(path), sha256 };
}
