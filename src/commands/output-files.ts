import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { type BigIntStats, createReadStream, fstatSync, statSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';

import { fileFaultOf } from '../engine/failure.js';
import { destinationOf, replaceFile, replaceFileInChunks } from '../engine/node/files.js';
import { InputError } from '../model/errors.js';

const [STDIN, STDOUT, STDERR] = [0, 1, 2];

/** Refuses, before any work, an output that would replace an input or another output, under whatever name. */
export function checkOutputs(outputs: Record<string, string | undefined>, inputs: readonly unknown[]): void {
  const taken = inputs.filter((input) => typeof input === 'string').map((input) => (input === '-' ? STDIN : input));
  for (const [flag, path] of Object.entries(outputs)) {
    if (path === undefined) continue;
    const found = statsOf(path);
    if (/^-|^$|\/$/.test(path) || found?.isDirectory())
      throw new InputError(`--${flag} needs the name of a file to write, not "${path}".`);
    const isStream = found && !found.isFile();
    if (!isStream && taken.some((other) => isSameFile(path, other))) {
      throw new InputError(`--${flag} ${path} would overwrite another file of this command. Choose a different name.`);
    }
    taken.push(path);
  }
}

/** The same for a folder to write into, which need not exist yet. */
export function checkFolder(flag: string, path: string): void {
  if (/^-|^$|\.(svg|pdf|png|json)$/i.test(path) || statsOf(path)?.isDirectory() === false) {
    throw new InputError(`--${flag} needs the name of a folder to write into, not "${path}".`);
  }
}

/** A pipe hides which file it came from, so an output that holds the very bytes that were piped in is refused too. */
export async function checkAgainstPiped(outputs: Record<string, string | undefined>, sha256: string): Promise<void> {
  for (const [flag, path] of Object.entries(outputs)) {
    if (path === undefined || !statsOf(path)?.isFile()) continue;
    const hash = createHash('sha256');
    await pipeline(createReadStream(path), hash);
    if (hash.digest('hex') === sha256) {
      throw new InputError(`--${flag} ${path} would overwrite the data that were piped in. Choose a different name.`);
    }
  }
}

export async function writeOutput(path: string, content: string | AsyncIterable<string>): Promise<void> {
  // Replacing the file behind /dev/stdout would lose what has been printed to it.
  if (isSameFile(path, STDOUT)) return print(process.stdout, content);
  if (isSameFile(path, STDERR)) return print(process.stderr, content);
  await writeQuietly(path, content);
  process.stderr.write(`Wrote ${path}\n`);
}

export async function writeQuietly(path: string, content: string | Uint8Array | AsyncIterable<string>): Promise<void> {
  try {
    if (typeof content === 'string' || content instanceof Uint8Array) replaceFile(path, content);
    else await replaceFileInChunks(path, content);
  } catch (error) {
    // Making the chunks can fail too, which is no fault of the place.
    if (!(error instanceof Error && 'code' in error)) throw error;
    throw new InputError(`Cannot write ${path} (${fileFaultOf(error)}). Choose a place that can be written.`);
  }
}

async function print(stream: NodeJS.WriteStream, content: string | AsyncIterable<string>): Promise<void> {
  for await (const chunk of typeof content === 'string' ? [content] : content) {
    if (!stream.write(chunk)) await once(stream, 'drain');
  }
}

/** Whether writing to the path would reach the file with this other path or descriptor, even if neither exists yet. */
export function isSameFile(path: string, other: string | number): boolean {
  const identity = (file: string | number): string | number => {
    const found = statsOf(file);
    if (found) return `${found.dev}:${found.ino}`;
    return typeof file === 'string' ? (attempt(() => destinationOf(file)) ?? file) : file;
  };
  return identity(path) === identity(other);
}

function statsOf(file: string | number): BigIntStats | undefined {
  if (typeof file === 'number') return attempt(() => fstatSync(file, { bigint: true }));
  return (
    attempt(() => statSync(file, { bigint: true })) ?? attempt(() => statSync(destinationOf(file), { bigint: true }))
  );
}

/** Whatever is wrong with a path is reported when it is read or written. */
function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
