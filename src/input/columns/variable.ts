import type { LabelColumn } from '../episodes/labels.js';
import type { Row } from '../formats/batch.js';
import type { Header } from '../formats/header.js';
import type { LogOptions } from '../options.js';
import { canonicalLabel, labelValue, withDecimalPoint } from '../values/text.js';
import { counted, grouped, quoted } from '../wording.js';
import { applyCuts, type Binning, cutsFor } from './bins.js';
import type { Field } from './field.js';
import { Growable } from './growable.js';
import { Levels, MISSING } from './levels.js';

/** One column of the state or action, with a level for each row, and for each row's next state where that is given. */
export interface Part extends LabelColumn {
  readonly codes: Int32Array;
  readonly nextCodes?: Int32Array;
}

/** A column's levels and its exact numbers. One of labels has only the first, and a continuous one only the second. */
export interface Shaped {
  readonly field: Field;
  readonly part?: Part;
  readonly values?: Float64Array;
  readonly nextValues?: Float64Array;
}

/** A column with more fractional values than this is continuous, however many rows there are. */
const MOST_FRACTIONS = 1000;

/** Collects a column of the state or action: as labels or, if it is to be binned or proves continuous, as numbers. */
export class Variable {
  private readonly levels: Levels;
  private readonly mayBeContinuous: boolean;
  private numeric: boolean;
  /** The rows' own values, then those of their next states. */
  private columns: Growable<Int32Array | Float64Array>[];
  /** Of the labels that have been tallied: how many, how many are numbers and fractions, and their range. */
  private readonly tally = { labels: 0, numbers: 0, fractions: 0, least: Infinity, greatest: -Infinity };

  constructor(
    private readonly header: Header,
    readonly field: Field,
    limit: number,
    private readonly binning: Binning | undefined,
    { fit }: Pick<LogOptions, 'fit'>,
    readonly nextField?: Field,
  ) {
    this.levels = new Levels(header, field, limit);
    this.mayBeContinuous = !binning && fit !== 'tables';
    this.numeric = typeof binning === 'object';
    const Type = this.numeric ? Float64Array : Int32Array;
    this.columns = Array.from({ length: nextField ? 2 : 1 }, () => new Growable<Int32Array | Float64Array>(Type));
  }

  /** Without cells, the row gets a missing value. */
  add(cells: Row | undefined): void {
    this.columns[0].push(this.read(this.field, cells));
    if (this.levels.labels.length > this.tally.labels) this.tallyLabels();
  }

  addNext(cells: Row | undefined): void {
    this.columns[1].push(this.read(this.nextField!, cells));
  }

  /** Measurements hardly repeat, so as labels they would give states that are each seen about once. */
  settleKind(rows: number): void {
    if (this.binning || this.numeric) return;
    const { numbers, fractions, least, greatest } = this.tally;
    const scattered = numbers > 100 && greatest - least > 5 * numbers;
    if (fractions <= MOST_FRACTIONS && !(numbers > rows / 2 && (fractions >= 20 || scattered))) return;
    if (this.mayBeContinuous) return this.becomeNumeric();
    const { name, column, description } = this.field;
    const handle = column < 0 && !/^\w+$/.test(name) ? 'NAME' : name;
    const naming = handle === name ? '' : ' (after naming it, as in NAME=expression)';
    throw this.header.error(
      `${description} looks continuous, with ${grouped(numbers)} distinct numbers in ${counted(rows, 'row')}. ` +
        `Group it${naming} with --bins '${handle}=q5' for quantiles or --bins '${handle}=10,20' for cut points. ` +
        `If these really are labels, give --bins '${handle}=none'.`,
    );
  }

  /** `counts` tells which rows quantiles are taken over. */
  finish(counts: (row: number) => boolean): Shaped {
    const { binning, field } = this;
    const { name } = field;
    const columns = this.columns.map((column) => column.view());
    if (!this.numeric) {
      this.levels.refuseLookAlikes();
      const [codes, nextCodes] = columns as Int32Array[];
      return { field, part: { name, levels: this.levels.labels, codes, nextCodes } };
    }
    const [values, nextValues] = columns as Float64Array[];
    if (typeof binning !== 'object') return { field, values, nextValues };
    const { codes, bins } = applyCuts(columns as Float64Array[], cutsFor(binning, values, counts));
    const levels = bins.map(({ label }) => label);
    return { field, values, part: { name, levels, bins, codes: codes[0], nextCodes: codes[1] } };
  }

  private read(field: Field, cells: Row | undefined): number {
    if (cells === undefined) return this.numeric ? NaN : MISSING;
    return this.numeric ? field.number(cells) : this.levels.code(field.value(cells), field);
  }

  private tallyLabels(): void {
    const { tally, levels } = this;
    for (; tally.labels < levels.labels.length; tally.labels++) {
      const value = labelValue(canonicalLabel(withDecimalPoint(levels.labels[tally.labels])));
      if (typeof value !== 'number') continue;
      tally.numbers++;
      if (!Number.isInteger(value)) tally.fractions++;
      tally.least = Math.min(tally.least, value);
      tally.greatest = Math.max(tally.greatest, value);
    }
    if (tally.fractions > MOST_FRACTIONS && this.mayBeContinuous) this.becomeNumeric();
  }

  private becomeNumeric(): void {
    const { header, field, levels } = this;
    const numbers = levels.spellings.map((spelling, code) => {
      const number = typeof spelling === 'string' ? header.notation.numberOrUndefined(spelling) : Number(spelling);
      if (number !== undefined) return number;
      throw header.error(
        `${field.description} looks continuous, but has ${quoted(levels.labels[code])} among its numbers. Correct it, list it in --missing-values, or give --bins '${field.name}=none' if all are labels.`,
        levels.lines[code],
      );
    });
    this.columns = this.columns.map((codes) => {
      const values = new Growable(Float64Array);
      for (const code of codes.view()) values.push(code < 0 ? NaN : numbers[code]);
      return values;
    });
    this.numeric = true;
  }
}
