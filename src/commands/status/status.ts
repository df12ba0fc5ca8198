import { join } from 'node:path';
import * as rx from 'rxjs';

import { Cache } from '../../engine/node/cache/cache.js';
import { type Pruned, pruneOutputs, pruneStore } from '../../engine/node/cache/prune.js';
import { runOn } from '../../engine/engine.js';
import { DryEngine, type Stale } from '../../engine/node/dry-engine.js';
import type { RenderedFigure } from '../../report/figures/render.js';
import { Artifacts, cacheFolder, DEFAULT_ARTIFACTS } from '../run/artifacts.js';
import { outputsOf } from '../run/outputs.js';
import type { Pipeline, Study } from '../../stages/pipeline.js';
import type { RunOptions } from '../run/run.js';

type Folders = Pick<RunOptions, 'artifacts' | 'cache'>;

export interface PipelineStatus {
  readonly pipeline: string;
  /** True if a run would compute and write nothing. */
  readonly fresh: boolean;
  readonly cached: number;
  readonly expected: number;
  /** What a run would do, and why. */
  readonly stale: readonly Readonly<Stale>[];
}

/** What a run of the study would find fresh and what it would redo. Nothing is simulated, estimated or written. */
export async function studyStatus(study: Study, folders: Folders = {}): Promise<PipelineStatus[]> {
  return (await survey(study, folders)).map(({ status }) => status);
}

export interface PruneOptions extends Folders {
  readonly dryRun?: boolean;
  /** If given, whatever none of these studies uses is removed too. */
  readonly keepOnly?: readonly Study[];
}

/** Removes damaged entries, those made by code that has since changed, and files left by interrupted writes. */
export async function prune({ dryRun, keepOnly, ...folders }: PruneOptions = {}): Promise<Pruned[]> {
  const surveys = keepOnly && (await Promise.all(keepOnly.map((study) => survey(study, folders))));
  const used = surveys && new Set(surveys.flat().flatMap((pipeline) => [...pipeline.used]));
  const outputs = ['tables', 'figures'].map((kind) => join(folders.artifacts ?? DEFAULT_ARTIFACTS, kind));
  return [
    ...pruneStore(cacheFolder(folders), { dryRun, keepOnly: used }),
    ...outputs.flatMap((folder) => pruneOutputs(folder, { dryRun })),
  ];
}

interface Survey {
  readonly status: PipelineStatus;
  readonly used: ReadonlySet<string>;
}

function survey(study: Study, folders: Folders): Promise<Survey[]> {
  const artifacts = new Artifacts(study, folders.artifacts);
  const cache = new Cache(cacheFolder(folders));
  return Promise.all(study.pipelines.map((pipeline) => surveyPipeline(pipeline, artifacts, new DryEngine(cache))));
}

async function surveyPipeline(pipeline: Pipeline, artifacts: Artifacts, engine: DryEngine): Promise<Survey> {
  const { rows, done, expected } = await rx.lastValueFrom(pipeline.rows.pipe(runOn(engine)));
  if (done === expected) {
    const outputs = outputsOf(pipeline, rows, (drawing) => {
      const entry = engine.load(drawing);
      return entry ? rx.of(entry.value as RenderedFigure) : rx.EMPTY;
    });
    const outdated = (await rx.lastValueFrom(rx.merge(...outputs).pipe(rx.toArray()))).filter(
      (output) => !artifacts.isCurrent(output),
    );
    engine.note('write', outdated.length, 'the file is missing or out of date');
  }
  const { stale, used } = engine;
  const status = { pipeline: pipeline.name, fresh: stale.length === 0, cached: done, expected, stale };
  return { status, used };
}
