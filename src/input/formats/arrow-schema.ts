// Parquet has no type for a duration. pandas, Polars and R store a bare count, and its unit in Arrow's schema beside it.

/** Of seconds, milliseconds, microseconds and nanoseconds, as Arrow numbers them. */
const PER_DAY = [86_400, 86_400e3, 86_400e6, 86_400e9];
const DURATION_TYPE = 18;
const MILLISECONDS = 1;

/**
 * For each column of durations, how many of its units make a day. The schema is a FlatBuffers message, whose fields
 * are numbered as in Arrow's Message.fbs and Schema.fbs. Arrow's own reader is larger than all the other formats together.
 */
export function durationColumns(base64: string): Map<string, number> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const view = new DataView(bytes.buffer);
  const int = (at: number): number => view.getInt32(at, true);
  const follow = (at: number): number => at + int(at);
  /** Where a table keeps one of its fields, or 0 if that has its default. */
  const field = (table: number, index: number): number => {
    const offsets = table - int(table);
    const offset = 4 + 2 * index < view.getUint16(offsets, true) ? view.getUint16(offsets + 4 + 2 * index, true) : 0;
    return offset && table + offset;
  };
  // The message follows its length and, since Arrow 0.15, a mark of −1.
  const message = follow(int(0) === -1 ? 8 : 4);
  const columns = follow(field(follow(field(message, 2)), 1));
  const perDay = new Map<string, number>();
  for (let at = 0; at < int(columns); at++) {
    const column = follow(columns + 4 + 4 * at);
    if (bytes[field(column, 2)] !== DURATION_TYPE) continue;
    const name = follow(field(column, 0));
    const unit = field(follow(field(column, 3)), 0);
    perDay.set(
      new TextDecoder().decode(bytes.subarray(name + 4, name + 4 + int(name))),
      PER_DAY[unit ? bytes[unit] : MILLISECONDS],
    );
  }
  return perDay;
}
