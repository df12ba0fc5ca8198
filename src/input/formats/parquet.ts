import { type FileMetaData, parquetMetadata, parquetScan, parquetSchema, type SchemaTree } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';

import { InputError } from '../../model/errors.js';
import { INPUT_LIMITS } from '../limits.js';
import { isRecord, rowValue, shortestFloat32 } from '../values/typed.js';
import { RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import { durationColumns } from './arrow-schema.js';
import { hex, type InputFile, wholeFile } from './file.js';
import { refuseByContent } from './foreign.js';
import { looseName } from './header.js';
import type { RowSink } from './sink.js';

/** Arrow's usual row group. Others may hold tens of millions of rows, which decoded together would take gigabytes. */
const STRETCH_ROWS = 2 ** 20;
const UTF8 = new TextDecoder('utf-8', { ignoreBOM: true });
const DIGITS_OF_UNIT = { MILLIS: 3, MICROS: 6, NANOS: 9 };
/** Hyparquet's own give a `Date`, which stops at milliseconds. */
const parsers = {
  timestampFromMicroseconds: (count: bigint): string => timeText(count, 6),
  timestampFromNanoseconds: (count: bigint): string => timeText(count, 9),
};

/** One file, or a folder of them whose subfolders, such as `site=3`, give further columns. */
export async function readParquet(source: InputFile, sink: RowSink): Promise<void> {
  const parts = await partsOf(source);
  for (const [part, stored] of parts) {
    const fault = (message: string): InputError => new InputError(`${stored.name}: ${message}`);
    sink.hash.update(new TextEncoder().encode(part));
    const file = (await wholeFile(stored, sink.hash, INPUT_LIMITS.parquetBytes)).buffer;
    refuseByContent(stored.name, new Uint8Array(file), 'parquet');
    const constants = folderValues(part);
    try {
      const metadata = withExactDecimals(parquetMetadata(file));
      sink.requireFewRows(sink.line + Number(metadata.num_rows));
      const own = parquetSchema(metadata).children.map(({ element }) => element.name);
      const columns = [...new Set([...own, ...constants.keys()])];
      if (!sink.header && parts.length > 1) requireOrder(columns, sink);
      if (!sink.header) sink.start(columns);
      const absent = sink.usedColumns.find(({ name }) => !columns.includes(name));
      if (absent) throw fault(`it lacks the column ${quoted(absent.name)}, which the first file has.`);
      const late = own.find((name) => sink.wouldOverlook(name));
      if (late) throw fault(`it has the column ${quoted(late)}, which the first file lacks.`);
      await addRows(file, metadata, constants, sink);
    } catch (error) {
      if (error instanceof InputError || error instanceof RowError) throw error;
      throw fault(`cannot be read as Parquet (${(error as Error).message}). Export it again.`);
    }
  }
}

/** By their paths within a folder. A lone file's is empty. Writers mark what is not data with a leading _ or dot. */
async function partsOf(source: InputFile): Promise<[string, InputFile][]> {
  const parts = await source.parts?.();
  if (!parts) return [['', source]];
  const { compare } = new Intl.Collator('en', { numeric: true });
  return [...parts]
    .filter(([path]) => /\.(parquet|pq)$/i.test(path) && !/(^|[/\\])[_.][^=/\\]*($|[/\\])/.test(path))
    .sort(([a], [b]) => compare(a, b));
}

function folderValues(part: string): Map<string, string> {
  const pairs = [...part.replaceAll('__HIVE_DEFAULT_PARTITION__', '').matchAll(/([^/\\=]+)=([^/\\]*)[/\\]/g)];
  return new Map(pairs.map(([, name, value]) => [unescaped(name), unescaped(value)]));
}

/** Not `decodeURIComponent`, which throws at a bare % as in `dose=5%`. */
function unescaped(text: string): string {
  return new URLSearchParams(`_=${text.replace(/[+&]/g, encodeURIComponent)}`).get('_')!;
}

function requireOrder(names: readonly string[], sink: RowSink): void {
  if (sink.options.step !== undefined || names.some((name) => looseName(name) === 'step')) return;
  throw sink.error(
    'splitting a table into files loses the order of its rows. Name the column that orders an episode with --step, or give --step "" if no episode is split.',
  );
}

/** Hyparquet would round decimals to doubles. Without their older mark it leaves them to `exactLeaf`. */
function withExactDecimals(metadata: FileMetaData): FileMetaData {
  for (const element of metadata.schema) {
    if (element.converted_type !== 'DECIMAL') continue;
    element.logical_type = { type: 'DECIMAL', scale: element.scale ?? 0, precision: element.precision ?? 0 };
    delete element.converted_type;
  }
  return metadata;
}

async function addRows(
  file: ArrayBuffer,
  metadata: FileMetaData,
  constants: Map<string, string>,
  sink: RowSink,
): Promise<void> {
  const scan = await parquetScan({ file, metadata, compressors, parsers, utf8: false });
  const trees = new Map(parquetSchema(metadata).children.map((tree) => [tree.element.name, tree]));
  const arrowSchema = metadata.key_value_metadata?.find(({ key }) => key === 'ARROW:schema')?.value;
  const durations = arrowSchema ? durationColumns(arrowSchema) : undefined;
  const stored = sink.usedColumns.flatMap(({ name, column }) =>
    trees.has(name) ? { name, column, tree: trees.get(name)!, perDay: durations?.get(name) } : [],
  );
  const blank: (string | number)[] = [];
  for (const { name, column } of sink.usedColumns) blank[column] = constants.get(name) ?? '';
  // A nested column can only be decoded a whole row group at a time.
  const stretch = stored.some(({ tree }) => tree.children.length > 0) ? Infinity : STRETCH_ROWS;
  for (const group of scan.ranges) {
    for (let rowStart = group.rowStart; rowStart < group.rowEnd; rowStart += stretch) {
      const rowEnd = Math.min(rowStart + stretch, group.rowEnd);
      const values = await Promise.all(stored.map(({ name }) => scan.readColumn({ column: name, rowStart, rowEnd })));
      for (let index = 0; index < rowEnd - rowStart; index++) {
        sink.line++;
        const row = blank.slice();
        for (let at = 0; at < stored.length; at++) {
          const { column, tree, perDay } = stored[at];
          const value: unknown = values[at][index];
          row[column] = perDay && typeof value === 'bigint' ? Number(value) / perDay : rowValue(exact(value, tree));
        }
        sink.add(row);
      }
    }
  }
}

/** A decoded value with each leaf as its type means it. Lists and maps have levels of schema that values lack. */
function exact(value: unknown, tree: SchemaTree): unknown {
  if (value === null || value === undefined) return null;
  if (Array.isArray(value)) return value.map((item) => exact(item, tree));
  if (tree.children.length === 0) return exactLeaf(value, tree.element);
  if (!isRecord(value) || !tree.children.every(({ element }) => element.name in value)) {
    return exact(value, tree.children.at(-1)!);
  }
  return Object.fromEntries(
    tree.children.map((child) => [child.element.name, exact(value[child.element.name], child)]),
  );
}

function exactLeaf(value: unknown, { type, logical_type: meaning }: SchemaTree['element']): unknown {
  if (type === 'FLOAT' && typeof value === 'number') return shortestFloat32(value);
  const bytes = value instanceof Uint8Array ? value : undefined;
  if (meaning?.type === 'DECIMAL' && !isRecord(value)) {
    const unscaled = bytes ? BigInt.asIntN(8 * bytes.length, BigInt(`0x0${hex(bytes)}`)) : (value as bigint);
    const text = decimalText(BigInt(unscaled), meaning.scale);
    return text.length <= 16 ? Number(text) : text;
  }
  if (meaning?.type === 'TIME') return timeText(BigInt(value as bigint), DIGITS_OF_UNIT[meaning.unit]).slice(11, -1);
  if (!bytes) return value;
  // Old writers leave text unmarked.
  const text = UTF8.decode(bytes);
  return /^\s|\s$|[\p{C}\ufffd]/u.test(text) ? `0x${hex(bytes)}` : text;
}

/** unscaled / 10^scale, with no zeros at the end of its fraction. */
function decimalText(unscaled: bigint, scale: number): string {
  const digits = String(unscaled < 0 ? -unscaled : unscaled).padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${unscaled < 0 ? '-' : ''}${digits.slice(0, point)}${`.${digits.slice(point)}`.replace(/\.?0*$/, '')}`;
}

/** The time `count` / 10^digits seconds after 1970. */
function timeText(count: bigint, digits: number): string {
  const perSecond = 10n ** BigInt(digits);
  const fraction = ((count % perSecond) + perSecond) % perSecond;
  const second = new Date(Number((count - fraction) / perSecond) * 1000).toISOString().slice(0, -5);
  return `${second}${fraction ? decimalText(fraction, digits).slice(1) : ''}Z`;
}
