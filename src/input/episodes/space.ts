import { gathered } from '../../model/sort.js';
import { MISSING } from '../columns/growable.js';
import { numbersThenText } from '../columns/levels.js';
import type { Part, Shaped } from '../columns/parts.js';
import type { Header } from '../formats/header.js';
import { INPUT_LIMITS } from '../limits.js';
import { labelValue } from '../values/text.js';
import { grouped, listed, quoted } from '../wording.js';
import { type Component, compositeLabel } from './labels.js';

/** Each row's state or action, as one of the combinations of some columns' levels that occur. It works in place. */
export class Space {
  values: Int32Array;
  next?: Int32Array;
  /** With none there is one combination, "all". */
  parts: Component[] = [];

  constructor(
    private readonly header: Header,
    private readonly noun: 'state' | 'action',
    columns: readonly Shaped[],
    rows: number,
  ) {
    const [first, ...others] = columns.flatMap(({ part }) => part ?? []);
    this.values = first?.values ?? new Int32Array(rows);
    this.next = first?.next;
    if (first) this.addPart(first, Int32Array.from(first.levels.keys()));
    for (const part of others) this.extend(part);
  }

  get columns(): Component[] {
    return this.parts.length > 0 ? this.parts : [{ name: this.noun, levels: ['all'], levelOf: Int32Array.of(0) }];
  }

  get count(): number {
    return this.columns[0].levelOf.length;
  }

  get labels(): string[] {
    const { columns } = this;
    return Array.from(columns[0].levelOf, (_, index) => compositeLabel(columns, index));
  }

  /** Splits each combination by one more column. Any missing part makes the whole missing. */
  extend(part: Part): void {
    const { header, noun } = this;
    const names = this.parts.map(({ name }) => name);
    if (names.some((name) => name.toLowerCase() === part.name.toLowerCase()))
      throw header.error(`the ${noun} has ${quoted(part.name)} twice. List it once, or name one as NAME=column.`);
    const limit = INPUT_LIMITS[`${noun}s`];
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
        if (code === undefined) combined.set(key, (code = combined.size));
        if (code === limit) {
          throw header.error(
            `${listed([...names, part.name])} combine into more ${noun}s than the limit of ${grouped(limit)}. Use fewer columns, group them with --bins, or give them in --covariates.`,
          );
        }
        codes[row] = code;
      }
    };
    combine(this.values, part.values);
    if (this.next && part.next) combine(this.next, part.next);
    else this.next?.fill(MISSING);
    const keys = [...combined.keys()];
    const levelOf = Int32Array.from(keys, (key) => key % size);
    this.keep(Int32Array.from(keys, (key) => Math.floor(key / size)));
    this.addPart(part, levelOf);
  }

  /** Keeps the combinations in use, and renumbers them in label order, which no shuffling of rows changes. */
  settle(): void {
    const arrays = this.next ? [this.values, this.next] : [this.values];
    const renumbered = new Int32Array(this.count);
    for (const codes of arrays) markUsed(codes, renumbered);
    const kept = [...renumbered.keys()].filter((code) => renumbered[code]);
    for (const { levels, levelOf, bins } of this.parts.toReversed()) {
      const keys = levels.map((label, level) => (bins ? level : labelValue(label)));
      kept.sort((a, b) => numbersThenText(keys[levelOf[a]], keys[levelOf[b]]));
    }
    kept.forEach((code, index) => (renumbered[code] = index));
    for (const codes of arrays) renumber(codes, renumbered);
    this.keep(Int32Array.from(kept));
  }

  private addPart({ name, levels, bins }: Part, levelOf: Int32Array): void {
    this.parts.push({ name, levels, levelOf, ...(bins && { bins }) });
  }

  private keep(combinations: Int32Array): void {
    this.parts = this.parts.map((part) => ({ ...part, levelOf: gathered(part.levelOf, combinations) }));
  }
}

function markUsed(codes: Int32Array, used: Int32Array): void {
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) used[codes[row]] = 1;
}

function renumber(codes: Int32Array, newCodes: Int32Array): void {
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) codes[row] = newCodes[codes[row]];
}
