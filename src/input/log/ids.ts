import type { Notation } from '../values/notation.js';
import { smallInteger, trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import type { Row } from '../formats/batch.js';
import { Growable } from '../columns/growable.js';
import type { Field } from '../shaping/field.js';
import { MISSING } from '../shaping/levels.js';
import { quoted } from '../wording.js';

const DIRECT_INTEGERS = 1 << 25;
const ROUNDED = /^\d(?:[.,](\d+))?e\+(\d\d)$/i;

/**
 * Numbers ids in order of appearance. There may be tens of millions, too many to keep as text: a small integer indexes
 * an array, and any other id is known by a 96-bit fingerprint.
 */
export class Ids {
  count = 0;
  private lastText: string | undefined;
  private lastCode = MISSING;
  /** The code plus 1. */
  private byInteger = new Int32Array(1024);
  /** The index in `entries` plus 1, by open addressing. */
  private slots = new Int32Array(1024);
  /** Three words of fingerprint, then the code. */
  private readonly entries = new Growable(Int32Array);

  constructor(
    readonly fields: readonly Field[],
    private readonly notation: Notation,
  ) {}

  code(cells: Row): number {
    const { fields } = this;
    if (fields.length > 1) {
      const labels = fields.map((field) => this.label(field, String(field.value(cells) ?? '')));
      return labels.includes(null) ? MISSING : this.codeOfText(labels.join('\0'));
    }
    const value = fields[0].value(cells);
    const text = typeof value === 'string' ? value : String(value ?? '');
    if (text === this.lastText) return this.lastCode;
    let integer = smallInteger(text);
    const label = integer >= 0 ? text : this.label(fields[0], text);
    if (integer < 0 && label !== null) integer = smallInteger(label);
    const direct = integer >= 0 && integer < DIRECT_INTEGERS;
    this.lastText = text;
    return (this.lastCode = label === null ? MISSING : direct ? this.codeOfInteger(integer) : this.codeOfText(label));
  }

  private label(field: Field, text: string): string | null {
    if (!text.includes('+')) return this.notation.label(text);
    const [, fraction = '', exponent] = ROUNDED.exec(trimmed(text)) ?? [];
    if (Number(exponent) > 15 || (Number(exponent) >= 11 && fraction.length < Number(exponent))) {
      throw new RowError(
        `${field.description}: the id ${quoted(text)} has lost digits, as long numbers do in a spreadsheet. Export the column as text.`,
      );
    }
    return this.notation.label(text);
  }

  private codeOfInteger(integer: number): number {
    if (integer >= this.byInteger.length) {
      const larger = new Int32Array(Math.min(4 * integer, DIRECT_INTEGERS));
      larger.set(this.byInteger);
      this.byInteger = larger;
    }
    return (this.byInteger[integer] ||= ++this.count) - 1;
  }

  private codeOfText(label: string): number {
    let a = 0x243f6a88;
    let b = 0x13198a2e;
    let c = 0x299f31d0;
    for (let i = 0; i < label.length; i++) {
      const character = label.charCodeAt(i);
      a = stir(a ^ character, 0x9e3779b1);
      b = stir(b ^ character, 0x85ebca6b);
      c = stir(c ^ character, 0xc2b2ae35);
    }
    const { entries, slots } = this;
    const mask = slots.length - 1;
    let slot = a & mask;
    for (; slots[slot] > 0; slot = (slot + 1) & mask) {
      const at = slots[slot] - 1;
      if (entries.data[at] === a && entries.data[at + 1] === b && entries.data[at + 2] === c)
        return entries.data[at + 3];
    }
    slots[slot] = entries.length + 1;
    entries.push(a);
    entries.push(b);
    entries.push(c);
    entries.push(this.count);
    if (entries.length / 4 > 0.7 * slots.length) this.rehash();
    return this.count++;
  }

  private rehash(): void {
    const slots = (this.slots = new Int32Array(2 * this.slots.length));
    const mask = slots.length - 1;
    for (let at = 0; at < this.entries.length; at += 4) {
      let slot = this.entries.data[at] & mask;
      while (slots[slot] > 0) slot = (slot + 1) & mask;
      slots[slot] = at + 1;
    }
  }
}

function stir(word: number, multiplier: number): number {
  const product = Math.imul(word, multiplier);
  return product ^ (product >>> 15);
}
