import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';

import { FatalError, fileFaultOf } from '../failure.js';

export const TEMPORARY_NAME = /^\.policy-bounds-[0-9a-f]{16}\.tmp$/;

/**
 * The file is replaced whole or not at all, whenever the process dies, and keeps its mode and the links that lead to it.
 * The package write-file-atomic would not do: it takes a write that a full disk cut short for a whole one.
 */
export function replaceFile(path: string, content: string | Uint8Array, { flush = true } = {}): void {
  const { target, options, finish, abandon } = beginReplacing(path, flush);
  try {
    fs.writeFileSync(target, content, options);
    finish();
  } catch (error) {
    abandon();
    throw error;
  }
}

/** The same for content that comes in chunks. */
export async function replaceFileInChunks(path: string, chunks: AsyncIterable<string>): Promise<void> {
  const { target, options, finish, abandon } = beginReplacing(path, true);
  try {
    await fs.promises.writeFile(target, chunks, options);
    finish();
  } catch (error) {
    abandon();
    throw error;
  }
}

interface Replacement {
  /** Where to write. */
  readonly target: string;
  readonly options?: { readonly flush: boolean; readonly mode?: number };
  readonly finish: () => void;
  readonly abandon: () => void;
}

function beginReplacing(path: string, flush: boolean): Replacement {
  const earlier = unlessMissing(() => fs.statSync(path));
  // A pipe or a device has no contents to keep, and must stay what it is.
  if (earlier && !earlier.isFile()) return { target: path, finish() {}, abandon() {} };
  if (earlier) fs.accessSync(path, fs.constants.W_OK);
  const destination = destinationOf(path);
  const target = join(dirname(destination), `.policy-bounds-${randomBytes(8).toString('hex')}.tmp`);
  makeFolder(dirname(destination));
  return {
    target,
    options: { flush, mode: earlier?.mode },
    finish() {
      if (earlier) inherit(target, earlier);
      fs.renameSync(target, destination);
    },
    abandon() {
      if (fs.existsSync(target)) fs.rmSync(target);
    },
  };
}

/** Replaces one of a sweep's files, without which it cannot go on. */
export function replaceOrStop(...[path, ...rest]: Parameters<typeof replaceFile>): void {
  try {
    replaceFile(path, ...rest);
  } catch (error) {
    const remedy = 'Free some space or choose a writable folder, then run again: finished work is kept.';
    throw new FatalError(`Cannot write ${path} (${fileFaultOf(error)}). ${remedy}`);
  }
}

/** Where writing to a path would land, past links and folders that need not exist yet. */
export function destinationOf(path: string): string {
  if (dirname(path) === path) return fs.realpathSync.native(path);
  const folder = destinationOf(dirname(path));
  const place = join(folder, basename(path));
  if (!unlessMissing(() => fs.lstatSync(place))?.isSymbolicLink()) return place;
  const target = fs.readlinkSync(place);
  return (
    unlessMissing(() => fs.realpathSync.native(place)) ??
    destinationOf(isAbsolute(target) ? target : folder + sep + target)
  );
}

function inherit(path: string, { mode, uid, gid }: fs.Stats): void {
  try {
    fs.chmodSync(path, mode);
    fs.chownSync(path, process.getuid?.() === 0 ? uid : -1, gid);
  } catch {
    // Some disks have no modes, and a user may give a file only to their own groups.
  }
}

/** Node's own recursive `mkdir` reports a read-only disk as a missing file. */
function makeFolder(folder: string): void {
  if (fs.existsSync(folder)) return;
  if (dirname(folder) !== folder) makeFolder(dirname(folder));
  try {
    fs.mkdirSync(folder);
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
