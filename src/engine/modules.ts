/** A function that any thread or machine can load: an export of the module at a `file:` URL. */
export interface FunctionRef {
  readonly module: string;
  readonly name: string;
}

/** In a user's bundle this is no folder, and the URLs made from it are only names for what `provide` was given. */
const OWN_ROOT = `${import.meta.url}/`.replace(/engine\/modules\.js\/$/, '');
const OWN = 'policy-bounds/';

export function exported(module: URL | string, name = 'default'): FunctionRef {
  return { module: new URL(module).href, name };
}

/** A module's name wherever it is installed: its path within this package, or else its file name. */
export function moduleId(module: string): string {
  return module.startsWith(OWN_ROOT) ? OWN + module.slice(OWN_ROOT.length) : module.slice(module.lastIndexOf('/') + 1);
}

/** Where this installation keeps the module with that id, if it is one of the package's own. */
export function ownModule(id: string): string | undefined {
  const module = id.startsWith(OWN) ? new URL(id.slice(OWN.length), OWN_ROOT).href : undefined;
  return module?.startsWith(OWN_ROOT) ? module : undefined;
}

/** In place of an export's name: the whole module, which cannot be called. */
export const EVERY_EXPORT = '*';

const provided = new Map<string, () => object | Promise<object>>();

/** Lets this thread have an export without importing its URL, which a bundle cannot do. */
export function provide(fn: FunctionRef, load: () => object | Promise<object>): FunctionRef {
  let loaded: ReturnType<typeof load> | undefined;
  provided.set(`${fn.module} ${fn.name}`, () => (loaded ??= load()));
  return fn;
}

/** An export of the package's own. Other threads find it by its path under `src`, and this one by `load`. */
export function ownExport(path: string, load: () => object | Promise<object>, name = 'default'): FunctionRef {
  return provide({ module: OWN_ROOT + path, name }, load);
}

/** Even a repeated `import` resolves its URL afresh, which costs more than many a cell does. */
const imported = new Map<string, Promise<Record<string, unknown>>>();

export async function loadExport({ module, name }: FunctionRef): Promise<object> {
  const load = provided.get(`${module} ${name}`);
  if (load) return load();
  if (!imported.has(module)) imported.set(module, import(/* webpackIgnore: true */ /* @vite-ignore */ module));
  const exports = await imported.get(module)!;
  const loaded = name === EVERY_EXPORT ? exports : exports[name];
  if (Object(loaded) !== loaded) throw new Error(`${moduleId(module)} exports no function named "${name}"`);
  return loaded as object;
}
