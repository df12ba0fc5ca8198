import { Numbering } from '../../model/numbering.js';
import type { InputRow } from '../formats/header.js';
import { smallInteger, trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import type { Field } from './field.js';
import { Growable, MISSING } from './growable.js';

const DIRECT_INTEGERS = 1 << 25;
const ROUNDED = /^\d(?:[.,](\d+))?e\+(\d\d)$/i;
const PAGE = 1024;

/**
 * Collects a column of ids, numbered in order of appearance. There may be tens of millions, too many for a `Map`: a
 * small integer indexes an array, and any other id is known by a 96-bit fingerprint.
 */
export class Ids {
  private readonly codes = new Growable(Int32Array);
  /** For each code, the id if it is a small integer, and otherwise the complement of its fingerprint's number. */
  private readonly ids = new Growable(Int32Array);
  private lastText: string | undefined;
  private lastCode = MISSING;
  /** The code plus 1. */
  private byInteger = new Int32Array(1024);
  private readonly fingerprints = new Numbering(3);
  private readonly byFingerprint = new Growable(Int32Array);
  /** The texts by fingerprint, each full page as one string of JSON, which takes a fraction of the memory. */
  private readonly pages: string[] = [];
  private lastPage: string[] = [];

  constructor(
    readonly fields: readonly Field[],
    private readonly role: string,
  ) {}

  get count(): number {
    return this.ids.length;
  }

  add(cells: InputRow, row: number): void {
    const code = this.code(cells);
    if (code === MISSING) {
      const columns = this.fields.map(({ description }) => description).join(', ');
      throw new RowError(`the ${this.role} (${columns}) is missing. Give it on every row, or remove the row.`);
    }
    this.codes.set(row, code);
  }

  finish(rows: number): { values: Int32Array } {
    return { values: this.codes.view(rows) };
  }

  /** Finds each code's id, and is quickest in order. */
  labeller(): (code: number) => string {
    return labeller(this.ids.view(), [...this.pages, JSON.stringify(this.lastPage)]);
  }

  private code(cells: InputRow): number {
    const { fields } = this;
    if (fields.length > 1) {
      const labels = fields.map((field) => idLabel(field, String(field.value(cells) ?? '')));
      return labels.includes(null) ? MISSING : this.codeOfText(labels.join('\0'));
    }
    const value = fields[0].value(cells);
    if (typeof value === 'number' && (value & (DIRECT_INTEGERS - 1)) === value) return this.codeOfInteger(value);
    const text = typeof value === 'string' ? value : String(value ?? '');
    if (text === this.lastText) return this.lastCode;
    let integer = smallInteger(text);
    const label = integer >= 0 ? text : idLabel(fields[0], text);
    if (integer < 0 && label !== null) integer = smallInteger(label);
    const direct = integer >= 0 && integer < DIRECT_INTEGERS;
    this.lastText = text;
    return (this.lastCode = label === null ? MISSING : direct ? this.codeOfInteger(integer) : this.codeOfText(label));
  }

  private codeOfInteger(integer: number): number {
    if (integer >= this.byInteger.length) {
      const larger = new Int32Array(Math.min(4 * integer, DIRECT_INTEGERS));
      larger.set(this.byInteger);
      this.byInteger = larger;
    }
    if (this.byInteger[integer] === 0) {
      this.ids.push(integer);
      this.byInteger[integer] = this.count;
    }
    return this.byInteger[integer] - 1;
  }

  private codeOfText(label: string): number {
    const { fingerprints, byFingerprint } = this;
    writeFingerprint(label, fingerprints.key);
    const number = fingerprints.numberOfKey();
    if (number === byFingerprint.length) {
      byFingerprint.push(this.count);
      this.ids.push(~number);
      if (this.lastPage.push(label) === PAGE) {
        this.pages.push(JSON.stringify(this.lastPage));
        this.lastPage = [];
      }
    }
    return byFingerprint.data[number];
  }
}

function idLabel(field: Field, text: string): string | null {
  // As ids, 1.1 and 1.10 differ.
  if (text.endsWith('0') && /^\d+\.\d*[1-9]0+$/.test(text)) return text;
  const [, fraction = '', exponent] = (text.includes('+') && ROUNDED.exec(trimmed(text))) || [];
  if (Number(exponent) > 15 || (Number(exponent) >= 11 && fraction.length < Number(exponent))) {
    throw new RowError(
      `${field.description}: the id ${quoted(text)} has lost digits, as long numbers do in a spreadsheet. Export the column as text.`,
    );
  }
  return field.header.notation.label(text);
}

/** Outside the class, so that its tables can be freed. */
function labeller(ids: Int32Array, pages: readonly string[]): (code: number) => string {
  let open = { page: -1, texts: [''] };
  return (code) => {
    if (ids[code] >= 0) return String(ids[code]);
    const page = Math.floor(~ids[code] / PAGE);
    if (page !== open.page) open = { page, texts: JSON.parse(pages[page]) as string[] };
    return open.texts[~ids[code] % PAGE].replaceAll('\0', ', ');
  };
}

function writeFingerprint(text: string, words: Int32Array): void {
  let [a, b, c] = [0x243f6a88, 0x13198a2e, 0x299f31d0];
  for (let i = 0; i < text.length; i++) {
    const character = text.charCodeAt(i);
    a = stir(a ^ character, 0x9e3779b1);
    b = stir(b ^ character, 0x85ebca6b);
    c = stir(c ^ character, 0xc2b2ae35);
  }
  [words[0], words[1], words[2]] = [a, b, c];
}

function stir(word: number, multiplier: number): number {
  const product = Math.imul(word, multiplier);
  return product ^ (product >>> 15);
}
