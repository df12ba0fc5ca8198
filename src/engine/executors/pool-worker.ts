import { workerData } from 'piscina';

import { messageOf } from '../failure.js';
import type { Job, JobOutcome } from '../job.js';
import { moduleId } from '../modules.js';
import { ThisThread } from './this-thread.js';

export interface PoolSettings {
  readonly cache?: string;
}

export interface PoolRequest {
  readonly job: Job;
  /** The hash that each module must have. */
  readonly code?: ReadonlyMap<string, string>;
}

export type PoolReply = JobOutcome | { readonly fatal: string };

const { cache } = workerData as PoolSettings;
const thisThread = new ThisThread(
  cache === undefined ? undefined : new (await import('../cache/cache.js')).Cache(cache),
);

export default async function execute({ job, code }: PoolRequest): Promise<PoolReply> {
  try {
    if (code) await requireUnchanged(code);
    return await thisThread.execute(job);
  } catch (error) {
    return { fatal: messageOf(error) };
  }
}

/** A thread that starts after an edit would otherwise store the new code's results under the old code's key. */
async function requireUnchanged(code: ReadonlyMap<string, string>): Promise<void> {
  const { codeHash } = await import('../cache/code.js');
  for (const [module, hash] of code) {
    if (codeHash(module) !== hash)
      throw new Error(`The code of ${moduleId(module)} changed during the run. Run again.`);
  }
}
