import type { BenchmarkColumn } from '../../model/episodes.js';
import type { Row } from '../formats/batch.js';
import { Growable } from '../columns/growable.js';
import type { Header } from '../formats/header.js';
import { LIMITS } from '../limits.js';
import { applyCuts, type Binning, quantileCuts } from '../shaping/bins.js';
import type { Field } from '../shaping/field.js';
import { Levels, MISSING } from '../shaping/levels.js';
import { quoted } from '../wording.js';

/** With more distinct numbers than this, a covariate is taken to be continuous. */
const MOST_NUMERIC_LEVELS = 10;
const DEFAULT_BINNING = { quantiles: 4 };

/** Collects a covariate. Whether it is continuous shows only at the end, so numbers and texts are kept apart. */
export class Benchmark {
  readonly numbers = new Growable(Float64Array);
  readonly texts = new Growable(Int32Array);
  private readonly levels: Levels;

  constructor(
    private readonly header: Header,
    private readonly field: Field,
    private readonly binning: Binning | undefined,
  ) {
    this.levels = new Levels(header.notation, LIMITS.states);
  }

  add(cells: Row | undefined): void {
    const raw = cells ? this.field.value(cells) : null;
    const value = typeof raw === 'string' ? this.header.notation.value(raw) : raw;
    const numeric = cells && typeof this.binning === 'object';
    const number = numeric ? this.field.number(cells) : typeof value === 'number' ? value : NaN;
    this.texts.push(value === null || !Number.isNaN(number) ? MISSING : this.levels.code(value));
    this.numbers.push(number);
  }

  /** The first `rows` entries of its columns are by now those of the episodes. */
  finish(rows: number): BenchmarkColumn {
    const numbers = this.numbers.data.subarray(0, rows);
    const { codes, bins } = applyCuts([numbers], this.cuts(numbers));
    const [level] = codes;
    const renumbered = new Int32Array(bins.length + this.levels.labels.length);
    let levelCount = 0;
    for (let row = 0; row < rows; row++) {
      const code = this.texts.data[row] < 0 ? level[row] : bins.length + this.texts.data[row];
      if (code >= 0) level[row] = (renumbered[code] ||= ++levelCount) - 1;
    }
    if (levelCount === 0)
      throw this.header.error(`--benchmark ${quoted(this.field.name)} has no values. Name another column.`);
    return { name: this.field.name, levelCount, level };
  }

  private cuts(numbers: Float64Array): readonly number[] {
    const { binning, field, levels } = this;
    if (typeof binning === 'object') return 'cuts' in binning ? binning.cuts : quantileCuts(numbers, binning.quantiles);
    const most = binning === 'none' ? LIMITS.states : MOST_NUMERIC_LEVELS;
    const distinct = new Set<number>();
    for (let row = 0; row < numbers.length && distinct.size <= most; row++) {
      if (!Number.isNaN(numbers[row])) distinct.add(numbers[row]);
    }
    if (distinct.size <= most) return [...distinct].sort((a, b) => a - b);
    if (levels.labels.length === 0) return quantileCuts(numbers, DEFAULT_BINNING.quantiles);
    throw this.header.error(
      `${field.description} has ${quoted(levels.labels[0])} among numbers. Correct it, list it in --missing-values, or give --bins '${field.name}=none' if all are labels.`,
      levels.lines[0],
    );
  }
}
