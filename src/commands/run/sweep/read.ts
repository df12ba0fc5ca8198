import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

import { fileFaultOf, messageOf } from '../../../engine/failure.js';
import { InputError } from '../../../model/errors.js';
import { checkNames } from '../artifacts.js';
import type { Pipeline, Study } from '../../../stages/pipeline.js';
import { compileSweep, nameOfFile } from './compile.js';

const SWEEP_BYTE_LIMIT = 100_000_000;

/** Reads a sweep file, or a JavaScript module that exports `pipelines`. All bad input is reported here, before any work. */
export async function readStudy(path: string): Promise<Study> {
  try {
    const { size } = await stat(path);
    if (size > SWEEP_BYTE_LIMIT)
      throw new InputError(`this passes the limit of ${SWEEP_BYTE_LIMIT} bytes for a sweep. Split it.`);
    const study = /\.[cm]?js$/.test(path)
      ? await importStudy(path)
      : await compileSweep(parse(await readFile(path)), path);
    checkNames(study);
    return study;
  } catch (error) {
    if (error instanceof InputError) throw new InputError(`${path}: ${error.message}`);
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new InputError(`${path}: cannot be read (${fileFaultOf(error)}). Give a sweep file, or "paper".`);
  }
}

async function importStudy(path: string): Promise<Study> {
  const module = (await import(pathToFileURL(resolve(path)).href)) as { name?: string; pipelines?: Pipeline[] };
  if (!Array.isArray(module.pipelines)) throw new InputError('it has no list of pipelines. Export one as `pipelines`.');
  return { name: module.name ?? nameOfFile(path), pipelines: module.pipelines, source: path };
}

function parse(bytes: Uint8Array): unknown {
  let text = '';
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof TypeError) throw new InputError('this is not UTF-8 text. Save it as UTF-8.');
    const cause = messageOf(error)
      .replace(/ at position (\d+).*/, (_, at: string) => ` on line ${text.slice(0, Number(at)).split('\n').length}`)
      .replaceAll(/\s+/g, ' ');
    throw new InputError(`${cause}. A sweep is plain JSON, with double quotes and no comments or trailing commas.`);
  }
}
