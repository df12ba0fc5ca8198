import { mean, quantile } from 'd3-array';
import { lastValueFrom, of } from 'rxjs';

import { type Engine, runOn } from '../../src/engine/engine.js';
import type { Source } from '../../src/methods/sample.js';
import { occupancies } from '../../src/methods/tables/occupancy.js';
import { STATE_OFFSET } from '../../src/methods/tables/branches.js';
import { currentPractice, stationaryPolicy } from '../../src/model/policy.js';
import { randomStream } from '../../src/model/random.js';
import type { Model } from '../../src/model/table.js';
import { bootstrap, type Cell, datasetRows, estimate, logSample, type Row } from '../../src/stages/index.js';
import type { Setting } from './settings.js';
import { infiniteData, logDrawer } from './world.js';

const REPLICATES = 200;
const ROUNDING = 1e-9;

export interface Measured {
  /** The share of intervals that held both infinite-data bounds. */
  readonly coverage: number;
  /** Their mean width, over that of an ideal interval that knows the sampling quantiles of the two bounds. */
  readonly width: number;
}

/** Each cell's intervals for the bounds and for the gain over current practice, made by the stages that `evaluate` uses. */
export async function measure(
  { world, episodes, family }: Setting,
  cells: readonly Cell[],
  { logs, seed, engine }: { logs: number; seed: string; engine: Engine },
): Promise<{ bounds: Measured; gain: Measured }[]> {
  const policies = [
    { name: 'evaluation', ...stationaryPolicy(world.policy) },
    { name: 'logged', ...currentPractice(world.start.length) },
  ];
  const asked = cells.map((cell) => ({ ...cell, baseline: 'logged' }));
  const rowsOf = async (source: Source): Promise<Row[]> => {
    const results = of(logSample(source, policies, world.objective)).pipe(
      bootstrap({ replicates: REPLICATES, onlyIfNeeded: true }),
      estimate(asked, { strict: true }),
      datasetRows(),
      runOn(engine),
    );
    return (await lastValueFrom(results)).rows;
  };
  const exact = await rowsOf(infiniteData(world));
  const draw = logDrawer(world);
  const results: Row[][] = [];
  for (let log = 0; log < logs; log++) {
    results.push(
      await rowsOf({ episodes: draw(episodes, randomStream([seed, family, episodes, log])), time: 'pooled' }),
    );
  }
  return exact.map((truth, cell) => {
    const rows = results.map((result) => result[cell]);
    return {
      bounds: compare(truth, rows, ['lower', 'upper', 'ciLower', 'ciUpper']),
      gain: compare(truth, rows, ['gainLower', 'gainUpper', 'gainCiLower', 'gainCiUpper']),
    };
  });
}

function compare(truth: Row, rows: readonly Row[], names: readonly string[]): Measured {
  const [lower, upper] = names.map((name) => truth[name] as number);
  const [lowers, uppers, from, to] = names.map((name) => rows.map((row) => row[name] as number));
  const ideal = upper - lower + (quantile(lowers, 0.975)! - mean(lowers)!) + (mean(uppers)! - quantile(uppers, 0.025)!);
  return {
    coverage: mean(rows, (_, log) => Number(from[log] <= lower + ROUNDING && upper - ROUNDING <= to[log]))!,
    width: (mean(to)! - mean(from)!) / ideal,
  };
}

/** The rows that a log has for the pair that the policy takes, on average: the harmonic mean over its decisions. */
export function rowsPerPair({ world, episodes }: Setting): number {
  const model: Model = infiniteData(world);
  const [chosen, logged] = [stationaryPolicy(world.policy), currentPractice(model.stateCount)].map((policy) => {
    const visits = new Float64Array(model.stateCount);
    for (const { present } of occupancies(model, policy, world.objective.horizon)) {
      visits.forEach((_, state) => (visits[state] += present[state + STATE_OFFSET]));
    }
    return visits;
  });
  const [{ stateStart, action, propensity }] = model.tables;
  let [decisions, thinness] = [0, 0];
  chosen.forEach((visits, state) => {
    for (let pair = stateStart[state]; visits > 0 && pair < stateStart[state + 1]; pair++) {
      const taken = visits * world.policy[state][action[pair]];
      decisions += taken;
      thinness += taken / (episodes * logged[state] * propensity[pair]);
    }
  });
  return decisions / thinness;
}
