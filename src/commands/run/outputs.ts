import { dirname, relative, sep } from 'node:path';
import type { Observable } from 'rxjs';

import { exported } from '../../engine/modules.js';
import { rx } from '../../engine/rxjs.js';
import { type Call, task } from '../../engine/task.js';
import { type Exhibit, galleryPage, ROWS_SHOWN } from '../../report/gallery.js';
import type { RenderedFigure } from '../../report/figures/render.js';
import { toCsv } from '../../report/csv.js';
import { columnsOf, type Row } from '../../stages/row.js';
import type { Artifacts, Output } from './artifacts.js';
import type { Pipeline, Study } from '../../stages/pipeline.js';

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

/** What the index needs of a file that this run wrote. */
export type Written = Omit<Output, 'content'> & { readonly isPartial: boolean; readonly svg?: string };

/** The page of the outputs that this run made, whether or not they are all that the study declares. */
export function indexOf(
  study: Study,
  artifacts: Artifacts,
  written: readonly Written[],
  failures: readonly string[],
): Output {
  const index = { kind: 'figures', name: 'index', extension: 'html' } as const;
  const folder = dirname(artifacts.pathOf(index));
  const exhibit = (kind: Output['kind'], name: string): Exhibit => {
    const own = written.filter((file) => file.kind === kind && file.name === name);
    const files = own.map(
      (file) =>
        [
          file.extension === 'vl.json' ? 'Vega-Lite spec' : file.extension.toUpperCase(),
          relative(folder, artifacts.pathOf(file, file.isPartial)).split(sep),
        ] as const,
    );
    return { name, files, isPartial: own[0]?.isPartial, table: own[0]?.table, svg: own.find(({ svg }) => svg)?.svg };
  };
  const figures = study.pipelines
    .flatMap((pipeline) => Object.entries(pipeline.figures ?? {}))
    .map(([name, { caption }]) => ({ ...exhibit('figures', name), caption }));
  const tables = study.pipelines
    .flatMap((pipeline) => Object.keys(pipeline.tables ?? {}))
    .map((name) => exhibit('tables', name));
  return { ...index, content: galleryPage({ title: `Results: ${study.name}`, figures, tables, failures }) };
}
