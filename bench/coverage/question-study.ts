// How often the intervals for groups, ratios and curves hold the truth, over many logs from each world.
import { groups, mean, median, range } from 'd3-array';

import type { Estimate, PartResult } from '../../src/inference/evaluation.js';
import { evaluate } from '../../src/index.js';
import { Draws, type LogRow } from './draws.js';
import { QUESTION_WORLDS, type QuestionWorld } from './question-worlds.js';

const LOGS = 200;
/** The truth is the mean of what this many first rows can expect. */
const POPULATION = 100_000;

export interface QuestionFigures {
  readonly world: string;
  /** `by` counts a log only if every group is covered, and `groups alike` is how often that is not rejected when true. */
  readonly interval: string;
  readonly logs: number;
  readonly coverage: number;
  /** The median over the logs. */
  readonly width?: number;
}

interface Truth {
  readonly gain: number;
  readonly ratio: number;
}

/** For everybody asked about, or for one ward of them. */
function truthIn(world: QuestionWorld): (horizon: number, ward?: string) => Truth {
  const starts = world
    .log(new Draws(['question truth', world.name]), POPULATION)
    .filter((row) => !row.step && (world.isAmong?.(row) ?? true));
  const known = new Map<string, Truth>();
  return (horizon, ward) => {
    const key = `${horizon} ${ward}`;
    if (!known.has(key)) {
      const rows = starts.filter((row: LogRow) => ward === undefined || String(row.ward) === ward);
      const [own, rival] = [1, 0].map((action) =>
        mean(rows, (row) => world.value(row as Record<string, number>, action, horizon))!,
      );
      known.set(key, { gain: own - rival, ratio: own / rival });
    }
    return known.get(key)!;
  };
}

export async function measureQuestions(world: QuestionWorld, logs = world.logs ?? LOGS): Promise<QuestionFigures[]> {
  const truth = truthIn(world);
  const trials: { interval: string; holds: boolean; width?: number }[] = [];
  const add = (interval: string, all: readonly (readonly [Estimate, number])[]): number =>
    trials.push({
      interval,
      holds: all.every(([{ ciLower, ciUpper }, value]) => ciLower! <= value && value <= ciUpper!),
      width: mean(all, ([{ ciLower, ciUpper }]) => ciUpper! - ciLower!),
    });

  // At Γ = 1 this changes no interval, and it spares the search for tipping points.
  const delta = world.analysis.gamma === undefined && world.analysis.fit !== 'tables' ? 1 : Infinity;

  for (const log of range(logs)) {
    const rows = world.log(new Draws(['question study', world.name, log]), world.episodes);
    const result = await evaluate(
      { log: rows, policy: 'always 1', baseline: 'always 0', gamma: 1, delta, ...world.analysis },
      { workers: 1, brief: true },
    );
    const { horizon, among, groups: parts = [], curve = [], heterogeneity, bounds } = result;
    const gainOf = (part: PartResult, at: number, ward?: string): [Estimate, number] => [
      part.bounds[0].gain,
      truth(at, ward).gain,
    ];
    if (among) add('among', [gainOf(result, horizon)]);
    if (bounds[0].ratio) add('ratio', [[bounds[0].ratio, truth(horizon).ratio]]);
    for (const part of curve) add(`curve at ${part.horizon}`, [gainOf(part, part.horizon)]);
    if (parts.length === 0) continue;
    add(
      'by',
      parts.map((part) => gainOf(part, horizon, part.level)),
    );
    const areAlike = parts.every(({ level }) => Math.abs(truth(horizon, level).gain - truth(horizon).gain) < 1e-9);
    if (areAlike && bounds[0].gamma === 1)
      trials.push({ interval: 'groups alike', holds: heterogeneity![0].pValue! >= 0.05 });
  }
  return groups(trials, ({ interval }) => interval).map(([interval, own]) => ({
    world: world.name,
    interval,
    logs: own.length,
    coverage: mean(own, ({ holds }) => +holds)!,
    width: median(own, ({ width }) => width),
  }));
}

export async function* questionStudy(only: RegExp): AsyncGenerator<QuestionFigures> {
  for (const world of QUESTION_WORLDS) if (only.test(world.name)) yield* await measureQuestions(world);
}
