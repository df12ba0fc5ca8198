import type { LogOptions } from '../options.js';
import { quoted } from '../wording.js';
import { type DateOrder, readDate } from './dates.js';
import { DecimalMark } from './decimal-mark.js';
import { canonicalLabel, labelValue, remembering, trimmed, withDecimalPoint } from './text.js';
import { holdsNumber } from './units.js';
import { flagOfText, RowError, type Value } from './value.js';

// "None" is absent on purpose: it is a common name for an action.
export const MISSING_TEXTS = ['NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NaN', 'nan', 'NaT', 'null', 'NULL', '\\N', '.'];
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));
/** Digits that are a name and not a quantity. */
const CODE = /^(0\d+|-?\d{16,}|\d+e\d+)$/i;
const LONGEST_NUMBER = 400;
const [ZERO, MINUS, POINT, SMALL_E] = ['0', '-', '.', 'e'].map((character) => character.charCodeAt(0));

export interface NotationOptions extends Pick<LogOptions, 'decimal' | 'missingValues' | 'dateOrder'> {
  /** The options were given for the log, and this is a file beside it, which this program may have written. */
  readonly borrowed?: boolean;
}

/** How one file writes numbers, dates and missing values. */
export class Notation {
  /** The line being read, to blame if something on it later proves ambiguous. */
  line = 0;
  readonly decimalMark: DecimalMark;
  readonly dateOrder: DateOrder | undefined;
  private readonly missing: ReadonlySet<string>;
  /** Codes such as −999. */
  private readonly missingNumbers: readonly number[];
  private readonly labelsHaveDecimalComma: boolean;

  constructor(
    private readonly options: NotationOptions = {},
    readonly separator?: string,
  ) {
    this.decimalMark = new DecimalMark(options.decimal, separator, !options.borrowed);
    this.dateOrder = options.dateOrder;
    this.missing = new Set(['', ...(options.missingValues ?? MISSING_TEXTS).map(canonicalLabel)]);
    this.missingNumbers = [...this.missing].map(labelValue).filter((value) => typeof value === 'number');
    this.labelsHaveDecimalComma = options.decimal ? options.decimal === 'comma' : separator === ';';
  }

  /** `null` if missing. */
  label(value: Value): string | null {
    if (value === null) return null;
    if (typeof value !== 'string') return this.missing.has(String(value)) ? null : String(value);
    const label = canonicalLabel(this.labelsHaveDecimalComma ? withDecimalPoint(trimmed(value)) : value);
    return this.missing.has(label) ? null : label;
  }

  /** As `value`, but a number keeps its spelling, for use as text. */
  readonly spelling = remembering((text) => (this.label(text) === null ? null : trimmed(text).normalize('NFC')));

  /** NaN if missing. */
  number(value: Value): number {
    if (value === null) return NaN;
    if (typeof value === 'boolean') return Number(value);
    const number = this.numberOrUndefined(value);
    if (number !== undefined) return number;
    const word = trimmed(value).length > 1 ? flagOfText(String(value)) : null;
    if (word !== null) return Number(word);
    const { decimal } = this.options;
    throw new RowError(
      `${quoted(trimmed(value))} is not a finite number${decimal ? ` under --decimal ${decimal}` : ''}. Correct it or, if it means "missing", list it in --missing-values.${holdsNumber(trimmed(value)) && !readDate(trimmed(value)) ? ' The expression number_in(d.x) takes the number out of a text.' : ''}`,
    );
  }

  /** NaN if missing, and `undefined` for any other text that is not a number. */
  numberOrUndefined(value: string | number): number | undefined {
    const quick = typeof value === 'number' ? value : this.plainNumber(value);
    const number = Number.isNaN(quick) ? this.spelledNumber(String(value)) : quick;
    return this.missingNumbers.length > 0 && this.missingNumbers.includes(number!) ? NaN : number;
  }

  /** A column's value as an expression sees it: a number, unless it is text or a code such as `007`. */
  value(text: string | number): Value {
    if (typeof text === 'number')
      return this.missingNumbers.length > 0 && this.missingNumbers.includes(text) ? null : text;
    const padded = text.length > 1 && text.charCodeAt(0) === ZERO && text.charCodeAt(1) !== POINT;
    const quick = padded || this.missingNumbers.length > 0 ? NaN : this.plainNumber(text);
    return Math.abs(quick) < 1e15 ? quick : this.spelledValue(text);
  }

  /** The fast path for `-12.5` and `1.5e-07`; NaN for anything else. Fifteen digits over a power of ten round correctly. */
  private plainNumber(text: string): number {
    const { length } = text;
    const start = text.charCodeAt(0) === MINUS ? 1 : 0;
    let digits = 0;
    let point = -1;
    for (let i = start; i < length; i++) {
      const character = text.charCodeAt(i);
      if (character >= ZERO && character <= ZERO + 9) digits = digits * 10 + (character - ZERO);
      else if (character === POINT && point < 0 && i > start) point = i;
      else if (character === SMALL_E && point >= 0) return finiteOrNaN(Number(text));
      else return NaN;
    }
    if (length === start) return NaN;
    if (point >= 0) {
      const couldBeThousands = length - point === 4 && point - start <= 3 && text.charCodeAt(start) !== ZERO;
      if (!this.decimalMark.takesPoint(couldBeThousands)) return NaN;
    }
    if (length - start > 15) return finiteOrNaN(Number(text));
    const size = point < 0 ? digits : digits / POWERS_OF_TEN[length - point - 1];
    return start ? 0 - size : size;
  }

  private readonly spelledValue = remembering((text): Value => {
    const label = this.label(text);
    if (label === null || CODE.test(label)) return label;
    const number = this.numberOrUndefined(text);
    return Number.isNaN(number) ? null : (number ?? label);
  });

  private readonly spelledNumber = remembering((raw): number | undefined => {
    const padless = trimmed(raw).replace(/^\[+([^,[\]]*)\]+$/, '$1');
    if (this.missing.has(padless)) return NaN;
    if (padless.length > LONGEST_NUMBER) return undefined;
    const quick = this.plainNumber(padless);
    if (!Number.isNaN(quick)) return quick;
    const text = padless
      .normalize('NFKC')
      .replace('−', '-')
      .replace(/ ?\p{Sc} ?/u, '');
    const negative = /^-(.*)$|^\((.*)\)$|^(.*)-$/.exec(text);
    const unsigned = negative ? (negative[1] ?? negative[2] ?? negative[3]) : text.replace(/^\+/, '');
    const size = this.decimalMark.magnitude(unsigned, this.line);
    return Number.isFinite(size) ? (negative ? 0 - size : size) : undefined;
  });
}

function finiteOrNaN(value: number): number {
  return Number.isFinite(value) ? value : NaN;
}
