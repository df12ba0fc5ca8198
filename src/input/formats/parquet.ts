import { isUtf8 } from 'node:buffer';
import type { Hash } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { unescape } from 'node:querystring';
import { join } from 'node:path';
import { type ColumnData, parquetMetadata, parquetRead, parquetSchema, type SchemaTree } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';

import { InputError } from '../../model/errors.js';
import { LIMITS } from '../limits.js';
import { quoted } from '../wording.js';
import {
  type Batch,
  faultIn,
  isRecord,
  type Request,
  requireFewRows,
  type Row,
  rowValue,
  shortestFloat32,
} from './batch.js';
import { readBytes, wholeFile } from './file.js';
import { looseName } from './header.js';

const BATCH_ROWS = 2000;
/** A row group may hold millions of rows, which decoded together would take gigabytes. */
const STRETCH_ROWS = 100_000;
const DIGITS_OF_UNIT = { MILLIS: 3, MICROS: 6, NANOS: 9 };
/** Hyparquet's own give a `Date`, which stops at milliseconds. */
const parsers = {
  timestampFromMicroseconds: (count: bigint): string => timeText(count, 6),
  timestampFromNanoseconds: (count: bigint): string => timeText(count, 9),
};

/** One file, or a folder of them whose subfolders, such as `site=3`, give further columns. */
export async function* parquetBatches(path: string, request: Request, hash: Hash): AsyncGenerator<Batch> {
  const parts = await partsOf(path);
  let names: string[] | undefined;
  let count = 0;
  for (const part of parts) {
    const [file, name] = [path, request.name].map((whole) => (part ? join(whole, part) : whole));
    const content = await wholeFile(readBytes(file, name, hash.update(part)), name, LIMITS.parquetBytes);
    const keys = [...part.matchAll(/([^/\\=]+)=([^/\\]*)[/\\]/g)].map((match) =>
      match.slice(1).map((text) => unescape(text)),
    );
    const constants = new Map(keys.map(([key, value]) => [key, value === '__HIVE_DEFAULT_PARTITION__' ? '' : value]));
    try {
      const table = new ParquetTable(content);
      requireFewRows(count + Number(table.metadata.num_rows), request);
      if (!names) {
        names = [...table.names, ...[...constants.keys()].filter((key) => !table.columns.has(key))];
        if (parts.length > 1) requireOrder(names, request);
        yield { names, rows: [], lineOf: () => 0 };
      }
      const used = [...request.used].map((column): [number, string] => [column, names![column]]);
      const absent = used.find(([, column]) => !table.columns.has(column) && !constants.has(column));
      if (absent) throw new InputError(`${name}: it lacks the column ${quoted(absent[1])}, which the first file has.`);
      const late = table.names.find((key) => !names!.includes(key) && request.wanted.has(looseName(key)));
      if (late) throw new InputError(`${name}: it has the column ${quoted(late)}, which the first file lacks.`);
      const blank = names.slice(0, Math.max(0, ...request.used) + 1).map((column) => constants.get(column) ?? '');
      for await (const rows of table.rows(used, blank)) {
        const first = count + 1;
        count += rows.length;
        yield { rows, lineOf: (index) => first + index };
      }
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw new InputError(`${name}: cannot be read as Parquet (${(error as Error).message}). Export it again.`);
    }
  }
}

/** Paths within a folder, or one empty path for a file. Writers mark what is not data with a leading _ or dot. */
async function partsOf(path: string): Promise<string[]> {
  const entries = path === '-' ? undefined : await readdir(path, { recursive: true }).catch(() => undefined);
  const isData = (entry: string): boolean =>
    /\.(parquet|pq)$/i.test(entry) && !/(^|[/\\])[_.][^=/\\]*($|[/\\])/.test(entry);
  return entries?.filter(isData).sort(new Intl.Collator('en', { numeric: true }).compare) ?? [''];
}

function requireOrder(names: readonly string[], request: Request): void {
  if (request.options.step !== undefined || names.some((name) => looseName(name) === 'step')) return;
  throw faultIn(
    request,
    'splitting a table into files loses the order of its rows. Name the column that orders an episode with --step, or give --step "" if no episode is split.',
  );
}

class ParquetTable {
  readonly names: readonly string[];
  readonly columns: ReadonlyMap<string, SchemaTree>;
  private readonly file: ArrayBuffer;
  readonly metadata: ReturnType<typeof parquetMetadata>;

  constructor(content: Buffer) {
    this.file = content.buffer.slice(content.byteOffset, content.byteOffset + content.length) as ArrayBuffer;
    this.metadata = parquetMetadata(this.file);
    for (const element of this.metadata.schema) {
      if (element.converted_type !== 'DECIMAL') continue;
      // Hyparquet would round these to doubles. Without the mark it leaves them to `exactLeaf`.
      element.logical_type = { type: 'DECIMAL', scale: element.scale ?? 0, precision: element.precision ?? 0 };
      delete element.converted_type;
    }
    const trees = parquetSchema(this.metadata).children;
    this.names = trees.map(({ element }) => element.name);
    this.columns = new Map(trees.map((tree) => [tree.element.name, tree]));
  }

  /** Copies of `blank`, with those of the `used` columns that this file has filled in. */
  async *rows(used: readonly [number, string][], blank: Row): AsyncGenerator<Row[]> {
    const { file, metadata } = this;
    const places = new Map(used.filter(([, name]) => this.columns.has(name)).map(([column, name]) => [name, column]));
    const columns = [...places.keys()];
    // A nested column can only be decoded a whole row group at a time.
    const flat = columns.every((name) => this.columns.get(name)!.children.length === 0);
    for (const [rowStart, rowEnd] of this.stretches(flat ? STRETCH_ROWS : Infinity)) {
      const pieces: ColumnData[] = [];
      const onChunk = (piece: ColumnData): void => void pieces.push(piece);
      await parquetRead({ file, metadata, compressors, parsers, utf8: false, columns, rowStart, rowEnd, onChunk });
      for (let from = rowStart; from < rowEnd; from += BATCH_ROWS) {
        const to = Math.min(from + BATCH_ROWS, rowEnd);
        const rows = Array.from({ length: to - from }, () => blank.slice());
        for (const { columnName, columnData, rowStart: start, rowEnd: end } of pieces) {
          const [column, tree] = [places.get(columnName)!, this.columns.get(columnName)!];
          const isExact = /^(INT|DOUBLE)/.test(tree.element.type ?? '') && !tree.element.logical_type;
          for (let row = Math.max(from, start); row < Math.min(to, end); row++) {
            const value: unknown = columnData[row - start];
            rows[row - from][column] = rowValue(isExact ? value : exact(value, tree));
          }
        }
        yield rows;
      }
    }
  }

  private *stretches(most: number): Generator<[from: number, to: number]> {
    let end = 0;
    for (const group of this.metadata.row_groups) {
      const start = end;
      end += Number(group.num_rows);
      for (let from = start; from < end; from += most) yield [from, Math.min(from + most, end)];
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
  const bytes = value instanceof Uint8Array ? Buffer.from(value) : undefined;
  if (meaning?.type === 'DECIMAL' && !isRecord(value)) {
    const unscaled = bytes ? BigInt.asIntN(8 * bytes.length, BigInt(`0x0${bytes.toString('hex')}`)) : (value as bigint);
    const text = decimalText(BigInt(unscaled), meaning.scale);
    return text.length <= 16 ? Number(text) : text;
  }
  if (meaning?.type === 'TIME') return timeText(BigInt(value as bigint), DIGITS_OF_UNIT[meaning.unit]).slice(11, -1);
  if (!bytes) return value;
  // Old writers leave text unmarked.
  return isUtf8(bytes) && !/^\s|\s$|\p{C}/u.test(bytes.toString()) ? bytes.toString() : `0x${bytes.toString('hex')}`;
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
