import type { LogOptions } from '../options.js';
import { quoted } from '../wording.js';
import { flagOfText } from './flags.js';
import { canonicalLabel, labelValue, remembering, trimmed } from './text.js';
import { RowError, type Value } from './value.js';

type Mark = 'point' | 'comma';

// "None" is absent on purpose: it is a common name for an action.
const MISSING = ['NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NaN', 'nan', 'NaT', 'null', 'NULL', '\\N', '.'];
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));
const PLAIN = /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const EITHER_MARK = /^[1-9]\d{0,2}[.,]\d{3}$/;
const GROUPED: Record<Mark, RegExp> = {
  point: /^[1-9]\d{0,2}([, '’]\d{2,3})*[, '’]\d{3}(\.\d*)?$/,
  comma: /^[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?$/,
};

/** How one file writes numbers and missing values. It learns the decimal mark from the numbers that it reads. */
export class Notation {
  /** The line being read, to blame if a number on it later proves ambiguous. */
  line = 0;
  private sawPoint = false;
  private sawComma = false;
  private readonly guesses = new Map<Mark, { text: string; line: number }>();
  private readonly missing: ReadonlySet<string>;
  private readonly stated: Mark | undefined;
  /** Whether "1.234" needs no thought, and no number stands for "missing". */
  private readonly simple: boolean;
  private readonly numericMissing: boolean;

  constructor(
    options: Pick<LogOptions, 'decimal' | 'missingValues'> = {},
    private readonly separator?: string,
  ) {
    this.missing = new Set(['', ...(options.missingValues ?? MISSING).map(canonicalLabel)]);
    this.stated = options.decimal;
    this.simple = this.stated ? this.stated === 'point' : separator === undefined;
    this.numericMissing = [...this.missing].some((text) => typeof labelValue(text) === 'number');
  }

  /** `null` if missing. */
  label(value: Value): string | null {
    if (value === null) return null;
    // Twelve digits hide the noise of arithmetic, which would make 0.1 * 3 and 0.3 different states.
    if (typeof value === 'number') return String(Number.isInteger(value) ? value : Number(value.toPrecision(12)));
    if (typeof value === 'boolean') return String(value);
    const text = trimmed(value);
    const commaIsMark = this.stated ? this.stated === 'comma' : this.separator === ';' || this.separator === '\t';
    const label = canonicalLabel(commaIsMark && /^-?\d+,\d+(e[+-]\d+)?$/i.test(text) ? text.replace(',', '.') : text);
    return this.missing.has(label) ? null : label;
  }

  /** NaN if missing. */
  number(value: Value): number {
    if (typeof value !== 'string') return value === null ? NaN : Number(value);
    const number = this.numberOrUndefined(value);
    if (number !== undefined) return number;
    const word = trimmed(value).length > 1 ? flagOfText(value) : null;
    if (word !== null) return Number(word);
    throw new RowError(
      `${quoted(trimmed(value))} is not a finite number. Correct it or, if it means "missing", list it in --missing-values.`,
    );
  }

  /** NaN if missing, and `undefined` for any other text that is not a number. */
  numberOrUndefined(text: string): number | undefined {
    const quick = this.plainNumber(text);
    return Number.isNaN(quick) ? this.spelledNumber(text) : quick;
  }

  /** A cell as an expression sees it: a number, unless it is text or a code such as `007`. */
  value(text: string): Value {
    const quick =
      text.length > 1 && text.charCodeAt(0) === 48 && text.charCodeAt(1) !== 46 ? NaN : this.plainNumber(text);
    return Math.abs(quick) <= Number.MAX_SAFE_INTEGER ? quick : this.spelledValue(text);
  }

  /** A number that was read on a guess which the rest of the file does not bear out. */
  doubt(): { text: string; line: number } | undefined {
    if (this.sawComma && this.guesses.has('point')) return this.guesses.get('point');
    if (this.sawPoint && this.guesses.has('comma')) return this.guesses.get('comma');
    if (this.sawPoint || this.sawComma) return undefined;
    const guess = this.guesses.get('point');
    const usual = guess?.text.includes('.') && this.separator !== ';' && !this.guesses.has('comma');
    return usual ? this.groupedGuess : guess;
  }

  private groupedGuess: { text: string; line: number } | undefined;

  /** The fast path for `-12.5`; NaN for anything else. Fifteen digits over a power of ten round correctly. */
  private plainNumber(text: string): number {
    if (this.numericMissing) return NaN;
    const { length } = text;
    const start = text.charCodeAt(0) === 45 ? 1 : 0;
    let digits = 0;
    let point = -1;
    for (let i = start; i < length; i++) {
      const digit = text.charCodeAt(i) - 48;
      if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
      else if (digit === -2 && point < 0 && i > start) point = i;
      else return NaN;
    }
    if (length === start || length > 40) return NaN;
    if (point >= 0) {
      const couldBeThousands = length - point === 4 && point - start <= 3 && text.charCodeAt(start) !== 48;
      if (!couldBeThousands) this.sawPoint = true;
      else if (!this.simple && (this.sawComma || !this.sawPoint)) return NaN;
    }
    if (length - start > 15) return Number(text);
    const size = point < 0 ? digits : digits / POWERS_OF_TEN[length - point - 1];
    return start ? 0 - size : size;
  }

  private readonly spelledValue = remembering((text): Value => {
    const label = this.label(text);
    if (label === null || /^(0\d+|-?\d{16,})$/.test(label)) return label;
    return /^\d+e\d+$/i.test(label) ? label : (this.spelledNumber(text) ?? label);
  });

  private readonly spelledNumber = remembering((raw): number | undefined => {
    if (this.label(raw) === null) return NaN;
    const text = trimmed(raw)
      .normalize('NFKC')
      .replace('−', '-')
      .replace(/ ?[$€£¥] ?/, '');
    const negative = /^-(.*)$|^\((.*)\)$|^(.*)-$/.exec(text);
    const size = this.magnitude(negative ? (negative[1] ?? negative[2] ?? negative[3]) : text.replace(/^\+/, ''));
    return Number.isFinite(size) ? (negative ? 0 - size : size) : undefined;
  });

  private magnitude(text: string): number {
    const asPoint = withMark(text, 'point');
    const asComma = withMark(text, 'comma');
    if (EITHER_MARK.test(text)) return (this.stated ?? this.guess(text)) === 'point' ? asPoint : asComma;
    if (Number.isNaN(asComma) && !Number.isNaN(asPoint)) this.sawPoint = true;
    if (Number.isNaN(asPoint) && !Number.isNaN(asComma)) this.sawComma = true;
    return Number.isNaN(asPoint) ? asComma : asPoint;
  }

  private guess(text: string): Mark {
    const hasComma = text.includes(',');
    const habit = hasComma && this.separator === ';' ? 'comma' : 'point';
    const mark = this.sawComma === this.sawPoint ? habit : this.sawComma ? 'comma' : 'point';
    const guess = { text, line: this.line };
    if (!this.guesses.has(mark)) this.guesses.set(mark, guess);
    if (hasComma && mark === 'point') this.groupedGuess ??= guess;
    return mark;
  }
}

function withMark(text: string, mark: Mark): number {
  const bare = GROUPED[mark].test(text) ? text.replace(mark === 'point' ? /[, '’]/g : /[. '’]/g, '') : text;
  if (bare.includes(mark === 'point' ? ',' : '.')) return NaN;
  const plain = bare.replace(',', '.');
  return PLAIN.test(plain) ? Number(plain) : NaN;
}
