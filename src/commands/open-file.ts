// Paths, folders and standard input, as the files that the readers take.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';

import type { InputFile } from '../input/formats/file.js';
import { isPolicyRule } from '../input/policies/source.js';
import { InputError } from '../model/errors.js';

const CHUNK_BYTES = 1 << 20;
const FILE_FAULTS: Record<string, string> = {
  ENOENT: 'no such file. Check the name and the folder.',
  ENOTDIR: 'no such file. Check the name and the folder.',
  ENAMETOOLONG: 'no such file. Check the name and the folder.',
  EISDIR: 'this is a folder. Name a file inside it or, if it holds one Parquet table, give --format parquet.',
  EACCES: 'permission to read it was denied. Check its owner and mode.',
};

/** Nothing is opened until it is read. `-` is standard input. */
export function openFile(path: string): InputFile {
  const name = path === '-' ? 'standard input' : path;
  return {
    name,
    createHash: () => createHash('sha256'),
    async *bytes() {
      try {
        yield* path === '-' ? process.stdin : createReadStream(path, { highWaterMark: CHUNK_BYTES });
      } catch (error) {
        const fault = FILE_FAULTS[(error as NodeJS.ErrnoException).code ?? ''];
        throw fault ? new InputError(`${name}: ${fault}`) : error;
      }
    },
    async parts() {
      const entries = path === '-' ? undefined : await readdir(path, { recursive: true }).catch(() => undefined);
      return entries && new Map(entries.map((entry) => [entry, openFile(join(path, entry))]));
    },
  };
}

/** A rule stays text. So does a bare word that names no file, since it is more likely a rule gone wrong. */
export function openPolicy(source: string): string | InputFile {
  return isPolicyRule(source) || !(/[./\\]|^-$/.test(source) || existsSync(source)) ? source : openFile(source);
}
