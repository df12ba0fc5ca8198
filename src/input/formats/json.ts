import { trimmed } from '../values/text.js';
import { isRecord, rowValue } from '../values/typed.js';
import { RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import type { InputFile } from './file.js';
import { looseName, type InputRow } from './header.js';
import type { RowSink } from './sink.js';
import { readLines } from './text-lines.js';

/** The columns are the keys of this many records. */
const SAMPLED_RECORDS = 10_000;
const HASHED_TOGETHER = 1000;
const LONGEST_NESTED_NAME = 200;
const NEEDS_CARE = /[:,[]\s*-?(\d{16}|\d{4}[\d.]{15}|NaN|Infinity)/;
const TOKEN = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*|NaN|-?Infinity/g;
const ONE_PER_LINE =
  'JSON Lines has one object on each line, with no commas or brackets between them. In pandas, use to_json(orient="records", lines=True).';

export async function readJsonLines(file: InputFile, sink: RowSink): Promise<void> {
  const records = new Records(sink, (row) => sink.add(row));
  for await (const block of readLines(file, sink)) {
    const careful = NEEDS_CARE.test(block);
    for (const text of block.slice(0, -1).split('\n')) {
      sink.line++;
      const json = text.trim();
      if (json !== '') records.add(parse(careful && NEEDS_CARE.test(json) ? preserved(json) : json));
    }
  }
  records.endSample();
}

/** Objects in memory. */
export function addObjects(objects: Iterable<unknown>, sink: RowSink): void {
  const hash = (value: unknown): unknown => sink.hash.update(new TextEncoder().encode(JSON.stringify(value)));
  const unhashed: InputRow[] = [];
  const records = new Records(sink, (row) => {
    sink.add(row);
    unhashed.push(sink.usedColumns.map(({ column }) => row[column]));
    if (unhashed.length === HASHED_TOGETHER) hash(unhashed.splice(0));
  });
  for (const object of objects) {
    sink.line++;
    records.add(object);
  }
  records.endSample();
  hash([unhashed, sink.usedColumns.map(({ name }) => name)]);
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw new RowError(`this is not a complete JSON object. ${ONE_PER_LINE}`);
  }
}

/** `JSON.parse` rounds long ids, and refuses the NaN and Infinity that Python writes. */
function preserved(json: string): string {
  return json.replace(TOKEN, (token) =>
    token === 'NaN' ? 'null' : /^-?(\d{16,}|\d{4}[\d.]{15,}|Infinity)$/.test(token) ? `"${token}"` : token,
  );
}

/** Turns objects into rows. A nested object's keys become columns such as `info.age`. */
class Records {
  /** The records that wait for the columns to be known, by line. */
  private readonly sample = new Map<number, Record<string, unknown>>();
  /** The keys that lead to each column's value. */
  private readonly paths = new Map<string, string[]>();
  /** For each key met, the column in use that it spells in another way, if any. */
  private readonly twins = new Map<string, string | null>();

  constructor(
    private readonly sink: RowSink,
    private readonly addRow: (row: InputRow) => void,
  ) {}

  add(record: unknown): void {
    if (!isRecord(record))
      throw new RowError(`expected one object for each row, such as {"state": 1, ...}. ${ONE_PER_LINE}`);
    if (this.sink.header) return this.addRow(this.row(record));
    // A generator may hand over the same object each time.
    this.sample.set(this.sink.line, { ...record });
    if (this.sample.size === SAMPLED_RECORDS) this.endSample();
  }

  endSample(): void {
    const { sink, sample } = this;
    const records = [...sample.values()];
    if (records.length === 0) return;
    if (records.length === 1 && Object.values(records[0]).every((value) => typeof value === 'object' && value)) {
      throw sink.error(`this holds the whole table in one object, column by column. ${ONE_PER_LINE}`);
    }
    for (const record of records) this.noteColumns(record, '', []);
    sink.start([...this.paths.keys()]);
    for (const [line, record] of sample) {
      sink.line = line;
      this.add(record);
    }
    sample.clear();
  }

  private noteColumns(record: Record<string, unknown>, prefix: string, path: string[]): void {
    for (const key of Object.keys(record)) {
      const [name, value] = [prefix + key, record[key]];
      if (!this.paths.has(name)) this.paths.set(name, [...path, key]);
      if (name.length < LONGEST_NESTED_NAME && isRecord(value)) this.noteColumns(value, `${name}.`, [...path, key]);
    }
  }

  private row(record: Record<string, unknown>): InputRow {
    for (const key in record) this.refuseOverlooked(key, record);
    const row: InputRow[number][] = [];
    for (const { column, name } of this.sink.usedColumns) {
      row[column] = rowValue(record[name] === undefined ? this.nestedValue(record, name) : record[name]);
    }
    return row;
  }

  private nestedValue(record: unknown, name: string): unknown {
    const path = this.paths.get(name)!;
    const keys = path.length > 1 ? path : name.split('.');
    return keys.reduce((value, key) => (isRecord(value) ? value[key] : undefined), record);
  }

  /** A key that comes late or in a second spelling would be read as blank, and a blank flag passes for false. */
  private refuseOverlooked(key: string, record: object): void {
    let twin = this.twins.get(key);
    if (twin === undefined) {
      if (this.sink.wouldOverlook(key)) {
        throw new RowError(`${quoted(key)} first appears here. Give that key in the first row too.`);
      }
      const loose = looseName(trimmed(key));
      twin = this.sink.usedColumns.find(({ name }) => name !== key && looseName(trimmed(name)) === loose)?.name ?? null;
      if (this.paths.has(key)) this.twins.set(key, twin);
    }
    if (twin !== null && !Object.hasOwn(record, twin)) {
      throw new RowError(`${quoted(key)} is ${quoted(twin)} elsewhere. Use one spelling.`);
    }
  }
}
