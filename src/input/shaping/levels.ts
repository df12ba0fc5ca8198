import type { Notation } from '../values/notation.js';
import { detached, smallInteger } from '../values/text.js';
import { RowError, type Value } from '../values/value.js';
import { grouped } from '../wording.js';

export const MISSING = -1;
const DIRECT_INTEGERS = 1 << 16;

/** Numbers the distinct labels of a column in order of appearance. */
export class Levels {
  readonly labels: string[] = [];
  /** Where each label first appears. */
  readonly lines: number[] = [];
  private readonly byLabel = new Map<string, number>();
  private readonly byValue = new Map<Value, number>();
  /** The code plus 2, so that 0 is "not seen yet" and `MISSING` fits. */
  private readonly byInteger = new Int32Array(DIRECT_INTEGERS);

  constructor(
    private readonly notation: Notation,
    private readonly limit: number,
  ) {}

  code(value: Value): number {
    const integer = typeof value === 'string' ? smallInteger(value) : typeof value === 'number' ? value : -1;
    if ((integer & (DIRECT_INTEGERS - 1)) === integer) {
      return (this.byInteger[integer] ||= this.codeOfLabel(value) + 2) - 2;
    }
    let code = this.byValue.get(value);
    if (code === undefined) {
      const kept = typeof value === 'string' ? detached(value) : value;
      code = this.codeOfLabel(kept);
      if (this.byValue.size < this.limit) this.byValue.set(kept, code);
    }
    return code;
  }

  private codeOfLabel(value: Value): number {
    const label = this.notation.label(value);
    if (label === null) return MISSING;
    let code = this.byLabel.get(label);
    if (code === undefined) {
      if (this.labels.length === this.limit) {
        throw new RowError(
          `more distinct values than the limit of ${grouped(this.limit)}. If it is continuous, group it with --bins.`,
        );
      }
      code = this.labels.push(label) - 1;
      this.lines.push(this.notation.line);
      this.byLabel.set(label, code);
    }
    return code;
  }
}
