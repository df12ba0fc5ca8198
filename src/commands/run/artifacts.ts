import { readFileSync, rmSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

import { replaceOrStop, unlessMissing } from '../../engine/node/files.js';
import { InputError } from '../../model/errors.js';
import { type Exhibit, galleryPage, type TablePreview } from '../../report/gallery.js';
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

const INDEX = { kind: 'figures', name: 'index', extension: 'html' } as const;

export function cacheFolder({ artifacts = DEFAULT_ARTIFACTS, cache }: { artifacts?: string; cache?: string }): string {
  return cache ?? join(artifacts, 'cache');
}

/** Where one study's outputs go. */
export class Artifacts {
  /** What the index shows of each table and figure that has been written, by kind and name. */
  private readonly exhibits = new Map<string, Exhibit>();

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

  private pathOf({ kind, name, extension }: Omit<Output, 'content'>, partial = false): string {
    const own = this.study.name === PAPER ? '' : this.study.name;
    return join(this.folder, kind, own, `${name}${partial ? '.partial' : ''}.${extension}`);
  }

  isCurrent(output: Output, partial = false): boolean {
    return (
      unlessMissing(() => readFileSync(this.pathOf(output, partial)))?.equals(Buffer.from(output.content)) ?? false
    );
  }

  /** A partial output goes beside the finished one, until a finished one replaces both. */
  write(output: Output, partial = false): { path: string; changed: boolean } {
    const path = this.pathOf(output, partial);
    const { source } = this.study;
    if (source !== undefined && isSameFile(path, source))
      throw new InputError(`${path} would overwrite ${source}. Choose another --artifacts folder.`);
    const changed = !this.isCurrent(output, partial);
    if (changed) replaceOrStop(path, output.content);
    // If this run is cut short, the earlier index must not be left to show what has been replaced.
    if (changed && path !== this.pathOf(INDEX)) rmSync(this.pathOf(INDEX), { force: true });
    if (!partial) rmSync(this.pathOf(output, true), { force: true });
    this.exhibit(output, path, partial);
    return { path, changed };
  }

  /** The page of the outputs written so far, whether or not they are all that the study declares. */
  index(failures: readonly string[]): Output {
    const { name: study, pipelines } = this.study;
    const figures = pipelines
      .flatMap((pipeline) => Object.entries(pipeline.figures ?? {}))
      .map(([name, { caption }]) => ({ ...this.exhibitOf('figures', name), caption }));
    const tables = pipelines.flatMap(({ tables: own = {}, captions }) =>
      Object.keys(own).map((name) => ({ ...this.exhibitOf('tables', name), caption: captions?.[name] })),
    );
    return { ...INDEX, content: galleryPage({ title: `Results: ${study}`, figures, tables, failures }) };
  }

  private exhibit({ kind, name, extension, content, table }: Output, path: string, isPartial: boolean): void {
    const earlier = this.exhibitOf(kind, name);
    const label = extension === 'vl.json' ? 'Vega-Lite spec' : extension.toUpperCase();
    const files = [...earlier.files, [label, relative(dirname(this.pathOf(INDEX)), path).split(sep)] as const];
    const svg = extension === 'svg' ? (content as string) : earlier.svg;
    this.exhibits.set(`${kind}/${name}`, { name, files, isPartial, table, svg });
  }

  private exhibitOf(kind: Output['kind'], name: string): Exhibit {
    return this.exhibits.get(`${kind}/${name}`) ?? { name, files: [] };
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
