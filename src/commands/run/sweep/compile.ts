import { basename, dirname, extname } from 'node:path';
import { from } from 'rxjs';

import {
  bootstrap,
  buildEnvironment,
  type Cell,
  confound,
  datasetRows,
  estimate,
  factRows,
  mapRows,
  replicateRows,
  type Row,
  simulate,
  type SimulatedSample,
} from '../../../stages/index.js';
import { overDatasets } from '../../../stages/over-datasets.js';
import { type Figure, type Pipeline, pipeline, type Study } from '../../../stages/pipeline.js';
import { cellsOf, listOf } from './cells.js';
import { withCoverage } from './coverage.js';
import { explain } from '../../../stages/faults.js';
import { figuresOf } from './figures.js';
import { planSweep, specsOf } from './plan.js';
import { type Sweep, sweepSchema } from './schema.js';

interface Tables {
  readonly datasets: readonly Row[];
  readonly summary: Row[];
}

/** Validates a sweep and makes it a study. Its file, if it has one, gives its default name and locates its modules. */
export async function compileSweep(input: unknown, source?: string): Promise<Study> {
  const parsed = sweepSchema.safeParse(input);
  if (!parsed.success) throw explain(parsed.error.issues, input);
  const sweep = parsed.data;
  const folder = dirname(source ?? '.');
  const blocks = await planSweep(sweep, folder);
  const columns = [...new Set(blocks.flatMap((block) => Object.keys(block)))];
  const figures = Object.entries(figuresOf(sweep, blocks, columns)).map(
    ([name, { caption, spec }]): [string, Figure<Tables>] => [name, { caption, spec: ({ summary }) => spec(summary) }],
  );

  const { episodes, steps, datasets, persistent, seed, replicates = 0, level } = sweep;
  const size = steps === undefined ? { episodes: listOf(episodes!) } : { steps: listOf(steps) };
  const environments = from(specsOf(sweep)).pipe(buildEnvironment(), confound());
  const estimations = environments.pipe(
    simulate({
      ...size,
      datasets,
      persistent: persistent === undefined ? undefined : [...new Set([persistent].flat())],
      seed,
    }),
    bootstrap({ replicates }),
    estimate(cellsFor(sweep, folder)),
  );
  const tables = mapRows((rows: Row[]): Tables => {
    const covered = withCoverage(rows, columns);
    return { datasets: covered, summary: overDatasets(covered, [...columns, 'dataset']) };
  });

  const pipelines: Pipeline[] = [
    pipeline({ name: 'environments', rows: environments.pipe(factRows()), tables: { environments: (rows) => rows } }),
    pipeline({
      name: 'estimates',
      rows: estimations.pipe(datasetRows({ level }), tables),
      tables: { summary: (rows) => rows.summary, datasets: (rows) => rows.datasets },
      figures: Object.fromEntries(figures),
    }),
  ];
  if (sweep.writeReplicates) {
    const rows = estimations.pipe(replicateRows());
    pipelines.push(pipeline({ name: 'replicates', rows, tables: { replicates: (all) => all } }));
  }
  return { name: sweep.name ?? (source ? nameOfFile(source) : 'sweep'), pipelines, source };
}

export function nameOfFile(path: string): string {
  return basename(path, extname(path))
    .replaceAll(/[^\p{L}\p{M}\p{N}_]+/gu, '-')
    .replaceAll(/^[-_]+|-$/g, '');
}

/** An environment's data sets all get the same list, so that `estimate` lays it out once. */
function cellsFor({ estimators }: Sweep, folder: string): (sample: SimulatedSample) => Cell[] {
  const lists = new Map<string, Cell[]>();
  return ({ facts, units }) => {
    const hasEpisodes = units < Infinity;
    const key = `${hasEpisodes} ${facts.env}`;
    if (!lists.has(key))
      lists.set(
        key,
        estimators.flatMap((entry) => cellsOf(entry, folder, facts, hasEpisodes)),
      );
    return lists.get(key)!;
  };
}
