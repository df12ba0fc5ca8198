import { readdirSync, readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { deserialize, serialize } from 'node:v8';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

import { digest } from '../digest.js';
import { unlessMissing, replaceOrStop } from '../files.js';
import { moduleId, ownModule } from '../../modules.js';
import { codeHash } from './code.js';

export const ID_NAME = /^[0-9a-f]{32}$/;
export const ENTRY_NAME = /^[0-9a-f]{16}-[0-9a-f]{32}\.entry$/;

/** Simulated logs shrink sixfold even at the fastest setting. */
const FAST = { params: { [constants.BROTLI_PARAM_QUALITY]: 0 } };

export interface CacheEntry {
  /** The place and hash of each module that the value came from. */
  readonly code: readonly (readonly [place: string, hash: string])[];
  readonly value: unknown;
}

/**
 * Results on disk, as `ID/CODE-CHECKSUM.entry`. Entries are only ever added, so runs can share a store without locks,
 * and those left by other code stay beside the current ones to explain why something reruns.
 */
export class Store {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = resolve(folder);
  }

  write(id: string, modules: readonly string[], value: unknown): void {
    const entry: CacheEntry = { code: modules.map((module) => [this.placeOf(module), codeHash(module)]), value };
    const bytes = brotliCompressSync(serialize(entry), FAST);
    // The checksum catches what a power cut leaves, so nothing waits for the disk.
    replaceOrStop(join(this.folder, id, entryName(id, codeKey(modules), bytes)), bytes, { flush: false });
  }

  /** The intact entries that the present code of these modules made. */
  *read(id: string, modules: readonly string[]): Generator<CacheEntry, undefined> {
    for (const name of this.names(id, modules)) {
      const entry = this.open(id, name);
      if (entry) yield entry;
    }
  }

  /** With `modules`, only the entries that their present code made. */
  names(id: string, modules?: readonly string[]): string[] {
    const prefix = modules ? codeKey(modules) : '';
    const names = unlessMissing(() => readdirSync(join(this.folder, id))) ?? [];
    return names.filter((name) => name.startsWith(prefix) && ENTRY_NAME.test(name));
  }

  /** Nothing if the entry is gone, cut short, altered or in the wrong place. */
  open(id: string, name: string): CacheEntry | undefined {
    const bytes = unlessMissing(() => readFileSync(join(this.folder, id, name)));
    if (!bytes || name !== entryName(id, name.split('-')[0], bytes)) return undefined;
    return deserialize(brotliDecompressSync(bytes)) as CacheEntry;
  }

  /** The modules behind an entry, as URLs, each with the hash that it had then. */
  codeOf({ code }: CacheEntry): Map<string, string> {
    const moduleAt = (place: string): string => ownModule(place) ?? pathToFileURL(join(this.folder, place)).href;
    return new Map(code.map(([place, hash]) => [moduleAt(place), hash]));
  }

  /** Users' modules are found from the store, so that a project can move with its cache. */
  private placeOf(module: string): string {
    const id = moduleId(module);
    return ownModule(id) ? id : `./${relative(this.folder, fileURLToPath(module))}`;
  }
}

/** Raised when the layout of entries changes, so that older ones are never misread. */
const FORMAT = '1';

function codeKey(modules: readonly string[]): string {
  return digest(FORMAT, ...modules.map((module) => moduleId(module) + codeHash(module))).slice(0, 16);
}

function entryName(id: string, code: string, bytes: Uint8Array): string {
  return `${code}-${digest(id, code, bytes)}.entry`;
}
