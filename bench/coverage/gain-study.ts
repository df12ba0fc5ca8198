// What `evaluate` says of a gain, with its defaults, over many logs from a world whose true gain is known.
import { deviation, greatest, groups, mean, median, range } from 'd3-array';

import { evaluate, type Evaluation } from '../../src/index.js';
import { Draws, type GainWorld } from './draws.js';

const LOGS = 200;

export interface GainFigures {
  readonly world: string;
  readonly gamma: number;
  readonly logs: number;
  /** The one chosen most often. */
  readonly fit: Evaluation['fit'];
  readonly gain: number;
  /** The share of logs whose 95% interval held the true gain. */
  readonly coverage: number;
  /** Of the middle of the bounds. */
  readonly bias: number;
  readonly deviation: number;
  /** The interval's median width. */
  readonly width: number;
}

export function evaluateWorld(world: GainWorld, log: number, seed?: number): Promise<Evaluation> {
  const question = { policy: 'always 1', baseline: 'always 0', gamma: 1, seed, ...world.analysis };
  const rows = world.log(new Draws(['gain study', world.name, log]));
  return evaluate({ log: rows, ...question }, { workers: 1, brief: true, summaryOnly: true });
}

export async function measureGain(world: GainWorld, logs = LOGS): Promise<GainFigures> {
  const { name, gain = 0 } = world;
  const results: Evaluation[] = [];
  for (const log of range(logs)) results.push(await evaluateWorld(world, log));
  const gains = results.map(({ bounds }) => bounds[0].gain);
  const middles = gains.map(({ lower, upper }) => (lower + upper) / 2);
  return {
    world: name,
    gamma: Number(results[0].bounds[0].gamma),
    logs,
    fit: greatest(
      groups(results, ({ fit }) => fit),
      ([, own]) => own.length,
    )![0],
    gain,
    coverage: mean(gains, ({ ciLower, ciUpper }) => +(ciLower! <= gain && gain <= ciUpper!))!,
    bias: mean(middles)! - gain,
    deviation: deviation(middles)!,
    width: median(gains, ({ ciLower, ciUpper }) => ciUpper! - ciLower!)!,
  };
}

export async function* gainStudy(worlds: readonly GainWorld[], only: RegExp): AsyncGenerator<GainFigures> {
  for (const world of worlds) if (only.test(world.name)) yield measureGain(world);
}
