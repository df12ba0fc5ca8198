import type { InputFile } from '../../input/formats/file.js';
import { InputError } from '../../model/errors.js';
import type { FitProgress } from '../../model/progress.js';
import { READING_TASK, type Upload, type Uploads } from './protocol.js';

const CHUNK_BYTES = 1 << 20;

/** Gives the same object for an upload as it did last time, which is how a `Session` knows that it has read it. */
export function inputFiles(onProgress: (progress: FitProgress) => void): (uploads: Uploads) => InputFile[] {
  const fileOf = (name: string, content: Upload['content']): InputFile => ({
    name,
    async *bytes() {
      if (!(content instanceof Blob))
        throw new InputError(`${name}: this is a folder. Only a Parquet table can be one.`);
      for (let done = 0; done < content.size; done += CHUNK_BYTES) {
        onProgress({ task: READING_TASK, done, total: content.size });
        yield await content
          .slice(done, done + CHUNK_BYTES)
          .arrayBuffer()
          .then(
            (buffer) => new Uint8Array(buffer),
            () =>
              Promise.reject(new InputError(`${name}: it has changed or moved since it was chosen. Choose it again.`)),
          );
      }
      onProgress({ task: 'Preparing the data', done: 0, total: 0 });
    },
    parts: async () =>
      content instanceof Blob
        ? undefined
        : new Map([...content].map(([path, part]) => [path, fileOf(`${name}/${path}`, part)])),
  });
  let known = new Map<number, InputFile>();
  return (uploads) => {
    known = new Map(
      Object.entries(uploads).map(([name, { id, content }]) => [id, known.get(id) ?? fileOf(name, content)]),
    );
    return [...known.values()];
  };
}
