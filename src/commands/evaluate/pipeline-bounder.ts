import { lastValueFrom, of } from 'rxjs';

import type { Answer, Bounder, Query } from '../../inference/bounder.js';
import { runOn } from '../../engine/context.js';
import type { Engine } from '../../engine/engine.js';
import { confidenceLimit } from '../../inference/interval.js';
import { unitCount } from '../../inference/resample.js';
import { mergeIdentical } from '../../model/merge.js';
import { currentPractice, type NamedPolicy } from '../../model/policy.js';
import type { IndexedLog } from '../../model/tabulate.js';
import { bootstrap } from '../../stages/bootstrap.js';
import type { Cell } from '../../stages/cell.js';
import { estimate } from '../../stages/estimate.js';
import { replicateRows } from '../../stages/replicate-rows.js';
import type { Row } from '../../stages/row.js';
import { logSample, type Sample } from '../../stages/sample.js';
import type { Evidence, Settings } from './settings.js';

/** Answers queries through the same stages as a sweep, with the user's data as their source. */
export function pipelineBounder(
  { model, log }: Evidence,
  policies: readonly NamedPolicy[],
  settings: Settings,
  engine: Engine,
): Bounder {
  const { method, steadyState, binary: p, confoundedSteps, objective, seed, replicates, level } = settings;
  // Policies go by position, so that none of the user's names can clash with current practice, which comes first.
  const numbered = [currentPractice(model.stateCount), ...policies].map(({ rules }, index) => ({
    rules,
    name: `${index}`,
  }));
  const merged = log && (replicates > 0 || method === 'nkyb') ? mergeIdentical(log) : undefined;
  const source = merged && (method === 'nkyb' ? merged : withoutRows(merged));
  const resampled = logSample(source ?? model, numbered, objective, seed);
  const tabulated = method === 'nkyb' ? resampled : logSample(model, numbered, objective, seed);

  const cellOf = ({ policy, gamma, delta, side }: Query): Cell => ({
    estimator: steadyState ? 'steady-state' : method,
    policy: `${policy ? policies.indexOf(policy) + 1 : 0}`,
    // Neither confounds anything at 1, so all such cells are the same one.
    gamma: delta === 1 ? 1 : gamma,
    delta: gamma === 1 || delta === 1 ? Infinity : delta,
    side,
    p,
    confoundedSteps,
  });

  async function answer(sample: Sample, count: number, queries: readonly Query[]): Promise<Answer[]> {
    const cells = queries.map(cellOf);
    const { rows } = await lastValueFrom(
      of(sample).pipe(
        bootstrap({ replicates: count }),
        estimate(cells),
        replicateRows({ strict: true }),
        runOn(engine),
      ),
    );
    const keyOf = ({ policy, gamma, delta, side }: Cell | Row): string => [policy, gamma, delta, side].join();
    const firstRow = new Map<string, number>();
    for (let row = 0; row < rows.length; row += count + 1) firstRow.set(keyOf(rows[row]), row);
    return queries.map(({ side }, index) => {
      const first = firstRow.get(keyOf(cells[index]))!;
      const replicates = Float64Array.from(rows.slice(first + 1, first + 1 + count), (row) => row[side]!);
      return { value: rows[first][side]!, gap: Number(rows[first].gap ?? 0), replicates };
    });
  }

  const units = log && replicates > 0 ? unitCount(log.episodes) : undefined;
  return {
    values: async (queries) => (await answer(tabulated, 0, queries)).map(({ value }) => value),
    withReplicates: (queries) => (units ? answer(resampled, replicates, queries) : answer(tabulated, 0, queries)),
    limit: units ? (side, value, draws) => confidenceLimit(side, value, draws, level, units) : undefined,
  };
}

/** Tabulating reads only the index. Leaving the rows behind spares a copy of them for the threads. */
function withoutRows(log: IndexedLog): IndexedLog {
  const none = new Int32Array(0);
  const rows = { state: none, action: none, next: none, step: none, reward: new Float64Array(0) };
  return { ...log, patternOfRow: none, episodes: { ...log.episodes, ...rows } };
}
