import {
  catchError,
  concat,
  defer,
  finalize,
  ignoreElements,
  map,
  merge,
  mergeMap,
  type MonoTypeOperatorFunction,
  type Observable,
  of,
} from 'rxjs';

import { compute, runOn } from '../../engine/context.js';
import { createEngine, type EngineEvent, type EngineOptions } from '../../engine/engine.js';
import { FatalError, messageOf } from '../../engine/failure.js';
import { galleryPage } from '../../report/figures/gallery.js';
import type { Snapshot } from '../../stages/snapshot.js';
import { Artifacts, cacheFolder, type Output } from './artifacts.js';
import { outputsOf } from './outputs.js';
import type { Pipeline, Study } from '../../stages/pipeline.js';

export interface RunOptions extends EngineOptions {
  /** The folder for `tables`, `figures` and, unless `cache` is given, `cache`. */
  readonly artifacts?: string;
}

export type RunEvent =
  | EngineEvent
  | ({ readonly type: 'rows'; readonly pipeline: string } & Snapshot<unknown>)
  | { readonly type: 'output'; readonly path: string; readonly changed: boolean };

/**
 * Runs a study and writes its tables and figures. Whatever fails is a `failed` event and the rest goes on; the stream
 * itself fails only if nothing can, as on a full disk. Unsubscribing stops the work and keeps what has finished.
 */
export function runStudy(study: Study, options: RunOptions = {}): Observable<RunEvent> {
  return defer(() => {
    const artifacts = new Artifacts(study, options.artifacts);
    artifacts.claim();
    const engine = createEngine({ ...options, cache: cacheFolder(options) });
    const svgs = new Map<string, string>();

    const write = (output: Output, partial: boolean): RunEvent => {
      if (output.extension === 'svg' && !partial) svgs.set(output.name, output.content as string);
      return { type: 'output', changed: artifacts.write(output, partial), path: artifacts.pathOf(output, partial) };
    };

    const runPipeline = (pipeline: Pipeline): Observable<RunEvent> =>
      pipeline.rows.pipe(
        mergeMap((snapshot) => {
          const outputs = snapshot.final ? outputsOf(pipeline, snapshot.rows, compute) : [];
          const written = outputs.map((files) =>
            files.pipe(
              map((file) => write(file, snapshot.failed > 0)),
              reportFailure(pipeline),
            ),
          );
          return merge(of<RunEvent>({ type: 'rows', pipeline: pipeline.name, ...snapshot }), ...written);
        }),
        reportFailure(pipeline),
      );

    const work = concat(
      merge(...study.pipelines.map(runPipeline)),
      defer(() => galleryOf(study, svgs).map((page) => write(page, false))),
      defer(() => engine.close()).pipe(ignoreElements()),
    ).pipe(
      finalize(() => void engine.close()),
      runOn(engine),
    );
    return merge(engine.events, work);
  });
}

function reportFailure({ name }: Pipeline): MonoTypeOperatorFunction<RunEvent> {
  return catchError((error: unknown) => {
    if (error instanceof FatalError) throw error;
    return of<RunEvent>({ type: 'failed', stage: 'pipeline', count: 1, message: `${name}: ${messageOf(error)}` });
  });
}

/** No page unless every figure is finished, so that a failure leaves the last whole one in place. */
function galleryOf({ name: title, pipelines }: Study, svgs: ReadonlyMap<string, string>): Output[] {
  const declared = pipelines.flatMap(({ figures = {} }) => Object.entries(figures));
  if (declared.length === 0 || svgs.size < declared.length) return [];
  const figures = declared.map(([name, { caption }]) => ({ name, caption, svg: svgs.get(name)! }));
  return [{ kind: 'figures', name: 'index', extension: 'html', content: galleryPage(figures, `Figures: ${title}`) }];
}
