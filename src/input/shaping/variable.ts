import { canonicalLabel, folded, labelValue, withDecimalPoint } from '../values/text.js';
import type { Row } from '../formats/batch.js';
import { Growable } from '../columns/growable.js';
import type { Header } from '../formats/header.js';
import type { LabelColumn } from '../labels.js';
import { counted, grouped, quoted } from '../wording.js';
import { applyCuts, type Binning, quantileCuts } from './bins.js';
import type { Field } from './field.js';
import { Levels, MISSING } from './levels.js';

/** One column of the state or action, with a level for each row, and for each row's next state where that is given. */
export interface Part extends LabelColumn {
  readonly codes: Int32Array;
  readonly nextCodes?: Int32Array;
}

/** Collects a field as labels or, if it is to be binned, as numbers. */
export class Variable {
  private readonly levels: Levels;
  private readonly binned: boolean;
  private readonly current: Growable<Int32Array | Float64Array>;
  private readonly following: Growable<Int32Array | Float64Array>;

  constructor(
    private readonly header: Header,
    readonly field: Field,
    limit: number,
    private readonly binning?: Binning,
    readonly nextField?: Field,
  ) {
    this.levels = new Levels(header.notation, limit);
    this.binned = typeof binning === 'object';
    const Type = this.binned ? Float64Array : Int32Array;
    this.current = new Growable<Int32Array | Float64Array>(Type);
    this.following = new Growable<Int32Array | Float64Array>(Type);
  }

  /** Without cells, the row gets a missing value. */
  add(cells: Row | undefined): void {
    this.current.push(this.read(this.field, cells));
  }

  addNext(cells: Row | undefined): void {
    this.following.push(this.read(this.nextField!, cells));
  }

  /** `counts` tells which rows quantiles are taken over. */
  finish(counts: (row: number) => boolean): Part {
    const { binning, field, nextField } = this;
    const columns = nextField ? [this.current.view(), this.following.view()] : [this.current.view()];
    if (typeof binning !== 'object') {
      this.refuseLookAlikes();
      const [codes, nextCodes] = columns as Int32Array[];
      return { name: field.name, levels: this.levels.labels, codes, nextCodes };
    }
    const values = columns as Float64Array[];
    const cuts =
      'cuts' in binning
        ? binning.cuts
        : quantileCuts(
            values[0].map((value, row) => (counts(row) ? value : NaN)),
            binning.quantiles,
          );
    const { codes, bins } = applyCuts(values, cuts);
    return { name: field.name, levels: bins.map(({ label }) => label), bins, codes: codes[0], nextCodes: codes[1] };
  }

  /** Measurements hardly repeat, so as labels they would give states that are each seen about once. */
  refuseContinuous(rows: number): void {
    if (this.binning) return;
    const numbers = this.levels.labels
      .map((label) => labelValue(canonicalLabel(withDecimalPoint(label))))
      .filter((value) => typeof value === 'number');
    const fractions = numbers.filter((value) => !Number.isInteger(value)).length;
    const range =
      numbers.reduce((a, b) => Math.max(a, b), -Infinity) - numbers.reduce((a, b) => Math.min(a, b), Infinity);
    const scattered = numbers.length > 100 && range > 5 * numbers.length;
    if (fractions <= 1000 && !(numbers.length > rows / 2 && (fractions >= 20 || scattered))) return;
    const { name, column, description } = this.field;
    const handle = column < 0 && !/^\w+$/.test(name) ? 'NAME' : name;
    const naming = handle === name ? '' : ' (after naming it, as in NAME=expression)';
    throw this.header.error(
      `${description} looks continuous, with ${grouped(numbers.length)} distinct numbers in ${counted(rows, 'row')}. ` +
        `Group it${naming} with --bins '${handle}=q5' for quantiles or --bins '${handle}=10,20' for cut points. ` +
        `If these really are labels, give --bins '${handle}=none'.`,
    );
  }

  private read(field: Field, cells: Row | undefined): number {
    if (cells === undefined) return this.binned ? NaN : MISSING;
    if (this.binned) return field.number(cells);
    const value = field.value(cells);
    try {
      return this.levels.code(value);
    } catch (error) {
      throw field.blame(error);
    }
  }

  private refuseLookAlikes(): void {
    const { labels, lines } = this.levels;
    const seen = new Map<string, number>();
    labels.forEach((label, code) => {
      const key = folded(label).replace(/(?<=\p{L})\.$/u, '');
      const twin = seen.get(key);
      if (twin === undefined) return void seen.set(key, code);
      throw this.header.error(
        `${this.field.description} has ${quoted(label)} here and ${quoted(labels[twin])} on ${this.header.place(lines[twin])}. ` +
          'Labels that differ only by letter case, width or a final period are ambiguous: spell them alike, or clearly apart.',
        lines[code],
      );
    });
  }
}
