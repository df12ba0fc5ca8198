// What the paper's figures and tables have in common.
import { group } from 'd3-array';
import type { Observable, OperatorFunction } from 'rxjs';
import * as rx from 'rxjs';

import { benchmarks, type EnvironmentSpec } from '../src/environments/spec.js';
import type { ResampledRow } from '../src/report/figures/paper.js';
import {
  buildEnvironment,
  type Cell,
  confound,
  type Confounded,
  type Estimation,
  mapRows,
  replicateRows,
  simulate,
  type Snapshot,
} from '../src/stages/index.js';
import { type Figure, type Pipeline, pipeline } from '../src/stages/pipeline.js';

/** A figure's log has as many episodes as fit in this many steps. */
export const STEPS = 30_000;
export const REPLICATES = 200;

export function confounded(specs: readonly EnvironmentSpec[] = benchmarks): Observable<Confounded> {
  return rx.from(specs).pipe(buildEnvironment(), confound());
}

/** One log for each benchmark. The figures share them, and every result that they have in common. */
export const logs = confounded().pipe(simulate({ steps: STEPS }));

export const nominal: Cell = { estimator: 'fqe', side: 'lower' };

/** In place of `aggregate`, for the paper's plain bootstrap: each lower bound with all its replicates. */
export function distributions(): OperatorFunction<Estimation, Snapshot<ResampledRow[]>> {
  return rx.pipe(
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

/** A pipeline that makes one figure, of the same name. */
export function paperFigure<Rows>({
  name,
  rows,
  ...figure
}: Pick<Pipeline<Rows>, 'name' | 'rows'> & Figure<Rows>): Pipeline {
  return pipeline({ name, rows, figures: { [name]: figure } });
}

/** A table with its numbers rounded, so that its bytes do not hang on the last bit of `Math.pow`. */
export function rounded(rows: readonly object[], decimals = 6): object[] {
  const round = (value: unknown): unknown =>
    value === Infinity ? 'inf' : typeof value === 'number' ? Number(value.toFixed(decimals)) : value;
  return rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, round(value)])));
}
