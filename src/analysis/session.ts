import type { InputFile } from '../input/formats/file.js';
import type { Episodes } from '../model/episodes.js';
import { remembered } from '../model/memo.js';

/** How some files are read. */
export interface Recipe<Data> {
  readonly files: readonly InputFile[];
  /** Equal for readings that give the same rows. */
  readonly rows: string;
  /** Equal, for data that were read before, if reading again would add no column to them and drop none. */
  readonly columns: (data: Data) => string;
  readonly read: () => Promise<Data>;
}

export interface Remembered<Data> {
  readonly data: Data;
  /** The last call's episodes in place of these, if it had the same rows and covariates. */
  readonly asBefore: (episodes: Episodes) => Episodes;
}

/**
 * Pass the same one to each call, and a call repeats only the work that depends on what changed. It holds the latest
 * data that were read. Fits and bounds are remembered by the data that they came from, and so last as long as those do.
 */
export class Session {
  private latest?: {
    readonly files: readonly InputFile[];
    readonly rows: string;
    readonly columns: string;
    readonly data: unknown;
    readonly episodes: Map<string, Episodes>;
  };

  /** Files count as the same only if they are the very same objects. */
  async dataOf<Data>({ files, rows, columns, read }: Recipe<Data>): Promise<Remembered<Data>> {
    if (this.latest?.rows !== rows || files.some((file, at) => file !== this.latest!.files[at]))
      this.latest = undefined;
    const before = this.latest;
    const data = before && before.columns === columns(before.data as Data) ? (before.data as Data) : await read();
    const [earlier, episodes] = [before?.episodes, new Map<string, Episodes>()];
    this.latest = { files, rows, columns: columns(data), data, episodes };
    return {
      data,
      asBefore(own) {
        const key = JSON.stringify(own.covariates?.map(({ name, origin }) => [name, origin]) ?? []);
        return remembered(episodes, key, () => earlier?.get(key) ?? own);
      },
    };
  }
}
