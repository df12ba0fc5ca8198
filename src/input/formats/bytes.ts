import type { Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';

import { InputError } from '../../model/errors.js';

const FILE_FAULTS: Record<string, string> = {
  ENOENT: 'no such file. Check the name and the folder.',
  ENOTDIR: 'no such file. Check the name and the folder.',
  ENAMETOOLONG: 'no such file. Check the name and the folder.',
  EISDIR: 'this is a folder. Name a file inside it.',
  EACCES: 'permission to read it was denied. Check its owner and mode.',
  Z_BUF_ERROR: 'the gzip data stops short. Copy or compress the file again.',
  Z_DATA_ERROR: 'the gzip data is damaged. Copy or compress the file again.',
};

/** A file's content, unzipped if it is gzip. `hash` receives the bytes as they are stored. */
export async function* readBytes(file: string, name: string, hash: Hash): AsyncGenerator<Buffer> {
  const stream = file === '-' ? process.stdin : createReadStream(file);
  try {
    const chunks = stream[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
    const first = await chunks.next();
    const stored = async function* (): AsyncGenerator<Buffer> {
      for (let chunk = first; !chunk.done; chunk = await chunks.next()) {
        hash.update(chunk.value);
        yield chunk.value;
      }
    };
    const zipped = first.value?.[0] === 0x1f && first.value[1] === 0x8b;
    // A failure also destroys the last stream, so it surfaces in the iteration and the callback has nothing to do.
    yield* zipped ? pipeline(stored, createGunzip({ chunkSize: 1 << 16 }), () => {}) : stored();
  } catch (error) {
    const fault = FILE_FAULTS[(error as NodeJS.ErrnoException).code ?? ''];
    throw fault ? new InputError(`${name}: ${fault}`) : error;
  } finally {
    stream.destroy();
  }
}

export async function wholeFile(bytes: AsyncIterable<Buffer>, name: string, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > limit) throw new InputError(`${name}: the limit for this format is ${limit / 1e6} MB. Save it as CSV.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
