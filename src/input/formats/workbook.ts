// Streams the rows of an xlsx file. The readers on npm hold every sheet as a full rectangle, and give a blank for an
// error or a formula with no result.
import { INPUT_LIMITS } from '../limits.js';
import { DAY } from '../values/dates.js';
import { detached } from '../values/text.js';
import { type XmlElement, ZippedXml } from './zipped-xml.js';

export interface Worksheet {
  readonly name: string;
  readonly isHidden: boolean;
  /** The rows that hold anything. */
  readonly rows: () => Iterable<SheetRow>;
}

export interface SheetRow {
  readonly number: number;
  /** With holes where the sheet has no cell. */
  readonly cells: (string | number)[];
  /** The cells that hold an error, or `UNCALCULATED`. */
  readonly faulty: number[];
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
const BUILT_IN_DATE_FORMAT = /^(1[4-9]|2[0-27-9]|3[0-6]|4[57]|5[0-8])$/;

export function openWorkbook(content: Uint8Array): Worksheet[] {
  const zip = new ZippedXml(content);
  const main = zip.links('').find(({ type }) => type === 'officeDocument')?.path;
  if (main === undefined) throw new Error('it holds no workbook');
  const links = zip.links(main);
  const linked = (wanted: string, tags: string[]): Iterable<XmlElement> => {
    const link = links.find(({ type }) => type === wanted);
    return link ? zip.elements(link.path, tags) : [];
  };
  const settings = Array.from(zip.elements(main, ['sheet', 'workbookPr', 'calcPr']), ({ attributes }) => attributes);
  const isSet = (name: string): boolean => settings.some((setting) => /1|true/.test(setting[name] ?? ''));
  const book: Book = {
    strings: Array.from(linked('sharedStrings', ['si']), (element) => detached(richText(element))),
    styleIsDate: dateStyles([...linked('styles', ['numFmt', 'cellXfs'])]),
    countsFrom1904: isSet('date1904'),
    awaitsCalculation: isSet('fullCalcOnLoad'),
  };
  const sheets = settings.flatMap(({ name, state = 'visible', ...rest }): Worksheet[] => {
    if (!name) return [];
    const sheetId = Object.entries(rest).find(([key]) => key.endsWith(':id'))?.[1];
    const path = links.find(({ id }) => id === sheetId)?.path ?? name;
    const rows = (): Iterable<SheetRow> => sheetRows(zip.elements(path, ['row'], INPUT_LIMITS.worksheetBytes), book);
    return [{ name, isHidden: state !== 'visible', rows }];
  });
  if (sheets.length === 0) throw new Error('it holds no sheet');
  return sheets;
}

function* sheetRows(elements: Iterable<XmlElement>, book: Book): Generator<SheetRow> {
  let number = 0;
  for (const { attributes, children } of elements) {
    const row = sheetRow((number = Number(attributes.r ?? number + 1)), children, book);
    if (row.cells.length > 0) yield row;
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
