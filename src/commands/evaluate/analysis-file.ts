import { readFile } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve } from 'node:path';

import { messageOf } from '../../engine/failure.js';
import { isPolicyRule } from '../../input/policy.js';
import { InputError } from '../../model/errors.js';
import type { Analysis } from './analysis.js';
import { toJson } from '../../report/export.js';

const VERSION = 1;

/** A saved analysis, with its paths made usable from the current folder. `evaluate` checks its options. */
export async function readAnalysis(file: string): Promise<Analysis> {
  let stored: unknown;
  try {
    stored = JSON.parse(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    throw new InputError(
      `${file}: cannot be read as JSON (${messageOf(error)}). An analysis file comes from evaluate --save.`,
    );
  }
  const { version, ...analysis } = Object(stored) as Analysis & { version?: unknown };
  if (version !== VERSION) {
    const remedy =
      typeof version === 'number' && version > VERSION
        ? 'Upgrade policy-bounds to open it'
        : `It needs "version": ${VERSION}, as a number`;
    throw new InputError(`${file}: this is not a version ${VERSION} analysis. ${remedy}.`);
  }
  return withPaths(analysis, (path) => (isAbsolute(path) ? path : relative('.', resolve(dirname(file), path))));
}

/** The text to save as `file`. Its paths are relative to that file, so that a project folder can move. */
export function analysisJson(analysis: Analysis, file: string): string {
  return toJson({
    version: VERSION,
    ...withPaths(analysis, (path) => relative(dirname(resolve(file)), resolve(path))),
  });
}

function withPaths(analysis: Analysis, moved: (path: string) => string): Analysis {
  const move = <T>(value: T): T | string => (typeof value === 'string' && value !== '-' ? moved(value) : value);
  const { log, table, initial } = analysis;
  const policy = [analysis.policy]
    .flat()
    .map((source) => (typeof source === 'string' && isPolicyRule(source) ? source : move(source)));
  return { ...analysis, log: move(log), table: move(table), initial: move(initial), policy };
}
