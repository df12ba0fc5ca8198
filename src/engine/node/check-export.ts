import { type FunctionRef, loadExport } from '../modules.js';

/** Throws unless the export loads. It is not the default export, which any job from a queue could call. */
export async function checkExport(fn: FunctionRef): Promise<null> {
  await loadExport(fn);
  return null;
}
