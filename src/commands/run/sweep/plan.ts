import { existsSync } from 'node:fs';
import { sum } from 'd3-array';

import { loadFailure } from '../../../engine/node/threads.js';
import { type EnvironmentSpec, makeEnvironment } from '../../../environments/spec.js';
import { LIMITS } from '../../../model/limits.js';
import { BUILT_IN } from '../../../stages/cell.js';
import { RESULTS_PER_DATASET_LIMIT } from '../../../stages/estimate.js';
import { GRID_LIMIT } from '../../../stages/grid.js';
import type { Row, Tag, Tags } from '../../../stages/row.js';
import { episodesIn } from '../../../stages/simulate.js';
import { axesOf, estimatorOf, listOf } from './cells.js';
import { defaultsOf, inSameOrder, rowWithDefaults } from './defaults.js';
import { faultAt, type Path } from '../../../model/faults.js';
import { type EstimatorEntry, STANDARD_AXES, type Sweep } from './schema.js';

const SWEEP_LIMITS = { datasets: 200_000, tableRows: 1_000_000 } as const;

const RESULT_COLUMNS =
  'env persistent episodes dataset datasets estimator replicate error coverage lower upper ciLower ciUpper'.split(' ');
/** Names that a row already uses, or that a sweep gives a meaning and a range of their own. */
const TAKEN = new Set([...RESULT_COLUMNS, ...Object.keys(STANDARD_AXES)]);

/** A block of the summary table: every combination of these columns' values. */
export type Block = Readonly<Record<string, readonly Tag[]>>;

export function specsOf({ environments }: Sweep): EnvironmentSpec[] {
  return environments.map((entry) => (typeof entry === 'string' ? ({ name: entry } as EnvironmentSpec) : entry));
}

export function sizeOf(block: Block): number {
  return Object.values(block).reduce((product, values) => product * values.length, 1);
}

interface SweepPlan {
  /** The shape of the summary table. */
  readonly blocks: Block[];
  /** The settings that tell its rows apart. */
  readonly columns: string[];
  readonly fillDefaults: (rows: readonly Row[]) => Row[];
}

/** Checks all that the schema cannot, without expanding a grid. */
export async function planSweep(sweep: Sweep, folder: string): Promise<SweepPlan> {
  const samples = planSamples(sweep);
  const entries = sweep.estimators.map((entry) => ({ estimator: [entry.name], ...axesOf(entry) }));
  checkSize(sweep, samples, entries);
  for (const [at, entry] of sweep.estimators.entries()) {
    checkParameters(entry, ['estimators', at], samples);
    await checkOwnEstimator(entry, ['estimators', at], sweep.estimators, folder);
  }
  const columns = [...new Set([samples[0].block, ...entries].flatMap((block) => Object.keys(block)))];
  const defaults = new Map<Tag, Map<Tag, Tags>>(
    samples.map((sample) => [
      sample.block.env[0],
      new Map(sweep.estimators.map(({ name }) => [name, defaultsOf(name, sample)])),
    ]),
  );
  const filled = (row: Row): Row => rowWithDefaults(row, columns, defaults.get(row.env)!.get(row.estimator)!);
  const blocks = samples.flatMap(({ block }) =>
    entries.map((entry) => {
      const unnamed = Object.entries(filled({ env: String(block.env[0]), estimator: entry.estimator[0] }));
      return { ...block, ...Object.fromEntries(unnamed.map(([name, value]) => [name, [value]])), ...entry };
    }),
  );
  return { blocks, columns, fillDefaults: (rows) => inSameOrder(rows, columns, filled) };
}

interface Samples {
  readonly block: Block;
  readonly horizon: number;
  readonly discount: number;
}

function planSamples(sweep: Sweep): Samples[] {
  const { episodes, steps, persistent } = sweep;
  if ((episodes === undefined) === (steps === undefined)) throw faultAt([], 'Give either "episodes" or "steps"');
  const names = new Set<string>();
  return specsOf(sweep).map((spec, at) => {
    const { name, horizon, discount } = makeEnvironment(spec);
    if (names.has(name))
      throw faultAt(['environments', at], `another is also called "${name}". Give this one a "label"`);
    names.add(name);
    const sizes = listOf(listOf(episodes ?? steps!).map((size) => (steps ? episodesIn(size, horizon) : size)));
    if (sizes.some((size) => size < Infinity && size * horizon > LIMITS.simulatedRows)) {
      const limit = `the limit of ${LIMITS.simulatedRows} rows in a data set`;
      throw faultAt([steps ? 'steps' : 'episodes'], `in ${name} this passes ${limit}. Use fewer, or "inf"`);
    }
    return {
      block: { env: [name], episodes: sizes, ...(persistent !== undefined && { persistent: listOf(persistent) }) },
      horizon,
      discount,
    };
  });
}

function checkSize(sweep: Sweep, samples: readonly Samples[], entries: readonly Block[]): void {
  const { datasets: each = 1, replicates = 0, writeReplicates } = sweep;
  const cells = sum(entries, sizeOf);
  const datasets = sum(samples, ({ block }) => {
    const sets = sum(block.episodes, (size) => (size === Infinity ? 1 : each));
    return sets * (block.persistent?.length ?? 1);
  });
  const limits = [
    ['estimators', cells, GRID_LIMIT, 'combinations of parameters'],
    ['datasets', datasets, SWEEP_LIMITS.datasets, 'data sets'],
    ['replicates', cells * (replicates + 1), RESULTS_PER_DATASET_LIMIT, 'results for one data set'],
    ['datasets', datasets * cells, SWEEP_LIMITS.tableRows, 'rows in datasets.csv'],
    ['writeReplicates', writeReplicates ? datasets * cells * (replicates + 1) : 0, SWEEP_LIMITS.tableRows, 'rows'],
  ] as const;
  for (const [key, size, limit, what] of limits) {
    if (size > limit) throw faultAt([key], `${size} ${what} pass the limit of ${limit}. Use fewer, or split the sweep`);
  }
}

function checkParameters(entry: EstimatorEntry, path: Path, samples: readonly Samples[]): void {
  const { horizon = [], discount = samples.map((sample) => sample.discount) } = axesOf(entry);
  if (horizon.includes(Infinity) && discount.includes(1)) {
    throw faultAt([...path, 'horizon'], '"inf" needs a discount below 1. Give a "discount"');
  }
  if (
    BUILT_IN.get(entry.name)?.method?.needs?.episodes &&
    samples[0].block.episodes.every((size) => size === Infinity)
  ) {
    throw faultAt(
      path,
      `${entry.name} needs episodes, and this sweep has only infinite data. Add a finite sample size`,
    );
  }
  const taken = Object.keys(entry.parameters ?? {}).find((name) => TAKEN.has(name));
  if (taken)
    throw faultAt(
      [...path, 'parameters', taken],
      'this name has its own meaning. Rename it, or move it beside "module"',
    );
}

async function checkOwnEstimator(
  entry: EstimatorEntry,
  path: Path,
  all: readonly EstimatorEntry[],
  folder: string,
): Promise<void> {
  const fn = estimatorOf(entry, folder);
  if (typeof fn === 'string') return;
  const isRival = (other: EstimatorEntry): boolean =>
    other.name === entry.name && (other.module !== entry.module || other.export !== entry.export);
  if (BUILT_IN.has(entry.name) || all.some(isRival)) {
    throw faultAt([...path, 'name'], `another estimator is also called "${entry.name}". Rename this one`);
  }
  if (!existsSync(new URL(fn.module))) {
    throw faultAt([...path, 'module'], `there is no file ${entry.module}. Give its path from the sweep's folder`);
  }
  const failure = await loadFailure(fn);
  if (failure !== undefined) throw faultAt([...path, 'module'], `${failure}. Correct the module, or "export"`);
}
