import { basename, dirname, extname } from 'node:path';
import type { Observable } from 'rxjs';
import * as rx from 'rxjs';

import { checked } from '../../../model/faults.js';
import { perObject } from '../../../model/memo.js';
import {
  aggregate,
  bootstrap,
  type Estimation,
  buildEnvironment,
  type Cell,
  confound,
  estimate,
  factRows,
  type Facts,
  replicateRows,
  type Row,
  simulate,
  type SimulatedDataset,
} from '../../../stages/index.js';
import { type Figure, type Pipeline, pipeline, type Study } from '../../../stages/pipeline.js';
import { cellsOf, listOf } from './cells.js';
import { figuresOf } from './figures.js';
import { planSweep, specsOf } from './plan.js';
import { type Sweep, sweepSchema } from './schema.js';

interface Tables {
  readonly datasets: readonly Row[];
  readonly summary: Row[];
}

const CAPTIONS = {
  environments: 'Each environment’s size, true values and true Γ and Δ.',
  summary: 'A row for each setting, with each number’s mean over the data sets.',
  datasets: 'A row for each data set and setting.',
  replicates: 'A row for each data set, setting and resample. Replicate 0 is the data.',
};

/** Validates a sweep and makes it a study. Its file, if it has one, gives its default name and locates its modules. */
export async function compileSweep(input: unknown, source?: string): Promise<Study> {
  const sweep = checked(sweepSchema, input);
  const folder = dirname(source ?? '.');
  const { blocks, columns, fillDefaults } = await planSweep(sweep, folder);
  const figures = Object.entries(figuresOf(sweep, blocks, columns)).map(
    ([name, { caption, spec }]): [string, Figure<Tables>] => [name, { caption, spec: ({ summary }) => spec(summary) }],
  );

  const { episodes, steps, datasets, persistent, seed, replicates = 0, level } = sweep;
  const size = steps === undefined ? { episodes: listOf(episodes!) } : { steps: listOf(steps) };
  const environments = rx.from(specsOf(sweep)).pipe(buildEnvironment(), confound());
  const logs = environments.pipe(
    simulate({
      ...size,
      datasets,
      persistent: persistent === undefined ? undefined : [...new Set([persistent].flat())],
      seed,
    }),
  );
  const estimations = (onlyIfNeeded: boolean): Observable<Estimation> =>
    logs.pipe(bootstrap({ replicates, onlyIfNeeded }), estimate(cellsFor(sweep, folder)));

  const pipelines: Pipeline[] = [
    pipeline({
      name: 'environments',
      rows: environments.pipe(factRows()),
      tables: { environments: (rows) => rows },
      captions: CAPTIONS,
    }),
    pipeline({
      name: 'estimates',
      rows: estimations(true).pipe(
        aggregate({ level }),
        rx.map(({ rows: summary, datasets, ...counts }) => ({
          ...counts,
          rows: { summary: fillDefaults(summary), datasets },
        })),
      ),
      tables: { summary: (rows) => rows.summary, datasets: (rows) => fillDefaults(rows.datasets) },
      captions: CAPTIONS,
      figures: Object.fromEntries(figures),
    }),
  ];
  if (sweep.writeReplicates) {
    const rows = estimations(false).pipe(replicateRows());
    pipelines.push(pipeline({ name: 'replicates', rows, tables: { replicates: fillDefaults }, captions: CAPTIONS }));
  }
  return { name: sweep.name ?? (source ? nameOfFile(source) : 'sweep'), pipelines, source };
}

export function nameOfFile(path: string): string {
  return basename(path, extname(path))
    .replaceAll(/[^\p{L}\p{M}\p{N}_]+/gu, '-')
    .replaceAll(/^[-_]+|-$/g, '');
}

/** An environment's finite data sets all get the same list, so that `estimate` lays it out once. */
function cellsFor({ estimators }: Sweep, folder: string): (dataset: SimulatedDataset) => Cell[] {
  const listFor = (facts: Facts, hasEpisodes: boolean): Cell[] =>
    estimators.flatMap((entry) => cellsOf(entry, folder, facts, hasEpisodes));
  const finite = perObject((facts: Facts) => listFor(facts, true));
  return ({ facts, units }) => (units < Infinity ? finite(facts) : listFor(facts, false));
}
