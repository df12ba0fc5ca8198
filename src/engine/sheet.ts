import type { Failure } from './failure.js';
import type { FunctionRef } from './modules.js';
import type { Call } from './task.js';

export type NamedNumbers = Readonly<Record<string, number | undefined>>;

/** Prepares a row once, and then computes each of its cells from the column's export and parameters. */
export type RowSource<Export = never, Params = never> = (
  row: number,
) => (loaded: Export, params: Params) => NamedNumbers | Promise<NamedNumbers>;

export interface SheetColumn {
  /** Names the column in messages. */
  readonly title: string;
  /** What the sheet's source is handed to compute this column. Its code is part of each cell's key. */
  readonly fn: FunctionRef;
  /** Canonical JSON. */
  readonly params: string;
}

/**
 * Many small results that share an input. Each is cached on its own, so that another row or column costs only itself,
 * yet they are computed and stored in batches. Cell `row * columns.length + column` is where a row meets a column.
 */
export interface Sheet {
  /** Names the input in messages. */
  readonly title: string;
  readonly source: Call<RowSource>;
  /** The source's number for the first row. */
  readonly firstRow: number;
  readonly rowCount: number;
  /** No two are the same. */
  readonly columns: readonly SheetColumn[];
}

/** Some of a sheet's cells, with only the columns that they use. */
export interface Batch {
  readonly columns: readonly SheetColumn[];
  readonly row: Int32Array;
  /** An index into `columns`. */
  readonly column: Int32Array;
}

export function batchOf({ columns, firstRow }: Sheet, cells: ArrayLike<number>): Batch {
  const used = new Map<number, number>();
  const row = new Int32Array(cells.length);
  const column = new Int32Array(cells.length);
  for (let i = 0; i < cells.length; i++) {
    const at = cells[i] % columns.length;
    row[i] = firstRow + (cells[i] - at) / columns.length;
    column[i] = used.get(at) ?? used.set(at, used.size).size - 1;
  }
  return { columns: [...used.keys()].map((at) => columns[at]), row, column };
}

export interface BatchResult {
  /** How many of the batch's cells, from its first, were attempted. Values and errors are by position among them. */
  readonly count: number;
  readonly values: Values;
  readonly errors: ReadonlyMap<number, Failure>;
}

/** An array for each name that some cell returned, holding NaN for the cells that did not. */
export type Values = Map<string, Float64Array>;

export function valuesNamed(values: Values, name: string, size: number): Float64Array {
  let named = values.get(name);
  if (!named) values.set(name, (named = new Float64Array(size).fill(NaN)));
  return named;
}

export function selectValues(values: Values, positions: readonly number[]): Values {
  const selected: Values = new Map();
  for (const [name, all] of values) {
    const some = new Float64Array(positions.length);
    for (let i = 0; i < some.length; i++) some[i] = all[positions[i]];
    if (!some.every(Number.isNaN)) selected.set(name, some);
  }
  return selected;
}

/** A sheet's cells, as far as they are known. */
export class Results {
  readonly size: number;
  readonly values: Values = new Map();
  readonly errors = new Map<number, Failure>();
  /** 1 for each cell that has values or an error. */
  readonly settled: Uint8Array;
  done = 0;

  constructor(readonly sheet: Sheet) {
    this.size = sheet.rowCount * sheet.columns.length;
    this.settled = new Uint8Array(this.size);
  }

  /** Gives `cells[i]` the values at position `i`. A negative cell is skipped. */
  record(cells: Int32Array, values: Values): void {
    for (const [name, from] of values) {
      const to = valuesNamed(this.values, name, this.size);
      for (let i = 0; i < cells.length; i++) if (cells[i] >= 0) to[cells[i]] = from[i];
    }
    for (const cell of cells) {
      if (cell < 0 || this.settled[cell]) continue;
      this.settled[cell] = 1;
      this.done++;
    }
  }

  missing(): Int32Array {
    const cells = new Int32Array(this.size - this.done);
    for (let cell = 0, i = 0; i < cells.length; cell++) if (!this.settled[cell]) cells[i++] = cell;
    return cells;
  }
}
