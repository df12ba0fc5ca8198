// Analysis and result files on disk.
import { readFile } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';

import { analysisIn, analysisText, type StoredFile, withPaths } from '../../analysis/analysis-file.js';
import type { Analysis } from '../../analysis/options.js';
import { resultIn } from '../../analysis/result-file.js';
import type { Evaluation } from '../../inference/evaluation.js';

const stored = (name: string): StoredFile => ({ name, bytes: () => readFile(name) });

/** A saved analysis, with its paths made usable from the current folder. `evaluate` checks its options. */
export async function readAnalysis(file: string): Promise<Analysis> {
  // A file saved on Windows may have backslashes.
  const located = (path: string): string => relative('.', resolve(dirname(file), path.replaceAll('\\', '/')));
  return withPaths(await analysisIn(stored(file)), (path) => (isAbsolute(path) ? path : located(path)));
}

/** The text to save as `file`. Its paths are relative to that file, so that a project folder can move. */
export function analysisJson(analysis: Analysis, file: string): string {
  const fromFile = (path: string): string => relative(dirname(resolve(file)), resolve(path)).replaceAll(sep, '/');
  return analysisText(withPaths(analysis, fromFile));
}

/** A result saved by `evaluate --json` of any release, as today's `Evaluation`. */
export async function readResult(file: string): Promise<Evaluation> {
  return resultIn(stored(file));
}
