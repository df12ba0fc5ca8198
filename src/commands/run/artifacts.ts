import { readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';

import { replaceOrStop, unlessMissing } from '../../engine/files.js';
import { InputError } from '../../model/errors.js';
import type { TablePreview } from '../../report/gallery.js';
import { PAPER, type Study } from '../../stages/pipeline.js';
import { isSameFile } from '../output-files.js';

export const DEFAULT_ARTIFACTS = 'artifacts';
/** Safe in a path on any system. A study's name has no dot, so its folders cannot clash with the paper's files. */
const STUDY_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} _-]{0,59}$/u;
const OUTPUT_NAME = /^(?!.*\.partial$)[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]{0,59}$/u;

export interface Output {
  readonly kind: 'tables' | 'figures';
  readonly name: string;
  readonly extension: string;
  readonly content: string | Uint8Array;
  readonly table?: TablePreview;
}

export function cacheFolder({ artifacts = DEFAULT_ARTIFACTS, cache }: { artifacts?: string; cache?: string }): string {
  return cache ?? join(artifacts, 'cache');
}

/** Where one study's outputs go. */
export class Artifacts {
  constructor(
    private readonly study: Study,
    private readonly folder = DEFAULT_ARTIFACTS,
  ) {
    checkNames(study);
  }

  /** Records which file writes under the study's name, and refuses if another does. */
  claim(): void {
    const { name, source } = this.study;
    if (name === PAPER && source === undefined) return;
    const label = source ?? `The study "${name}"`;
    if (name === PAPER) throw new InputError(`${label}: the name "${PAPER}" is taken. Give it another "name".`);
    const record = join(this.folder, '.owners', name.toLowerCase());
    const claimant = source === undefined ? 'a library call' : relative(this.folder, source);
    const owner = unlessMissing(() => readFileSync(record, 'utf8'));
    if (owner === undefined) replaceOrStop(record, claimant);
    else if (owner !== claimant) {
      throw new InputError(
        `${label}: the outputs named "${name}" in ${this.folder} were written by ${owner}. ` +
          `Choose another "name" or --artifacts folder, or delete ${record} to overwrite them.`,
      );
    }
  }

  pathOf({ kind, name, extension }: Omit<Output, 'content'>, partial = false): string {
    const own = this.study.name === PAPER ? '' : this.study.name;
    return join(this.folder, kind, own, `${name}${partial ? '.partial' : ''}.${extension}`);
  }

  isCurrent(output: Output, partial = false): boolean {
    return (
      unlessMissing(() => readFileSync(this.pathOf(output, partial)))?.equals(Buffer.from(output.content)) ?? false
    );
  }

  /** A partial output goes beside the finished one, until a finished one replaces both. Tells if the file changed. */
  write(output: Output, partial: boolean): boolean {
    const path = this.pathOf(output, partial);
    const { source } = this.study;
    if (source !== undefined && isSameFile(path, source))
      throw new InputError(`${path} would overwrite ${source}. Choose another --artifacts folder.`);
    const changed = !this.isCurrent(output, partial);
    if (changed) replaceOrStop(path, output.content);
    if (!partial) rmSync(this.pathOf(output, true), { force: true });
    return changed;
  }
}

/** Names become paths, so none may leave its folder or stand for two things. */
export function checkNames({ name, pipelines }: Study): void {
  const twice = pipelines.find((pipeline, at) => pipelines.findIndex((other) => other.name === pipeline.name) < at);
  if (twice) throw new InputError(`Two pipelines are named "${twice.name}". Rename one.`);
  if (!STUDY_NAME.test(name)) {
    throw new InputError(`"${name}" cannot name a folder. Use up to 60 letters, digits, spaces, "_" and "-".`);
  }
  for (const kind of ['tables', 'figures'] as const) {
    const seen = new Set<string>();
    for (const output of pipelines.flatMap((pipeline) => Object.keys(pipeline[kind] ?? {}))) {
      if (!OUTPUT_NAME.test(output)) {
        throw new InputError(`"${output}" cannot name a file. Use up to 60 letters, digits, spaces, ".", "_" and "-".`);
      }
      if (seen.has(output.toLowerCase())) throw new InputError(`Two ${kind} are named "${output}". Rename one.`);
      seen.add(output.toLowerCase());
    }
  }
}
