import { max, range } from 'd3-array';

import type { InputRow } from '../formats/header.js';
import { holdsNumber, NUMBER_IN_TEXT } from '../values/units.js';
import { RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import type { Binning } from './bins.js';
import { type Field, reference } from './field.js';
import { Growable } from './growable.js';
import { Levels } from './levels.js';

/** A column with more fractional values than this is continuous, however many rows there are. */
export const MOST_FRACTIONS = 1000;

type Holds = 'labels' | 'numbers' | 'labels unless continuous' | 'numbers unless text';

/** Collects a column of which each row holds a label, a number or nothing. */
export class VariableColumn {
  readonly holds: Holds;
  readonly codes = new Growable(Int32Array);
  readonly numbers = new Growable(Float64Array);
  /** The same column of the next state, where the file has one. */
  next?: VariableColumn;

  constructor(
    readonly field: Field,
    readonly binning: Binning | undefined,
    unbinned: Holds,
    readonly levels = new Levels(field),
  ) {
    this.holds = binning === 'none' ? 'labels' : binning ? 'numbers' : unbinned;
  }

  add(cells: InputRow, row: number): void {
    const { field, holds, levels, codes, numbers } = this;
    if (holds === 'numbers unless text') {
      const value = field.operand(cells);
      if (typeof value === 'string') codes.set(row, levels.code(value, field));
      else numbers.set(row, field.asNumber(value));
    } else if (holds === 'numbers' || (holds === 'labels unless continuous' && levels.fractions > MOST_FRACTIONS)) {
      numbers.set(row, field.number(cells));
    } else codes.set(row, levels.code(field.value(cells), field));
  }

  /** Every row as a number, given the number that stands for each label. */
  asNumbers(rows: number, ofLevel: readonly number[]): Float64Array {
    const [values, codes] = [this.numbers.view(rows), this.codes.view()];
    for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) values[row] = ofLevel[codes[row]];
    return values;
  }

  /** As categories, a measurement with a fault in it would lose its order. */
  wordAmongNumbers(level: number): Error {
    const { levels, field } = this;
    const label = levels.labels[level];
    // A limit such as <0.5 or 90+ is a measurement too, which calling it missing would lose.
    const remedy = holdsNumber(label)
      ? numbersRemedy(field, ['0', ...levels.labels])
      : `Correct it, list it in --missing-values, or give --bins '${field.name}=none' if all are labels.`;
    return levels.fault(`has ${quoted(label)} among numbers. ${remedy}`, levels.firstSeen[level].line);
  }
}

export function numbersRemedy(field: Field, texts: readonly string[]): string {
  if (field.column < 0) return 'If they are measurements, take the number out of each with number_in.';
  const items = numbersIn(field, texts);
  const varies = items.at(-1)!.includes('=form_of(');
  return `To keep the measurement, give --covariates '${items.join()}' in its place${varies ? ', converted to one unit if it has several' : ''}.`;
}

/** Covariates that keep all that a column's texts hold: each of their numbers and, if it varies, what stands around those. */
export function numbersIn({ name, column, header }: Field, texts: readonly string[]): string[] {
  const [handle, source] = [
    name.replace(/[^\p{L}\p{N}_]+/gu, '_').replace(/^(?=\d)/, '_'),
    reference(header.names[column]),
  ];
  const forms = new Set(texts.map((text) => text.replace(NUMBER_IN_TEXT, '#')));
  const count = Math.min(
    3,
    max(forms, (form) => form.split('#').length - 1)!,
  );
  return [
    `${handle}=number_in(${source})`,
    ...range(2, count + 1).map((place) => `${handle}_${place}=number_in(${source}, ${place})`),
    ...(forms.size > 1 ? [`${handle}_form=form_of(${source})`] : []),
  ];
}

/** Collects a column of numbers, which may have to keep to a rule. */
export class Quantity {
  private readonly numbers = new Growable(Float64Array);

  constructor(
    readonly field: Field,
    private readonly rule?: { readonly holds: (value: number) => boolean; readonly text: string },
  ) {}

  add(cells: InputRow, row: number): void {
    const { field, rule } = this;
    const value = field.number(cells);
    if (rule && !rule.holds(value))
      throw field.blame(new RowError(`${rule.text}, but is ${Number.isNaN(value) ? 'missing' : value}. Correct it.`));
    this.numbers.set(row, value);
  }

  finish(rows: number): { values: Float64Array } {
    return { values: this.numbers.view(rows) };
  }
}
