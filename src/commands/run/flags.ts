import { availableParallelism } from 'node:os';
import { type Command, InvalidArgumentError, Option } from 'commander';

import type { Study } from '../../stages/pipeline.js';

const WORKER_LIMIT = 256;

export const STUDY_HELP = '"paper", a sweep file, or a JavaScript module that exports `pipelines`';

export interface Folders {
  readonly artifacts: string;
  readonly cache?: string;
}

export function withFolders(command: Command): Command {
  return command
    .option('--artifacts <dir>', 'the folder for tables, figures and the cache', 'artifacts')
    .option('--cache <dir>', 'another folder for the cache');
}

export const workersOption = (): Option =>
  new Option('--workers <n>', 'threads to compute in')
    .default(availableParallelism(), 'one for each core')
    .argParser(wholeNumber(1, WORKER_LIMIT));

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export async function studyNamed(target: string): Promise<Study> {
  if (target === 'paper') return { name: target, pipelines: (await import('../../../pipelines/index.js')).paper };
  return (await import('./sweep/read.js')).readStudy(target);
}

/** A usage error may quote a mistyped option, and with it a queue's password. */
export function hideCredentials(text: string): string {
  return text.replace(/\/\/.*@/, '//***@');
}
