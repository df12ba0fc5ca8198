import { statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';

import { fileFaultOf } from '../engine/failure.js';
import { InputError } from '../model/errors.js';

/** Refuses, before any work, an output that would replace an input or another output, under whatever name. */
export function checkOutputs(outputs: Record<string, string | undefined>, inputs: readonly unknown[]): void {
  const taken = new Set(inputs.filter((input) => typeof input === 'string').map(identity));
  for (const [flag, path] of Object.entries(outputs)) {
    if (path === undefined) continue;
    if (path.startsWith('-') || path === '')
      throw new InputError(`--${flag} needs the name of a file to write, not "${path}".`);
    if (taken.has(identity(path))) {
      throw new InputError(`--${flag} ${path} would overwrite another file of this command. Choose a different name.`);
    }
    taken.add(identity(path));
  }
}

function identity(path: string): string {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    return resolve(path);
  }
}

export async function writeOutput(path: string, content: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  } catch (error) {
    throw new InputError(`Cannot write ${path} (${fileFaultOf(error)}). Choose a place that can be written.`);
  }
  process.stderr.write(`Wrote ${path}\n`);
}
