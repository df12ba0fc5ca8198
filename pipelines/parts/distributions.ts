import { group } from 'd3-array';
import { type OperatorFunction, pipe } from 'rxjs';

import type { ResampledRow } from '../../src/report/figures/paper.js';
import { type Estimation, mapRows, replicateRows, type Snapshot } from '../../src/stages/index.js';

/** In place of `aggregate`, for the paper's plain bootstrap: each lower bound with all its replicates. */
export function distributions(): OperatorFunction<Estimation, Snapshot<ResampledRow[]>> {
  return pipe(
    replicateRows(),
    mapRows((rows) => {
      const cells = group(rows, ({ env, estimator, gamma, delta }) => [env, estimator, gamma, delta].join());
      return [...cells.values()].map(([estimate, ...resamples]) => ({
        ...estimate,
        replicates: Float64Array.from(resamples, ({ lower }) => lower!).sort(),
      }));
    }),
  );
}
