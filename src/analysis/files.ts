// An analysis names its files, so that it stays plain data. These find the bytes behind a name.
import type { InputFile } from '../input/formats/file.js';
import { isPolicyRule } from '../input/policies/source.js';
import { quoted } from '../input/wording.js';
import { InputError } from '../model/errors.js';
import type { Context } from './context.js';

export function fileNamed(name: string, { options: { files = [] }, platform }: Context): InputFile {
  const file = files.find((given) => given.name === name) ?? platform.openFile?.(name);
  if (file) return file;
  const given = files.length > 0 ? `, which are ${files.map((other) => quoted(other.name)).join(', ')}` : '';
  throw new InputError(`${name}: no such file. Add it to the files that are passed in${given}.`);
}

/** A rule stays text. */
export function policySource(source: string, context: Context): string | InputFile {
  const { options, platform } = context;
  if (isPolicyRule(source)) return source;
  if (options.files?.some(({ name }) => name === source)) return fileNamed(source, context);
  return platform.openPolicy?.(source) ?? (source.includes('.') ? fileNamed(source, context) : source);
}

/** The same file, whose reading stops at the next chunk once `signal` is aborted. */
export function stoppable(file: InputFile, signal?: AbortSignal): InputFile {
  if (!signal) return file;
  return withBytes(file, async function* () {
    for await (const chunk of await chunksOf(file)) {
      signal.throwIfAborted();
      yield chunk;
    }
  });
}

/** The same file, kept in memory once it is read, since a pipe can be read only once. */
export function rereadable(file: InputFile): InputFile {
  let kept: Uint8Array[] | undefined;
  return withBytes(file, async function* () {
    if (kept) return yield* kept;
    const chunks = [];
    for await (const chunk of await chunksOf(file)) {
      chunks.push(new Uint8Array(chunk));
      yield chunk;
    }
    kept = chunks;
  });
}

function withBytes(file: InputFile, bytes: InputFile['bytes']): InputFile {
  return { name: file.name, createHash: file.createHash?.bind(file), parts: file.parts?.bind(file), bytes };
}

async function chunksOf(file: InputFile): Promise<AsyncIterable<Uint8Array> | Uint8Array[]> {
  const content = await file.bytes();
  return content instanceof Uint8Array ? [content] : content;
}
