import { InputError } from '../../model/errors.js';
import { trimmed } from '../values/text.js';
import { looseName } from './header.js';
import { quoted } from '../wording.js';
import { type Batch, cellText, type Request } from './batch.js';

/** The columns are the keys of this many records. */
const SAMPLED_RECORDS = 10_000;

/** Turns objects into rows. A nested object's keys become columns such as `info.age`. */
export class RecordRows {
  private columns: Map<string, number> | undefined;
  private records: object[] = [];
  private lines: number[] = [];

  constructor(
    private readonly request: Request,
    private readonly unit: 'line' | 'row',
  ) {}

  get full(): boolean {
    return this.records.length >= (this.columns ? 1000 : SAMPLED_RECORDS);
  }

  add(record: unknown, line: number): void {
    if (!isRecord(record)) throw this.error(line, 'expected one object for each row, such as {"state": 1, ...}.');
    this.records.push(record);
    this.lines.push(line);
  }

  *take(): Generator<Batch> {
    const { records, lines } = this;
    if (records.length === 0) return;
    [this.records, this.lines] = [[], []];
    if (!this.columns) {
      const names = new Set<string>();
      for (const record of records) visitLeaves(record, '', (name) => names.add(name));
      this.columns = new Map([...names].map((name, index) => [name, index]));
      yield { rows: [[...names]], lineOf: () => lines[0] };
    }
    this.refuseRespellings(records, lines);
    yield { rows: records.map((record, index) => this.cells(record, lines[index])), lineOf: (index) => lines[index] };
  }

  /** A key in a second spelling would leave the first one blank, and a blank flag passes for false. */
  private refuseRespellings(records: readonly object[], lines: readonly number[]): void {
    const names = [...this.columns!.keys()];
    for (const used of this.request.used) {
      for (const twin of names.filter((name) => name !== names[used] && sameName(name, names[used]))) {
        const at = records.findIndex((record) => Object.hasOwn(record, twin) && !Object.hasOwn(record, names[used]));
        if (at >= 0)
          throw this.error(lines[at], `${quoted(twin)} is ${quoted(names[used])} elsewhere. Use one spelling.`);
      }
    }
  }

  private cells(record: object, line: number): string[] {
    const columns = this.columns!;
    const cells: string[] = [];
    for (let column = 0; column < columns.size; column++) cells.push('');
    visitLeaves(record, '', (name, value) => {
      const column = columns.get(name);
      if (column !== undefined) cells[column] = this.request.used.has(column) ? cellText(value) : '';
      else if (this.request.wanted.has(looseName(name))) {
        throw this.error(line, `${quoted(name)} first appears here. Give that key in the first row too.`);
      }
    });
    return cells;
  }

  private error(line: number, message: string): InputError {
    return new InputError(`${this.request.name}, ${this.unit} ${line}: ${message}`);
  }
}

export function* recordBatches(records: Iterable<unknown>, request: Request): Generator<Batch> {
  const rows = new RecordRows(request, 'row');
  let count = 0;
  for (const record of records) {
    // A generator may hand over the same object each time.
    rows.add(isRecord(record) ? { ...record } : record, ++count);
    if (rows.full) yield* rows.take();
  }
  yield* rows.take();
}

function sameName(a: string, b: string): boolean {
  return looseName(trimmed(a)) === looseName(trimmed(b));
}

function isRecord(value: unknown): value is Record<string, unknown> {
  const listLike = Array.isArray(value) || ArrayBuffer.isView(value);
  return typeof value === 'object' && value !== null && !listLike && !(value instanceof Date);
}

function visitLeaves(record: object, prefix: string, visit: (name: string, value: unknown) => void): void {
  for (const key of Object.keys(record)) {
    const value = (record as Record<string, unknown>)[key];
    visit(prefix + key, value);
    if (prefix.length < 100 && isRecord(value)) visitLeaves(value, `${prefix}${key}.`, visit);
  }
}
