import { group } from 'd3-array';

import { benchmarks } from '../src/environments/spec.js';
import { percentileInterval, type ResampledRow } from '../src/report/figures/paper.js';
import { bootstrap, estimate, simulate } from '../src/stages/index.js';
import { pipeline } from '../src/stages/pipeline.js';
import { againstNkyb } from './parts/cells.js';
import { distributions } from './parts/distributions.js';
import { padded } from './parts/padded.js';
import { published, TABLE_1_GAMMAS } from './parts/published.js';
import { rounded } from './parts/rounded.js';
import { confounded } from './parts/sources.js';

export const nkybTables = pipeline({
  name: 'nkyb-tables',
  rows: confounded(benchmarks.map(padded)).pipe(
    simulate({ episodes: 200_000 }),
    bootstrap({ replicates: 100 }),
    estimate(({ facts }) => againstNkyb([facts.trueGamma, ...TABLE_1_GAMMAS], [facts.nkybGamma, ...TABLE_1_GAMMAS])),
    distributions(),
  ),
  tables: {
    'nkyb-true-gamma': (rows) =>
      rounded(
        [...group(rows, ({ env }) => env!)].map(([env, own]) => {
          const [atTrue] = comparisons(own);
          return { env, gamma: atTrue.gamma, ...atTrue.results, nkybGamma: atTrue.nkybGamma };
        }),
      ),
    'nkyb-same-gamma': (rows) =>
      rounded(
        [...group(rows, ({ env }) => env!)].flatMap(([env, own]) =>
          comparisons(own)
            .slice(1)
            .map(({ gamma, results }) => ({ env, gamma, ...results, ...published(env, gamma) })),
        ),
      ),
  },
});

/** Pairs the two methods' rows for one environment: at their true Γ first, then at each of Table 1's. */
function comparisons(rows: readonly ResampledRow[]): { gamma: number; nkybGamma: number; results: object }[] {
  const [[nominal], nkyb, ours] = ['fqe', 'nkyb', 'robust-mdp'].map((name) =>
    rows.filter(({ estimator }) => estimator === name),
  );
  return ours.map((row, i) => {
    const results: Record<string, number | undefined> = {
      nominal: nominal.lower,
      nkyb: nkyb[i].lower,
      ours: row.lower,
    };
    for (const [name, resampled] of Object.entries({ nominal, nkyb: nkyb[i], ours: row })) {
      [results[`${name}CiLower`], results[`${name}CiUpper`]] = percentileInterval(resampled);
    }
    return { gamma: row.gamma!, nkybGamma: nkyb[i].gamma!, results };
  });
}
