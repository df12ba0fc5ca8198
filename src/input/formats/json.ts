import { RowError } from '../values/value.js';
import { trimmed } from '../values/text.js';
import { quoted } from '../wording.js';
import { type Batch, faultIn, isRecord, type Request, type Row, rowValue } from './batch.js';
import { readLines } from './file.js';
import { looseName } from './header.js';

/** The columns are the keys of this many records. */
const SAMPLED_RECORDS = 10_000;
const BATCH_RECORDS = 1000;
const LONGEST_NESTED_NAME = 200;
const NEEDS_CARE = /[:,[]\s*-?(\d{16}|\d{4}[\d.]{15}|NaN|Infinity)/;
const TOKEN = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*|NaN|-?Infinity/g;
const ONE_PER_LINE =
  'JSON Lines has one object on each line, with no commas or brackets between them. In pandas, use to_json(orient="records", lines=True).';

export async function* jsonlBatches(bytes: AsyncIterable<Buffer>, request: Request): AsyncGenerator<Batch> {
  const rows = new RecordRows(request);
  let line = 1;
  for await (const block of readLines(bytes, request, () => line)) {
    const careful = NEEDS_CARE.test(block);
    for (const text of block.slice(0, -1).split('\n')) {
      const json = text.trim();
      if (json !== '') rows.add(parse(careful && NEEDS_CARE.test(json) ? preserved(json) : json, request, line), line);
      line++;
      if (rows.full) yield* rows.take();
    }
  }
  yield* rows.take();
}

/** Objects in memory. */
export function* recordBatches(records: Iterable<unknown>, request: Request): Generator<Batch> {
  const rows = new RecordRows(request);
  let count = 0;
  for (const record of records) {
    // A generator may hand over the same object each time.
    rows.add(isRecord(record) ? { ...record } : record, ++count);
    if (rows.full) yield* rows.take();
  }
  yield* rows.take();
}

function parse(json: string, request: Request, line: number): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw faultIn(request, `this is not a complete JSON object. ${ONE_PER_LINE}`, line);
  }
}

/** `JSON.parse` rounds long ids, and refuses the NaN and Infinity that Python writes. */
function preserved(json: string): string {
  return json.replace(TOKEN, (token) =>
    token === 'NaN' ? 'null' : /^-?(\d{16,}|\d{4}[\d.]{15,}|Infinity)$/.test(token) ? `"${token}"` : token,
  );
}

/** Turns objects into rows. A nested object's keys become columns such as `info.age`. */
class RecordRows {
  /** The keys that lead to each column's value. */
  private readonly paths = new Map<string, string[]>();
  private used: { column: number; name: string; path: string[] }[] | undefined;
  /** For each key met, the column in use that it spells in another way, if any. */
  private readonly twins = new Map<string, string | null>();
  private records: Record<string, unknown>[] = [];
  private lines: number[] = [];

  constructor(private readonly request: Request) {}

  get full(): boolean {
    return this.records.length >= (this.used ? BATCH_RECORDS : SAMPLED_RECORDS);
  }

  add(record: unknown, line: number): void {
    if (!isRecord(record)) {
      throw faultIn(this.request, `expected one object for each row, such as {"state": 1, ...}. ${ONE_PER_LINE}`, line);
    }
    this.records.push(record);
    this.lines.push(line);
  }

  *take(): Generator<Batch> {
    const { records, lines } = this;
    if (records.length === 0) return;
    [this.records, this.lines] = [[], []];
    if (!this.used) {
      if (records.length === 1 && Object.values(records[0]).every((value) => typeof value === 'object' && value)) {
        throw faultIn(this.request, `this holds the whole table in one object, column by column. ${ONE_PER_LINE}`);
      }
      for (const record of records) this.noteColumns(record, '', []);
      const names = [...this.paths.keys()];
      yield { names, rows: [], lineOf: () => lines[0] };
      this.used = [...this.request.used]
        .sort((a, b) => a - b)
        .map((column) => ({ column, name: names[column], path: this.paths.get(names[column])! }));
    }
    yield { rows: records.map((record, index) => this.row(record, lines[index])), lineOf: (index) => lines[index] };
  }

  private noteColumns(record: Record<string, unknown>, prefix: string, path: string[]): void {
    for (const key of Object.keys(record)) {
      const [name, value] = [prefix + key, record[key]];
      if (!this.paths.has(name)) this.paths.set(name, [...path, key]);
      if (name.length < LONGEST_NESTED_NAME && isRecord(value)) this.noteColumns(value, `${name}.`, [...path, key]);
    }
  }

  private row(record: Record<string, unknown>, line: number): Row {
    const row: Row[number][] = [];
    try {
      for (const key in record) this.refuseOverlooked(key, record);
      for (const { column, name, path } of this.used!) {
        const value = record[name];
        row[column] = rowValue(value === undefined ? valueAt(record, path.length > 1 ? path : name.split('.')) : value);
      }
    } catch (error) {
      throw error instanceof RowError ? faultIn(this.request, error.message, line) : error;
    }
    return row;
  }

  /** A key that comes late or in a second spelling would be read as blank, and a blank flag passes for false. */
  private refuseOverlooked(key: string, record: object): void {
    let twin = this.twins.get(key);
    if (twin === undefined) {
      const loose = looseName(trimmed(key));
      if (!this.paths.has(key) && this.request.wanted.has(loose)) {
        throw new RowError(`${quoted(key)} first appears here. Give that key in the first row too.`);
      }
      twin = this.used!.find(({ name }) => name !== key && looseName(trimmed(name)) === loose)?.name ?? null;
      if (this.paths.has(key)) this.twins.set(key, twin);
    }
    if (twin !== null && !Object.hasOwn(record, twin)) {
      throw new RowError(`${quoted(key)} is ${quoted(twin)} elsewhere. Use one spelling.`);
    }
  }
}

function valueAt(record: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (isRecord(value) ? value[key] : undefined), record);
}
