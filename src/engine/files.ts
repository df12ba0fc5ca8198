import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { FatalError, fileFaultOf } from './failure.js';

export const TEMPORARY_NAME = /^\.policy-bounds-[0-9a-f]{16}\.tmp$/;

/** The file appears whole or not at all, whenever the process dies. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  const temporary = join(dirname(path), `.policy-bounds-${randomBytes(8).toString('hex')}.tmp`);
  try {
    makeFolder(dirname(path));
    writeFileSync(temporary, content);
    renameSync(temporary, path);
  } catch (error) {
    if (existsSync(temporary)) rmSync(temporary);
    const cause = fileFaultOf(error);
    throw new FatalError(
      `Cannot write ${path} (${cause}). Free some space or choose a writable folder, then run again: finished work is kept.`,
    );
  }
}

/** Node's own recursive `mkdir` reports a read-only disk as a missing file. */
function makeFolder(folder: string): void {
  if (existsSync(folder)) return;
  if (dirname(folder) !== folder) makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

/** What `read` gives, or nothing if its path is not there: another process may prune at any time. */
export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw error;
  }
}
