import { parquetMetadata, parquetRead, parquetSchema } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';

import { InputError } from '../../model/errors.js';
import { LIMITS } from '../limits.js';
import { type Batch, cellText, type Request } from './batch.js';
import { wholeFile } from './bytes.js';

const BATCH_ROWS = 2000;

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
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      const rowEnd = rowStart + Number(group.num_rows);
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
      rowStart = rowEnd;
    }
  } catch (error) {
    throw unreadable(error);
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
