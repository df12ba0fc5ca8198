import type { MonoTypeOperatorFunction, Observable } from 'rxjs';
import * as rx from 'rxjs';

import { compute, runOn } from '../../engine/engine.js';
import { createEngine, type EngineOptions } from '../../engine/node/engine.js';
import { FatalError, messageOf } from '../../engine/failure.js';
import type { Pipeline, Study } from '../../stages/pipeline.js';
import { Artifacts, cacheFolder, type Output } from './artifacts.js';
import { EventTally, type RunEvent } from './events.js';
import { outputsOf } from './outputs.js';

export interface RunOptions extends EngineOptions {
  /** The folder for `tables`, `figures` and, unless `cache` is given, `cache`. */
  readonly artifacts?: string;
}

/**
 * Runs a study and writes its tables and figures. Whatever fails is a `failed` event and the rest goes on; the stream
 * itself fails only if nothing can, as on a full disk. Unsubscribing stops the work and keeps what has finished.
 */
export function runStudy(study: Study, options: RunOptions = {}): Observable<RunEvent> {
  return rx.defer(() => {
    const artifacts = new Artifacts(study, options.artifacts);
    artifacts.claim();
    const engine = createEngine({ ...options, cache: cacheFolder(options) });
    const tally = new EventTally();
    const write = (output: Output, partial?: boolean): RunEvent => ({
      type: 'output',
      ...artifacts.write(output, partial),
    });

    const eventsOf = (pipeline: Pipeline): Observable<RunEvent> =>
      pipeline.rows.pipe(
        rx.mergeMap((snapshot) => {
          const outputs = snapshot.final ? outputsOf(pipeline, snapshot.rows, compute) : [];
          const writes = outputs.map((files) =>
            files.pipe(
              rx.map((file) => write(file, snapshot.failed > 0)),
              reportFailure(pipeline),
            ),
          );
          return rx.merge(rx.of<RunEvent>({ type: 'rows', pipeline: pipeline.name, ...snapshot }), ...writes);
        }),
        reportFailure(pipeline),
      );

    const work = rx
      .concat(
        rx.merge(...study.pipelines.map(eventsOf)),
        rx.defer(() => rx.of(write(artifacts.index(tally.failures)))),
        rx.defer(() => engine.close()).pipe(rx.ignoreElements()),
      )
      .pipe(
        rx.finalize(() => void engine.close()),
        runOn(engine),
      );
    return rx.merge(engine.events, work).pipe(rx.tap((event) => tally.add(event)));
  });
}

function reportFailure({ name }: Pipeline): MonoTypeOperatorFunction<RunEvent> {
  return rx.catchError((error: unknown) => {
    if (error instanceof FatalError) throw error;
    return rx.of<RunEvent>({ type: 'failed', stage: 'pipeline', count: 1, message: `${name}: ${messageOf(error)}` });
  });
}
