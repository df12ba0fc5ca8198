import { posix } from 'node:path';
import { Parser } from 'saxen';
import { type Entry, fromBufferPromise, type ZipFile } from 'yauzl';

import { LIMITS } from '../limits.js';
import { DAY } from '../values/dates.js';
import { detached } from '../values/text.js';

type Attributes = () => Record<string, string | undefined>;

/** What to do on entering and leaving each XML element. `close` gets the text that the element ends with. */
interface Visitor {
  readonly open?: (tag: string, attributes: Attributes) => void;
  readonly close?: (tag: string, text: string) => void;
}

export interface SheetRow {
  readonly number: number;
  /** With holes where the sheet has no cell. */
  readonly cells: (string | number)[];
  /** The cells that hold an error, or `UNCALCULATED`. */
  faulty?: number[];
}

export const UNCALCULATED = '=';
const BUILT_IN_DATE_FORMAT = /^(1[4-9]|2[0-27-9]|3[0-6]|4[57]|5[0-8])$/;

/**
 * Streams the rows of an xlsx file. The readers on npm hold every sheet as a full rectangle, and give a blank for an
 * error or a formula with no result.
 */
export class Workbook {
  readonly sheets: { name: string; part: string }[] = [];
  private readonly parts = new Map<string, Entry>();
  private readonly strings: string[] = [];
  private readonly styleIsDate: boolean[] = [];
  private epoch = Date.UTC(1899, 11, 30);
  /** Set by programs that write formulas without calculating them, and give each the result 0. */
  private awaitsCalculation = false;

  private constructor(private readonly zip: ZipFile) {}

  static async open(content: Buffer): Promise<Workbook> {
    const book = new Workbook(await fromBufferPromise(content));
    for await (const entry of book.zip.eachEntry()) book.parts.set(entry.fileName, entry);
    const links: Record<string, string | undefined>[] = [];
    await book.visit('xl/_rels/workbook.xml.rels', { open: (_, attributes) => links.push(attributes()) });
    const target = (test: (link: (typeof links)[number]) => unknown): string | undefined => {
      const path = links.find(test)?.Target;
      return path && posix.resolve('/xl', path).slice(1);
    };
    await book.visit('xl/workbook.xml', {
      open(tag, attributes) {
        const { name = '', date1904 = '', fullCalcOnLoad = '', ...rest } = attributes();
        const id = Object.entries(rest).find(([key]) => key.endsWith(':id'))?.[1];
        if (tag === 'sheet') book.sheets.push({ name, part: target(({ Id }) => Id === id) ?? name });
        if (/1|true/.test(date1904)) book.epoch = Date.UTC(1904, 0, 1);
        if (/1|true/.test(fullCalcOnLoad)) book.awaitsCalculation = true;
      },
    });
    const [strings, styles] = ['/sharedStrings', '/styles'].map((end) => target(({ Type }) => Type?.endsWith(end)));
    if (strings) await book.readStrings(strings);
    if (styles) await book.readStyles(styles);
    return book;
  }

  /** The rows that hold anything, some at a time. */
  async *rows(part: string): AsyncGenerator<SheetRow[]> {
    const rows: SheetRow[] = [];
    const inline = new RichText();
    let row: SheetRow = { number: 0, cells: [] };
    let cell = { column: -1, type: 'n', style: 0, formula: false, text: undefined as string | undefined };
    const open = (tag: string, attributes: Attributes): void => {
      if (tag === 'c') {
        const { r: address, t: type = 'n', s: style = 0 } = attributes();
        const column = address ? columnOf(address) : cell.column + 1;
        cell = { column, type, style: Number(style), formula: false, text: undefined };
      } else if (tag === 'row') {
        row = { number: Number(attributes().r ?? row.number + 1), cells: [] };
        cell.column = -1;
      } else inline.open(tag);
    };
    const close = (tag: string, text: string): void => {
      if (tag === 'v') cell.text = text;
      else if (tag === 'c') {
        const lacksResult = cell.text === undefined || (cell.text === '' && cell.type !== 'str');
        const uncalculated = cell.formula && (lacksResult || (this.awaitsCalculation && /^0?$/.test(cell.text!)));
        if (uncalculated || cell.type === 'e') (row.faulty ??= []).push(cell.column);
        if (uncalculated) row.cells[cell.column] = UNCALCULATED;
        else if (cell.text) row.cells[cell.column] = this.value(cell.text, cell.type, cell.style);
      } else if (tag === 'f') cell.formula = true;
      else if (tag === 'is') cell.text = inline.take();
      else if (tag === 'row' && row.cells.length > 0) rows.push(row);
      else inline.close(tag, text);
    };
    for await (const _ of this.stream(part, { open, close }, LIMITS.worksheetBytes)) yield rows.splice(0);
  }

  private value(text: string, type: string, style: number): string | number {
    if (type === 's') return this.strings[Number(text)] ?? '';
    if (type === 'b') return String(text === '1' || text === 'true');
    const number = Number(text);
    // An id too long for a number keeps its digits.
    if (type !== 'n' || !(Math.abs(number) <= Number.MAX_SAFE_INTEGER)) return text;
    if (!this.styleIsDate[style] || number < 0 || number > 3e6) return number;
    // Excel believes in 29 February 1900.
    const days = number < 60 && this.epoch < Date.UTC(1900, 0) ? number + 1 : number;
    const time = new Date(this.epoch + Math.round(days * DAY)).toISOString();
    return number < 1 ? time.slice(11).replace(/\.?0*Z$/, '') : time;
  }

  private async readStrings(part: string): Promise<void> {
    const text = new RichText();
    await this.visit(part, {
      open: (tag) => text.open(tag),
      close: (tag, piece) => (tag === 'si' ? this.strings.push(detached(text.take())) : text.close(tag, piece)),
    });
  }

  private async readStyles(part: string): Promise<void> {
    const codes = new Map<string, string>();
    let ofCells = false;
    const open = (tag: string, attributes: Attributes): void => {
      const { numFmtId: id = '', formatCode = '' } = attributes();
      if (tag === 'numFmt') codes.set(id, formatCode);
      if (tag.endsWith('Xfs')) ofCells = tag === 'cellXfs';
      if (tag !== 'xf' || !ofCells) return;
      const code = codes.get(id);
      // [h] counts elapsed hours, which are a quantity. Other brackets, quotes and escapes hold no part of a date.
      const isDate =
        code && !/\[[hms]+\]/i.test(code) && /[ymdhs]/i.test(code.replace(/"[^"]*"|\[[^\]]*\]|[\\_*].|standard/gi, ''));
      this.styleIsDate.push(code === undefined ? BUILT_IN_DATE_FORMAT.test(id) : Boolean(isDate));
    };
    await this.visit(part, { open });
  }

  private async visit(part: string, visitor: Visitor): Promise<void> {
    for await (const _ of this.stream(part, visitor, LIMITS.workbookTextBytes));
  }

  /** Shows a part to the visitor, pausing after each piece. */
  private async *stream(part: string, { open, close }: Visitor, limit: number): AsyncGenerator<void> {
    const entry = this.parts.get(part);
    if (!entry) throw new Error(`it has no ${part}`);
    if (entry.uncompressedSize > limit) throw new Error(`unzipped, ${part} passes the limit of ${limit / 1e6} MB`);
    const parser = new Parser();
    let text = '';
    let sinceTag = 0;
    const local = (tag: string): string => tag.slice(tag.indexOf(':') + 1);
    parser.on('openTag', (tag, attributes, decode) => {
      [text, sinceTag] = ['', 0];
      const decoded: Attributes = () =>
        Object.fromEntries(Object.entries(attributes()).map(([key, value]) => [key, decode(value ?? '')]));
      open?.(local(tag), tag === 'c' || tag === 'row' ? attributes : decoded);
    });
    parser.on('text', (piece, decode) => (text += decode(piece)));
    parser.on('cdata', (piece) => (text += piece));
    parser.on('closeTag', (tag) => close?.(local(tag), text));
    for await (const piece of (await this.zip.openReadStreamPromise(entry)).setEncoding(
      'utf8',
    ) as AsyncIterable<string>) {
      if ((sinceTag += piece.length) > LIMITS.lineLength) throw new Error(`a text in ${part} is too long`);
      parser.write(piece);
      yield;
    }
    parser.end();
  }
}

/** Joins the differently styled runs of a text, leaving out its guides to pronunciation. */
class RichText {
  private text = '';
  private phonetic = false;

  open(tag: string): void {
    if (tag === 'rPh') this.phonetic = true;
  }

  close(tag: string, piece: string): void {
    if (tag === 'rPh') this.phonetic = false;
    if (tag === 't' && !this.phonetic) this.text += piece;
  }

  take(): string {
    const { text } = this;
    this.text = '';
    return text.replace(/_x([\dA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
  }
}

/** From 0, for an address such as AB12. */
function columnOf(address: string): number {
  let column = 0;
  for (let at = 0; at < 3 && address.charCodeAt(at) > 64; at++) column = 26 * column + address.charCodeAt(at) - 64;
  return column - 1;
}
