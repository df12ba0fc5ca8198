import type { Observable } from 'rxjs';
import * as rx from 'rxjs';

import { exported } from '../../engine/modules.js';
import { type Call, task } from '../../engine/task.js';
import { ROWS_SHOWN } from '../../report/gallery.js';
import type { RenderedFigure } from '../../report/figures/render.js';
import { toCsv } from '../../report/csv.js';
import { columnsOf, type Row } from '../../stages/row.js';
import type { Output } from './artifacts.js';
import type { Pipeline } from '../../stages/pipeline.js';

const FORMATS = ['svg', 'png', 'pdf'] as const;
const DRAW = exported(new URL('../../report/figures/render.js', import.meta.url));

/** The files of each table and figure. Drawing is a task, so that an unchanged figure is not drawn again. */
export function outputsOf(
  { tables = {}, figures = {} }: Pipeline,
  rows: unknown,
  obtain: (drawing: Call<RenderedFigure>) => Observable<RenderedFigure>,
): Observable<Output>[] {
  const tableFiles = Object.entries(tables).map(([name, table]) =>
    rx.defer(async (): Promise<Output> => {
      const own = (await table(rows)) as readonly Row[];
      const columns = columnsOf(own);
      const preview = { columns, rows: own.slice(0, ROWS_SHOWN), rowCount: own.length };
      return { kind: 'tables', name, extension: 'csv', content: toCsv(columns, own), table: preview };
    }),
  );
  const figureFiles = Object.entries(figures).map(([name, { spec }]) =>
    rx
      .defer(async () => `${JSON.stringify(await spec(rows), null, 1)}\n`)
      .pipe(
        rx.mergeMap((text) =>
          obtain(task({ stage: 'draw', fn: DRAW, params: text })).pipe(
            rx.mergeMap((drawn): Output[] => [
              { kind: 'figures', name, extension: 'vl.json', content: text },
              ...FORMATS.map((extension) => ({ kind: 'figures' as const, name, extension, content: drawn[extension] })),
            ]),
          ),
        ),
      ),
  );
  return [...tableFiles, ...figureFiles];
}
