import { posix } from 'node:path';

/** A function that any thread or machine can load: an export of the module at a `file:` URL. */
export interface FunctionRef {
  readonly module: string;
  readonly name: string;
}

const OWN_ROOT = new URL('../', import.meta.url).href;
const OWN = 'policy-bounds/';

export function exported(module: URL | string, name = 'default'): FunctionRef {
  return { module: new URL(module).href, name };
}

/** A module's name wherever it is installed: its path within this package, or else its file name. */
export function moduleId(module: string): string {
  return module.startsWith(OWN_ROOT) ? OWN + module.slice(OWN_ROOT.length) : posix.basename(module);
}

/** Where this installation keeps the module with that id, if it is one of the package's own. */
export function ownModule(id: string): string | undefined {
  const module = id.startsWith(OWN) ? new URL(id.slice(OWN.length), OWN_ROOT).href : undefined;
  return module?.startsWith(OWN_ROOT) ? module : undefined;
}

/** In place of an export's name: the whole module, which cannot be called. */
export const EVERY_EXPORT = '*';

/** Even a repeated `import` resolves its URL afresh, which costs more than many a cell does. */
const imported = new Map<string, Promise<Record<string, unknown>>>();

export async function loadExport({ module, name }: FunctionRef): Promise<object> {
  if (!imported.has(module)) imported.set(module, import(module));
  const exports = await imported.get(module)!;
  const loaded = name === EVERY_EXPORT ? exports : exports[name];
  if (Object(loaded) !== loaded) throw new Error(`${moduleId(module)} exports no function named "${name}"`);
  return loaded as object;
}
