// A true gain may lie anywhere between its infinite-data bounds, and is hardest to cover at an end. So this counts how
// often the 95% interval holds each end.
import { mean, median, range } from 'd3-array';

import type { Analysis } from '../../src/analysis/options.js';
import type { Estimate } from '../../src/inference/evaluation.js';
import { Draws } from './draws.js';
import { boundsOnly } from './gain-study.js';
import { OWN_ACTION_WORLDS } from './own-action-worlds.js';

const LOGS = 200;

export async function* ownActionStudy(only: RegExp): AsyncGenerator<object> {
  for (const world of OWN_ACTION_WORLDS.filter(({ name }) => only.test(name))) {
    const gains: Estimate[] = [];
    for (const log of range(LOGS)) {
      const rows = world.log(new Draws(['own action', world.name, log]));
      gains.push((await boundsOnly({ ...world.analysis, log: rows } as Analysis)).bounds[0].gain);
    }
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
