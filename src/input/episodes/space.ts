import { MISSING, numbersThenText } from '../columns/levels.js';
import type { Part } from '../columns/variable.js';
import type { Header } from '../formats/header.js';
import { labelValue } from '../values/text.js';
import { grouped, listed, quoted } from '../wording.js';
import { type Component, compositeLabel, type LabelColumn } from './labels.js';

/** The states or actions that occur: distinct combinations of some columns' levels. It works in place. */
export class Space {
  readonly codes: Int32Array;
  readonly nextCodes: Int32Array | undefined;
  isEmpty: boolean;
  private columns: Component[];

  constructor(
    private readonly header: Header,
    private readonly noun: 'state' | 'action',
    private readonly limit: number,
    parts: readonly Part[],
    rows = 0,
  ) {
    // With no columns there is one state, until a column is added.
    const [first = { name: noun, levels: ['all'], codes: new Int32Array(rows) }, ...others] = parts;
    this.isEmpty = parts.length === 0;
    this.codes = first.codes;
    this.nextCodes = first.nextCodes;
    this.columns = [component(first, Int32Array.from(first.levels.keys()))];
    for (const part of others) this.extend(part);
  }

  get labels(): string[] {
    return Array.from(this.columns[0].levelOf, (_, index) => compositeLabel(this.columns, index));
  }

  /** Splits each combination by one more column. Any missing part makes the whole missing. */
  extend(part: Part): void {
    if (!this.isEmpty && this.columns.some(({ name }) => name.toLowerCase() === part.name.toLowerCase())) {
      throw this.header.error(
        `the ${this.noun} has ${quoted(part.name)} twice. List it once, or name one as NAME=column.`,
      );
    }
    const size = part.levels.length;
    const combined = new Map<number, number>();
    const combine = (codes: Int32Array, levels: Int32Array): void => {
      for (let row = 0; row < codes.length; row++) {
        if (codes[row] < 0 || levels[row] < 0) {
          codes[row] = MISSING;
          continue;
        }
        const key = codes[row] * size + levels[row];
        let code = combined.get(key);
        if (code === undefined) {
          if (combined.size === this.limit) throw this.tooMany(part);
          combined.set(key, (code = combined.size));
        }
        codes[row] = code;
      }
    };
    combine(this.codes, part.codes);
    if (this.nextCodes) combine(this.nextCodes, part.nextCodes!);
    const keys = [...combined.keys()];
    this.select(keys.map((key) => Math.floor(key / size)));
    if (this.isEmpty) this.columns = [];
    this.isEmpty = false;
    this.columns.push(
      component(
        part,
        Int32Array.from(keys, (key) => key % size),
      ),
    );
  }

  /** Keeps the combinations that `arrays` use and renumbers them in label order, which no shuffling of rows changes. */
  settle(arrays: readonly Int32Array[]): { labels: string[]; columns: Component[] } {
    const renumbered = new Int32Array(this.columns[0].levelOf.length);
    for (const codes of arrays) markUsed(codes, renumbered);
    const kept = [...renumbered.keys()].filter((code) => renumbered[code]);
    for (const column of this.columns.toReversed()) {
      const keys = column.levels.map((label, level) => (column.bins ? level : labelValue(label)));
      kept.sort((a, b) => numbersThenText(keys[column.levelOf[a]], keys[column.levelOf[b]]));
    }
    kept.forEach((code, index) => (renumbered[code] = index));
    for (const codes of arrays) renumber(codes, renumbered);
    this.select(kept);
    return { labels: this.labels, columns: this.columns };
  }

  private select(codes: readonly number[]): void {
    this.columns = this.columns.map((column) =>
      component(
        column,
        Int32Array.from(codes, (code) => column.levelOf[code]),
      ),
    );
  }

  private tooMany(part: Part): Error {
    const names = listed([...this.columns, part].map(({ name }) => name));
    return this.header.error(
      `${names} combine into more ${this.noun}s than the limit of ${grouped(this.limit)}. Use fewer columns, group them with --bins, or give them in --covariates.`,
    );
  }
}

function markUsed(codes: Int32Array, used: Int32Array): void {
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) used[codes[row]] = 1;
}

function renumber(codes: Int32Array, newCodes: Int32Array): void {
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) codes[row] = newCodes[codes[row]];
}

function component({ name, levels, bins }: LabelColumn, levelOf: Int32Array): Component {
  return bins ? { name, levels, bins, levelOf } : { name, levels, levelOf };
}
