// Streams the rows of an xlsx file. The readers on npm hold every sheet as a full rectangle, and give a blank for an
// error or a formula with no result.
import { posix } from 'node:path';
import { Parser } from 'saxen';
import { type Entry, fromBufferPromise } from 'yauzl';

import { INPUT_LIMITS } from '../limits.js';
import { DAY } from '../values/dates.js';
import { detached } from '../values/text.js';

export interface Worksheet {
  readonly name: string;
  /** The rows that hold anything, some at a time. */
  readonly rows: () => AsyncIterable<SheetRow[]>;
}

export interface SheetRow {
  readonly number: number;
  /** With holes where the sheet has no cell. */
  readonly cells: (string | number)[];
  /** The cells that hold an error, or `UNCALCULATED`. */
  readonly faulty: number[];
}

interface XmlElement {
  readonly tag: string;
  readonly attributes: Record<string, string | undefined>;
  readonly children: XmlElement[];
  text: string;
}

/** What the cells of every sheet depend on. */
interface Book {
  readonly strings: readonly string[];
  readonly styleIsDate: readonly boolean[];
  readonly countsFrom1904: boolean;
  /** Set by programs that write formulas without calculating them, and give each the result 0. */
  readonly awaitsCalculation: boolean;
}

export const UNCALCULATED = '=';
/** Excel allows 16,384 cells in a row, and 65,490 styles. */
const MOST_NESTED_ELEMENTS = 500_000;
const BUILT_IN_DATE_FORMAT = /^(1[4-9]|2[0-27-9]|3[0-6]|4[57]|5[0-8])$/;

export async function openWorkbook(content: Buffer): Promise<Worksheet[]> {
  const zip = await fromBufferPromise(content);
  const entries = new Map<string, Entry>();
  for await (const entry of zip.eachEntry()) entries.set(entry.fileName, entry);
  const stream = async function* (target: string, tags: string[], limit: number): AsyncGenerator<XmlElement[]> {
    const part = posix.resolve('/xl', target).slice(1);
    const entry = entries.get(part);
    if (!entry) throw new Error(`it has no ${part}`);
    if (entry.uncompressedSize > limit) throw new Error(`unzipped, ${part} passes the limit of ${limit / 1e6} MB`);
    yield* xmlElements((await zip.openReadStreamPromise(entry)).setEncoding('utf8'), tags);
  };
  const all = async <T>(target: string | undefined, tags: string[], read: (element: XmlElement) => T): Promise<T[]> => {
    const results: T[] = [];
    if (target)
      for await (const some of stream(target, tags, INPUT_LIMITS.workbookTextBytes)) results.push(...some.map(read));
    return results;
  };

  const links = await all('_rels/workbook.xml.rels', ['Relationship'], ({ attributes }) => attributes);
  const partOfType = (end: string): string | undefined => links.find(({ Type }) => Type?.endsWith(end))?.Target;
  const settings = await all('workbook.xml', ['sheet', 'workbookPr', 'calcPr'], ({ attributes }) => attributes);
  const isSet = (name: string): boolean => settings.some((setting) => /1|true/.test(setting[name] ?? ''));
  const book: Book = {
    strings: await all(partOfType('/sharedStrings'), ['si'], (element) => detached(richText(element))),
    styleIsDate: dateStyles(await all(partOfType('/styles'), ['numFmt', 'cellXfs'], (element) => element)),
    countsFrom1904: isSet('date1904'),
    awaitsCalculation: isSet('fullCalcOnLoad'),
  };
  return settings.flatMap(({ name, ...rest }) => {
    const id = Object.entries(rest).find(([key]) => key.endsWith(':id'))?.[1];
    const target = links.find(({ Id }) => Id === id)?.Target;
    return name
      ? { name, rows: () => sheetRows(stream(target ?? name, ['row'], INPUT_LIMITS.worksheetBytes), book) }
      : [];
  });
}

/** The elements that have these tags, whole, some at a time. All else is dropped as it is read. */
async function* xmlElements(xml: AsyncIterable<string>, tags: readonly string[]): AsyncGenerator<XmlElement[]> {
  const parser = new Parser();
  const open: XmlElement[] = [];
  const finished: XmlElement[] = [];
  let sinceTag = 0;
  let held = 0;
  parser.on('openTag', (name, attributesOf, decode) => {
    sinceTag = 0;
    const tag = name.slice(name.indexOf(':') + 1);
    if (open.length === 0 && !tags.includes(tag)) return;
    held = open.length === 0 ? 0 : held + 1;
    if (held > MOST_NESTED_ELEMENTS) throw new Error(`a ${open[0].tag} holds too much`);
    const attributes = attributesOf();
    // Those of a cell are addresses and numbers, and there are millions.
    if (open.length === 0) for (const key in attributes) attributes[key] = decode(attributes[key]);
    const element = { tag, attributes, children: [], text: '' };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  const addText = (text: string): void => {
    if (open.length > 0) open.at(-1)!.text += text;
  };
  parser.on('text', (text, decode) => addText(decode(text)));
  parser.on('cdata', addText);
  parser.on('closeTag', () => {
    const element = open.pop();
    if (element && open.length === 0) finished.push(element);
  });
  for await (const piece of xml) {
    if ((sinceTag += piece.length) > INPUT_LIMITS.lineLength) throw new Error('a text is too long');
    parser.write(piece);
    yield finished.splice(0);
  }
  parser.end();
}

async function* sheetRows(elements: AsyncIterable<XmlElement[]>, book: Book): AsyncGenerator<SheetRow[]> {
  let number = 0;
  for await (const some of elements) {
    const rows = some.map(({ attributes, children }) =>
      sheetRow((number = Number(attributes.r ?? number + 1)), children, book),
    );
    yield rows.filter(({ cells }) => cells.length > 0);
  }
}

function sheetRow(number: number, elements: readonly XmlElement[], book: Book): SheetRow {
  const row: SheetRow = { number, cells: [], faulty: [] };
  let column = -1;
  for (const { attributes, children } of elements) {
    const { r: address, t: type = 'n', s: style = 0 } = attributes;
    column = address ? columnOf(address) : column + 1;
    const result = children.findLast(({ tag }) => tag === 'v' || tag === 'is');
    const text = result?.tag === 'is' ? richText(result) : result?.text;
    const lacksResult = text === undefined || (text === '' && type !== 'str');
    const uncalculated = children[0]?.tag === 'f' && (lacksResult || (book.awaitsCalculation && /^0?$/.test(text)));
    if (uncalculated || type === 'e') row.faulty.push(column);
    if (uncalculated) row.cells[column] = UNCALCULATED;
    else if (text) row.cells[column] = cellValue(text, type, Number(style), book);
  }
  return row;
}

function cellValue(text: string, type: string, style: number, book: Book): string | number {
  if (type === 's') return book.strings[Number(text)] ?? '';
  if (type === 'b') return String(text === '1' || text === 'true');
  const number = Number(text);
  // An id too long for a number keeps its digits.
  if (type !== 'n' || !(Math.abs(number) <= Number.MAX_SAFE_INTEGER)) return text;
  if (!book.styleIsDate[style] || number < 0 || number > 3e6) return number;
  // Excel believes in 29 February 1900, its day 60.
  const epoch = book.countsFrom1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, number < 60 ? 31 : 30);
  const time = new Date(epoch + Math.round(number * DAY)).toISOString();
  return number < 1 ? time.slice(11).replace(/\.?0*Z$/, '') : time;
}

/** Joins the differently styled runs of a text, leaving out its guides to pronunciation. */
function richText({ children }: XmlElement): string {
  const pieces = children.flatMap((child) => (child.tag === 'r' ? child.children : child));
  const text = pieces.map((piece) => (piece.tag === 't' ? piece.text : '')).join('');
  return text.replace(/_x([\dA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

function dateStyles(elements: readonly XmlElement[]): boolean[] {
  const cellStyles = elements.findIndex(({ tag }) => tag === 'cellXfs');
  const formats = elements.slice(0, cellStyles);
  const codes = new Map(formats.map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]));
  return (elements[cellStyles]?.children ?? []).map(({ attributes: { numFmtId = '' } }) => {
    const code = codes.get(numFmtId);
    if (code === undefined) return BUILT_IN_DATE_FORMAT.test(numFmtId);
    // [h] counts elapsed hours, which are a quantity. Other brackets, quotes and escapes hold no part of a date.
    return !/\[[hms]+\]/i.test(code) && /[ymdhs]/i.test(code.replace(/"[^"]*"|\[[^\]]*\]|[\\_*].|standard/gi, ''));
  });
}

/** From 0, for an address such as AB12. */
function columnOf(address: string): number {
  let column = 0;
  for (let at = 0; at < 3 && address.charCodeAt(at) > 64; at++) column = 26 * column + address.charCodeAt(at) - 64;
  return column - 1;
}
