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

interface Reading {
  readonly rows: string;
  readonly columns: string;
  readonly data: unknown;
  readonly episodes: Map<string, Episodes>;
}

/**
 * Pass the same one to each call, and a call repeats only the work that depends on what changed. It holds the latest
 * data that were read. Fits and bounds are remembered by the data that they came from, and so last as long as those do.
 */
export class Session {
  private files: readonly InputFile[] = [];
  private readings: (Reading | undefined)[] = [];

  /** Files count as the same only if they are the very same objects. A call that reads them twice numbers each reading. */
  async dataOf<Data>(reading: number, { files, rows, columns, read }: Recipe<Data>): Promise<Remembered<Data>> {
    if (files.some((file, at) => file !== this.files[at])) [this.files, this.readings] = [files, []];
    const { readings } = this;
    // Old data are let go before new ones are read.
    if (readings[reading]?.rows !== rows) readings[reading] = undefined;
    const before = readings[reading];
    const data = before && before.columns === columns(before.data as Data) ? (before.data as Data) : await read();
    const [earlier, episodes] = [before?.episodes, new Map<string, Episodes>()];
    readings[reading] = { rows, columns: columns(data), data, episodes };
    return {
      data,
      asBefore(own) {
        const key = JSON.stringify(own.covariates?.map(({ name, origin }) => [name, origin]) ?? []);
        return remembered(episodes, key, () => earlier?.get(key) ?? own);
      },
    };
  }
}
