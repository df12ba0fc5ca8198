// What `evaluate` says of a gain, with its defaults, over many logs from a world whose true gain is known.
import { deviation, greatest, groups, mean, median, range } from 'd3-array';

import { methodRequest } from '../../src/analysis/choose-method.js';
import { compare } from '../../src/analysis/compare.js';
import { inquiriesOf } from '../../src/analysis/inquiry.js';
import { type Analysis, checkAnalysis, withDefaults } from '../../src/analysis/options.js';
import { premisesOf } from '../../src/analysis/premises.js';
import { openStages } from '../../src/analysis/stage-bounder.js';
import { NODE } from '../../src/commands/node-platform.js';
import type { PartResult } from '../../src/inference/evaluation.js';
import type { Evaluation } from '../../src/index.js';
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

type Bounded = Pick<Evaluation, 'fit' | 'fitReason'> & Pick<PartResult, 'bounds'>;

export function evaluateWorld(world: GainWorld, log: number): Promise<Bounded> {
  const rows = world.log(new Draws(['gain study', world.name, log]));
  return boundsOnly({ log: rows, policy: 'always 1', baseline: 'always 0', gamma: 1, ...world.analysis });
}

/** `evaluate` as far as its bounds. The search for a tipping point would take most of a study's time. */
export async function boundsOnly(given: Analysis): Promise<Bounded> {
  const analysis = checkAnalysis(given);
  const context = { options: { workers: 1 }, platform: NODE };
  const [inquiry] = await inquiriesOf(withDefaults(analysis), methodRequest(analysis), context);
  const stages = openStages(inquiry);
  const { part } = await compare(inquiry, stages.bounder(inquiry.method)).finally(() => stages.close());
  return { ...premisesOf(inquiry), ...part([]) };
}

export async function measureGain(world: GainWorld, logs = LOGS): Promise<GainFigures> {
  const { name, gain = 0 } = world;
  const results: Bounded[] = [];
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
