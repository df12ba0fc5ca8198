import { readFile } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';

import { messageOf } from '../engine/failure.js';
import { isPolicyRule } from '../input/policy.js';
import { InputError } from '../model/errors.js';
import type { Analysis } from './options.js';
import { toJson } from '../report/export.js';

export const ANALYSIS_VERSION = 1;

/** A saved analysis, with its paths made usable from the current folder. `evaluate` checks its options. */
export async function readAnalysis(file: string): Promise<Analysis> {
  const stored = await readJson(file, 'An analysis file comes from evaluate --save.');
  const { version, $schema: _, ...analysis } = Object(stored) as Analysis & { version?: unknown; $schema?: unknown };
  if (version !== ANALYSIS_VERSION) {
    const remedy =
      typeof version === 'number' && version > ANALYSIS_VERSION
        ? 'Upgrade policy-bounds to open it'
        : `It needs "version": ${ANALYSIS_VERSION}, as a number`;
    throw new InputError(`${file}: this is not a version ${ANALYSIS_VERSION} analysis. ${remedy}.`);
  }
  // A file saved on Windows may have backslashes.
  const located = (path: string): string => relative('.', resolve(dirname(file), path.replaceAll('\\', '/')));
  return withPaths(analysis, (path) => (isAbsolute(path) ? path : located(path)));
}

/** The text to save as `file`. Its paths are relative to that file, so that a project folder can move. */
export function analysisJson(analysis: Analysis, file: string): string {
  return toJson({
    version: ANALYSIS_VERSION,
    ...withPaths(analysis, (path) => relative(dirname(resolve(file)), resolve(path)).replaceAll(sep, '/')),
  });
}

/** The analysis with the path of each of its files changed. */
export function withPaths<T extends Pick<Analysis, 'log' | 'table' | 'initial' | 'policy' | 'baseline'>>(
  analysis: T,
  moved: (path: string) => string,
): T {
  const move = <Value>(value: Value): Value | string =>
    typeof value === 'string' && value !== '-' ? moved(value) : value;
  const movePolicy = <Value>(source: Value): Value | string =>
    typeof source === 'string' && isPolicyRule(source) ? source : move(source);
  const { log, table, initial, policy, baseline } = analysis;
  const files = { log: move(log), table: move(table), initial: move(initial) };
  return { ...analysis, ...files, policy: [policy].flat().map(movePolicy), baseline: movePolicy(baseline) };
}

export async function readJson(file: string, origin: string): Promise<unknown> {
  try {
    return JSON.parse(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    throw new InputError(`${file}: cannot be read as JSON (${messageOf(error)}). ${origin}`);
  }
}
