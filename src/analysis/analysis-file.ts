import { messageOf } from '../engine/failure.js';
import { isPolicyRule } from '../input/policies/source.js';
import { InputError } from '../model/errors.js';
import type { Analysis } from './options.js';
import { toJson } from '../report/export.js';

export const ANALYSIS_VERSION = 1;

/** A JSON file, which is read whole. */
export interface StoredFile {
  readonly name: string;
  bytes(): Uint8Array | Promise<Uint8Array>;
}

/** A saved analysis, with its files named as they were saved. `evaluate` checks its options. */
export async function analysisIn(file: StoredFile): Promise<Analysis> {
  const stored = await jsonIn(file, 'An analysis file comes from evaluate --save.');
  const { version, $schema: _, ...analysis } = Object(stored) as Analysis & { version?: unknown; $schema?: unknown };
  if (version !== ANALYSIS_VERSION) {
    const remedy =
      typeof version === 'number' && version > ANALYSIS_VERSION
        ? 'Upgrade policy-bounds to open it'
        : `It needs "version": ${ANALYSIS_VERSION}, as a number`;
    throw new InputError(`${file.name}: this is not a version ${ANALYSIS_VERSION} analysis. ${remedy}.`);
  }
  return analysis;
}

/** The text of an analysis file. */
export function analysisText(analysis: Analysis): string {
  return toJson({ version: ANALYSIS_VERSION, ...analysis });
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

export async function jsonIn(file: StoredFile, origin: string): Promise<unknown> {
  try {
    return JSON.parse(new TextDecoder().decode(await file.bytes()));
  } catch (error) {
    throw new InputError(`${file.name}: cannot be read as JSON (${messageOf(error)}). ${origin}`);
  }
}
