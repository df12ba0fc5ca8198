import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';

import type { DataSummary } from '../../analysis/evaluation.js';

/** A file's name and hash, for a reviewer to check. The hash is passed in where reading already gave it. */
export async function fingerprint(path: string, known?: string): Promise<DataSummary['files'][number]> {
  const sha256 =
    known ??
    createHash('sha256')
      .update(await readFile(path))
      .digest('hex');
  return { name: path === '-' ? 'standard input' : basename(path), sha256 };
}
