// What each thread of the pool loads.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { workerData } from 'piscina';

import { Cache } from './cache/cache.js';
import { codeHash, parsedFiles } from './cache/code.js';
import { containFaults } from './contain.js';
import { messageOf } from '../failure.js';
import type { Job, JobOutcome } from '../job.js';
import { moduleId } from '../modules.js';
import { ThisThread } from '../this-thread.js';

export interface PoolSettings {
  readonly cache?: string;
  readonly parsed: typeof parsedFiles;
}

export interface PoolRequest {
  readonly job: Job;
  /** The hash that each module must have. */
  readonly code: readonly (readonly [module: string, hash: string])[];
  /** Set once a thread has died, to find which cells would end another. */
  readonly containsFaults: boolean;
}

export type PoolReply = JobOutcome | { readonly fatal: string };

const { cache, parsed } = workerData as PoolSettings;
for (const [key, file] of parsed) parsedFiles.set(key, file);
const thisThread = new ThisThread(cache === undefined ? undefined : new Cache(cache));

export default async function execute({ job, code, containsFaults }: PoolRequest): Promise<PoolReply> {
  try {
    // A thread that starts after an edit would otherwise store the new code's results under the old code's key.
    const [edited] = code.find(([module, hash]) => codeHash(module) !== hash) ?? [];
    if (edited) throw new Error(`The code of ${moduleId(edited)} changed during the run. Run again.`);
    if (containsFaults) thisThread.guard ??= containFaults();
    // A stray rejection must end the thread before this job's results count, and not during the next job.
    return await nextTurn(await thisThread.execute(job));
  } catch (error) {
    return { fatal: messageOf(error) };
  }
}
