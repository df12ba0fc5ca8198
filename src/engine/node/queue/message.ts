import { deserialize, serialize } from 'node:v8';

import { codeHash } from '../cache/code.js';
import { type Job, modulesOfJob } from '../../job.js';
import { EVERY_EXPORT, type FunctionRef, moduleId, ownModule } from '../../modules.js';
import type { Call } from '../../task.js';

/** A job on its way to another machine. It names code by id and hash, never by a path. */
export interface JobRequest {
  readonly code: readonly (readonly [id: string, hash: string])[];
  /** The job, with each module replaced by its index in `code`. */
  readonly job: string;
}

/** The packed `JobOutcome`, or why a worker will not run the job. */
export type Reply = { readonly outcome: string } | { readonly refusal: string };

/** What reads a job and runs it has to match too. */
const MACHINERY = [import.meta.url, new URL('../../this-thread.js', import.meta.url).href];

// JSON would turn Infinity into null, and typed arrays into objects.
export const pack = (value: unknown): string => serialize(value).toString('base64');
export const unpack = (text: string): unknown => deserialize(Buffer.from(text, 'base64'));

export function requestFor(job: Job): JobRequest {
  const modules = [...modulesOfJob(job), ...MACHINERY];
  return {
    code: modules.map((module) => [moduleId(module), codeHash(module)]),
    job: pack(withFunctions(job, ({ module, name }) => ({ module: String(modules.indexOf(module)), name }))),
  };
}

/** The job in terms of this machine's files. It throws unless each module is the package's own or offered, and the same. */
export function jobOf({ code, job }: JobRequest, offered: readonly string[]): Job {
  const modules = code.map(([id, hash]) => {
    const own = ownModule(id);
    const candidates = own ? [own] : offered.filter((module) => moduleId(module) === id);
    if (candidates.length === 0) throw new Error(`it lacks ${id}; start it with --module and that file`);
    const same = candidates.find((module) => codeHash(module) === hash);
    if (!same) throw new Error(`its ${id} is different code; install the same version there`);
    return same;
  });
  return withFunctions(unpack(job) as Job, ({ module: index, name }) => {
    const module = modules[Number(index)];
    // In this package only tasks are default exports, so a job cannot call, say, the function that writes files.
    if (name !== 'default' && name !== EVERY_EXPORT && !offered.includes(module))
      throw new Error(`"${name}" is not a task`);
    return { module, name };
  });
}

function withFunctions({ task, batch }: Job, replace: (fn: FunctionRef) => FunctionRef): Job {
  const move = <T extends { fn: FunctionRef }>(user: T): T => ({ ...user, fn: replace(user.fn) });
  const moveAll = (call: Call): Call => ({ ...move(call), inputs: (call.inputs as Call[]).map(moveAll) });
  return { task: moveAll(task), batch: batch && { ...batch, columns: batch.columns.map(move) } };
}
