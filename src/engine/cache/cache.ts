import type { Results } from '../sheet.js';
import { type Call, modulesOf } from '../task.js';
import { loadCells, saveCells } from './chunks.js';
import { type Entry, Store } from './store.js';

/** Tasks' values and sheets' cells in a store. */
export class Cache {
  readonly store: Store;

  constructor(folder: string) {
    this.store = new Store(folder);
  }

  load(task: Call): Entry | undefined {
    return task.stored ? this.store.read(task.id, modulesOf(task)).next().value : undefined;
  }

  save(task: Call, value: unknown): void {
    if (task.stored) this.store.write(task.id, modulesOf(task), value);
  }

  loadCells(results: Results): void {
    loadCells(this.store, results);
  }

  saveCells(results: Results, cells: Int32Array): void {
    saveCells(this.store, results, cells);
  }
}
