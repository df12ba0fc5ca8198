import { type FileMetaData, parquetMetadata, parquetRead, parquetSchema } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';

import { InputError } from '../../model/errors.js';
import { LIMITS } from '../limits.js';
import { type Batch, cellText, type Request } from './batch.js';
import { wholeFile } from './bytes.js';

const BATCH_ROWS = 2000;
/** A row group may hold millions of rows, which decoded together would take gigabytes. */
const STRETCH_ROWS = 100_000;

export async function* parquetBatches(bytes: AsyncIterable<Buffer>, request: Request): AsyncGenerator<Batch> {
  const content = await wholeFile(bytes, request.name, LIMITS.parquetBytes);
  const file = content.buffer.slice(content.byteOffset, content.byteOffset + content.length) as ArrayBuffer;
  const unreadable = (error: unknown): InputError =>
    new InputError(`${request.name}: cannot be read as Parquet (${(error as Error).message}). Export it again.`);
  try {
    const metadata = parquetMetadata(file);
    const fields = parquetSchema(metadata).children.map(({ element }) => element);
    const names = fields.map(({ name }) => name);
    yield { rows: [names], lineOf: () => 0 };

    const used = [...request.used];
    const texts = fields.map(({ type }) => (type === 'FLOAT' ? singlePrecisionText : cellText));
    // A nested column can only be decoded a whole row group at a time.
    const flat = used.every((column) => !fields[column].num_children);
    for (const [rowStart, rowEnd] of stretches(metadata, flat ? STRETCH_ROWS : Infinity)) {
      const pieces = new Map(used.map((column) => [names[column], [] as Piece[]]));
      const onChunk = (piece: Piece & { columnName: string }): void => void pieces.get(piece.columnName)?.push(piece);
      await parquetRead({ file, metadata, compressors, columns: [...pieces.keys()], rowStart, rowEnd, onChunk });
      for (let from = rowStart; from < rowEnd; from += BATCH_ROWS) {
        const to = Math.min(from + BATCH_ROWS, rowEnd);
        const rows = Array.from({ length: to - from }, () => names.map(() => ''));
        for (const column of used) {
          for (const piece of pieces.get(names[column])!) {
            for (let row = Math.max(from, piece.rowStart); row < Math.min(to, piece.rowEnd); row++) {
              rows[row - from][column] = texts[column](piece.columnData[row - piece.rowStart]);
            }
          }
        }
        yield { rows, lineOf: (index) => from + index + 1 };
      }
    }
  } catch (error) {
    throw unreadable(error);
  }
}

function* stretches({ row_groups: groups }: FileMetaData, most: number): Generator<[from: number, to: number]> {
  let end = 0;
  for (const group of groups) {
    const start = end;
    end += Number(group.num_rows);
    for (let from = start; from < end; from += most) yield [from, Math.min(from + most, end)];
  }
}

interface Piece {
  readonly columnData: ArrayLike<unknown>;
  readonly rowStart: number;
  readonly rowEnd: number;
}

/** A 32-bit 0.1 widens to 0.10000000149, which would match no label in a policy. */
function singlePrecisionText(value: unknown): string {
  if (typeof value !== 'number' || Number.isInteger(value)) return cellText(value);
  const short = Number(value.toPrecision(7));
  return cellText(Math.fround(short) === value ? short : value);
}
