import { defer, mergeMap, type Observable } from 'rxjs';

import { exported } from '../../engine/modules.js';
import { type Call, task } from '../../engine/task.js';
import { FORMATS, type RenderedFigure } from '../../report/figures/render.js';
import { toCsv } from '../../report/csv.js';
import { columnsOf, type Row } from '../../stages/row.js';
import type { Output } from './artifacts.js';
import type { Pipeline } from '../../stages/pipeline.js';

const DRAW = exported(new URL('../../report/figures/render.js', import.meta.url));

/** The files of each table and figure. Drawing is a task, so that an unchanged figure is not drawn again. */
export function outputsOf(
  { tables = {}, figures = {} }: Pipeline,
  rows: unknown,
  obtain: (drawing: Call<RenderedFigure>) => Observable<RenderedFigure>,
): Observable<Output>[] {
  const tableFiles = Object.entries(tables).map(([name, table]) =>
    defer(async (): Promise<Output> => {
      const own = (await table(rows)) as readonly Row[];
      return { kind: 'tables', name, extension: 'csv', content: toCsv(columnsOf(own), own) };
    }),
  );
  const figureFiles = Object.entries(figures).map(([name, { spec }]) =>
    defer(async () => `${JSON.stringify(await spec(rows), null, 1)}\n`).pipe(
      mergeMap((text) =>
        obtain(task({ stage: 'draw', fn: DRAW, params: text })).pipe(
          mergeMap((drawn): Output[] => [
            { kind: 'figures', name, extension: 'vl.json', content: text },
            ...FORMATS.map((extension) => ({ kind: 'figures' as const, name, extension, content: drawn[extension] })),
          ]),
        ),
      ),
    ),
  );
  return [...tableFiles, ...figureFiles];
}
