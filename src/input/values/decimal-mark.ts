type Mark = 'point' | 'comma';

interface Guess {
  readonly text: string;
  readonly line: number;
}

const PLAIN = /^(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** 1,234 and 1.234 are each a number under both marks. */
const EITHER_MARK = /^[1-9]\d{0,2}[.,]\d{3}$/;
/** One sign separates all the groups, so 1 208,375 has a decimal comma. */
const GROUPED: Record<Mark, RegExp> = {
  point: /^[1-9]\d{0,2}([, '’])(\d{2,3}\1)*\d{3}(\.\d*)?$/,
  comma: /^[1-9]\d{0,2}([. '’])(\d{3}\1)*\d{3}(,\d*)?$/,
};

/** Reads ambiguous numbers on a guess, and checks the guess against the file's unambiguous ones. */
export class DecimalMark {
  private sawPoint = false;
  private sawComma = false;
  private expectsComma = false;
  private readonly guesses: Partial<Record<Mark, Guess>> = {};
  /** A guess that goes against the habit of files with this separator, so that it needs evidence. */
  private unusual: Guess | undefined;

  /** `insists` says that no number has another mark than the `stated` one. Otherwise that only settles doubts. */
  constructor(
    private readonly stated: Mark | undefined,
    private readonly separator: string | undefined,
    private readonly insists: boolean,
  ) {}

  /** Whether a number with a point, such as 1.5 or the doubtful 1.234, can be read as it stands. */
  takesPoint(couldBeThousands: boolean): boolean {
    if (this.stated) return this.stated === 'point' || !(couldBeThousands || this.insists);
    if (couldBeThousands) return !this.sawComma && this.guesses.point !== undefined;
    return (this.sawPoint = true);
  }

  /** Looks ahead for decimal commas, so that 1.200 above 0,5 is guessed right. It is not evidence: they may be labels. */
  preview(cells: readonly string[]): void {
    this.expectsComma = this.separator === ';' && cells.some((cell) => /^-?[\d.]+,\d+$/.test(cell));
  }

  /** The value of a number with no sign; NaN if it is not one. */
  magnitude(text: string, line: number): number {
    if (this.stated && this.insists) return withMark(text, this.stated);
    const asPoint = withMark(text, 'point');
    const asComma = withMark(text, 'comma');
    if (EITHER_MARK.test(text)) return (this.stated ?? this.guess({ text, line })) === 'point' ? asPoint : asComma;
    if (Number.isNaN(asComma) && !Number.isNaN(asPoint)) this.sawPoint = true;
    if (Number.isNaN(asPoint) && !Number.isNaN(asComma)) this.sawComma = true;
    return Number.isNaN(asPoint) ? asComma : asPoint;
  }

  /** A number whose reading the whole file does not bear out. */
  doubt(): Guess | undefined {
    const { point, comma } = this.guesses;
    if (point && (comma || this.sawComma)) return point;
    if (comma && this.sawPoint) return comma;
    return this.sawPoint || this.sawComma ? undefined : this.unusual;
  }

  private guess(guess: Guess): Mark {
    const hasComma = guess.text.includes(',');
    const semicolons = this.separator === ';';
    const habit = (hasComma && semicolons) || this.expectsComma ? 'comma' : 'point';
    const mark = this.sawComma === this.sawPoint ? habit : this.sawComma ? 'comma' : 'point';
    this.guesses[mark] ??= guess;
    if (hasComma !== semicolons) this.unusual ??= guess;
    return mark;
  }
}

function withMark(text: string, mark: Mark): number {
  const bare = GROUPED[mark].test(text) ? text.replace(mark === 'point' ? /[, '’]/g : /[. '’]/g, '') : text;
  if (bare.includes(mark === 'point' ? ',' : '.')) return NaN;
  const plain = bare.replace(',', '.');
  return PLAIN.test(plain) ? Number(plain) : NaN;
}
