import type { InputFile } from '../input/formats/file.js';

/**
 * Pass the same one to each call, and a call repeats only the work that depends on what changed. It holds the latest
 * data that were read. Fits and bounds are remembered by the data that they came from, and so last as long as those do.
 */
export class Session {
  private latest?: { readonly files: readonly InputFile[]; readonly how: string; readonly data: unknown };

  /** What `read` gave last time, if the files are the very same objects and `how` says the same of it now. */
  async dataOf<Data>(
    files: readonly InputFile[],
    how: (data: Data) => string,
    read: () => Promise<Data>,
  ): Promise<Data> {
    const { latest } = this;
    if (latest && latest.how === how(latest.data as Data) && files.every((file, at) => file === latest.files[at]))
      return latest.data as Data;
    this.latest = undefined;
    const data = await read();
    this.latest = { files, how: how(data), data };
    return data;
  }
}
