// A true gain may lie anywhere between its infinite-data bounds, and is hardest to cover at an end. So this counts how
// often the 95% interval holds each end.
import { mean, median, range } from 'd3-array';

import { methodRequest } from '../../src/analysis/choose-method.js';
import { inquiriesOf } from '../../src/analysis/inquiry.js';
import { type Analysis, checkAnalysis, withDefaults } from '../../src/analysis/options.js';
import { openStages } from '../../src/analysis/stage-bounder.js';
import { NODE } from '../../src/commands/node-platform.js';
import type { Answer } from '../../src/inference/verdict.js';
import { Draws } from './draws.js';
import { OWN_ACTION_WORLDS } from './own-action-worlds.js';

const LOGS = 200;

/** The gain as `evaluate` gives it, without the search for tipping points that takes most of its time. */
async function gainIn(analysis: Analysis): Promise<Answer['gain']> {
  const checked = checkAnalysis(analysis);
  const context = { options: { workers: 1 }, platform: NODE };
  const [inquiry] = await inquiriesOf(withDefaults(checked), methodRequest(checked), context);
  const stages = openStages(inquiry);
  const point = { policy: inquiry.policies[0], gamma: Number(analysis.gamma), delta: Infinity };
  const [{ gain }] = await stages.bounder(inquiry.method).withIntervals([point]);
  await stages.close();
  return gain;
}

export async function* ownActionStudy(only: RegExp): AsyncGenerator<object> {
  for (const world of OWN_ACTION_WORLDS.filter(({ name }) => only.test(name))) {
    const gains: Answer['gain'][] = [];
    for (const log of range(LOGS))
      gains.push(
        await gainIn({ ...world.analysis, log: world.log(new Draws(['own action', world.name, log])) } as Analysis),
      );
    const [lower, upper] = world.bounds;
    const coverageOf = (end: number): number =>
      mean(gains, ({ ciLower, ciUpper }) => +(ciLower! <= end && end <= ciUpper!))!;
    yield {
      world: world.name,
      gamma: world.analysis.gamma,
      logs: LOGS,
      lower,
      upper,
      lowerCoverage: coverageOf(lower),
      upperCoverage: coverageOf(upper),
      boundsOverExact: mean(gains, (gain) => gain.upper - gain.lower)! / (upper - lower),
      width: median(gains, ({ ciLower, ciUpper }) => ciUpper! - ciLower!),
    };
  }
}
