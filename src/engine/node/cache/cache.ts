import { group, rollup } from 'd3-array';

import type { ResultCache } from '../../job.js';
import {
  type Batch,
  type SheetColumn,
  batchOf,
  type Results,
  selectValues,
  type Sheet,
  type Values,
} from '../../sheet.js';
import { type Call, isPrivate, modulesOf } from '../../task.js';
import { type CacheEntry, Store } from './store.js';

/** Some cells of a sheet, all computed by one module, so that editing another leaves them fresh. */
export interface Chunk extends Omit<Batch, 'columns'> {
  readonly columnKeys: readonly string[];
  readonly values: Values;
}

function columnKey({ fn, params }: SheetColumn): string {
  return `${fn.name} ${params}`;
}

export function chunkModules(sheet: Sheet, module: string): string[] {
  return [module, ...modulesOf(sheet.source)];
}

/** For each module, where the sheet has each of its columns. */
export function columnsByModule({ columns }: Sheet): Map<string, Map<string, number>> {
  const byKey = (places: number[]): Map<string, number> => new Map(places.map((at) => [columnKey(columns[at]), at]));
  return rollup(columns.keys(), byKey, (at) => columns[at].fn.module);
}

/** The sheet's cell for each of the chunk's, or −1 where it has none. */
function cellsOfChunk(sheet: Sheet, columnAt: ReadonlyMap<string, number>, chunk: Chunk): Int32Array {
  const columns = chunk.columnKeys.map((key) => columnAt.get(key) ?? -1);
  return chunk.row.map((numbered, i) => {
    const row = numbered - sheet.firstRow;
    const column = columns[chunk.column[i]];
    return column < 0 || row < 0 || row >= sheet.rowCount ? -1 : row * sheet.columns.length + column;
  });
}

/** Tasks' values and sheets' cells in a store. Nothing made from a given value enters it. */
export class Cache implements ResultCache {
  readonly store: Store;

  constructor(folder: string) {
    this.store = new Store(folder);
  }

  load(task: Call): CacheEntry | undefined {
    return task.stored ? this.store.read(task.id, modulesOf(task)).next().value : undefined;
  }

  save(task: Call, value: unknown): void {
    if (task.stored && !isPrivate(task)) this.store.write(task.id, modulesOf(task), value);
  }

  loadCells(results: Results): void {
    const { sheet } = results;
    for (const [module, columnAt] of columnsByModule(sheet)) {
      for (const { value } of this.store.read(sheet.source.id, chunkModules(sheet, module))) {
        const chunk = value as Chunk;
        results.record(cellsOfChunk(sheet, columnAt, chunk), chunk.values);
      }
    }
  }

  /** Stores these cells, except those that failed. */
  saveCells({ sheet, values, errors }: Results, cells: Int32Array): void {
    if (isPrivate(sheet.source)) return;
    const finished = cells.filter((cell) => !errors.has(cell));
    for (const [module, own] of group(finished, (cell) => sheet.columns[cell % sheet.columns.length].fn.module)) {
      const { columns, row, column } = batchOf(sheet, own);
      const chunk: Chunk = { columnKeys: columns.map(columnKey), row, column, values: selectValues(values, own) };
      this.store.write(sheet.source.id, chunkModules(sheet, module), chunk);
    }
  }
}
