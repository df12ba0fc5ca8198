// If steps are alike, each row is a single decision, which the regression already knows how to benchmark.
import { evenSample } from '../../learners/examples.js';
import { type BenchmarkColumn, type Covariate, END, type Episodes } from '../../model/episodes.js';
import { gathered, indices } from '../../model/sort.js';
import type { ImpliedConfounding } from '../diagnosis.js';
import type { Question } from '../method.js';
import { regression } from '../regression/method.js';
import { sampleOf } from '../sample.js';
import { unconfounded } from './bounds.js';
import { policyValue } from './design.js';
import type { PooledFit } from './fitted.js';
import { valuesOf } from './selection.js';

/**
 * A row's outcome is its reward plus the next row's value. The logged return would not do: over a hundred steps its noise
 * hides what any column does, and Δ would seem to be 1.
 */
export async function benchmarkPooled(
  fit: PooledFit,
  column: BenchmarkColumn,
  question: Question,
): Promise<ImpliedConfounding> {
  const { episodes, episode, complete, next, weight } = fit.pool;
  const { model, value } = unconfounded(fit, question.policy, question.objective);
  const rows = evenSample(complete);
  // The past of a column has its name, so the two are hidden together.
  const added = [...new Set(model.selected.flatMap((own) => own.added))].map((own): Covariate => ({
    name: own.name,
    values: valuesOf(own),
    origin: 'covariate',
  }));
  const laterValue = (row: number): number => policyValue(model.design, next[row], value.lower.meanTheta.next);
  const decisions: Episodes = {
    stateCount: episodes.stateCount,
    stateParts: episodes.stateParts,
    actionCount: episodes.actionCount,
    episodeStart: indices(rows.length + 1),
    state: gathered(episodes.state, rows),
    action: gathered(episodes.action, rows),
    reward: Float64Array.from(rows, (row) => episodes.reward[row] + question.objective.discount * laterValue(row)),
    next: rows.map(() => END),
    step: rows.map(() => 0),
    weight: gathered(weight, rows),
    cluster: rows.map((row) => episodes.cluster?.[episode[row]] ?? episode[row]),
    covariates: [...(episodes.covariates ?? []), ...added].map((own) => ({
      ...own,
      values: gathered(own.values, rows),
    })),
  };
  return regression.benchmark!(
    await regression.fit(sampleOf({ episodes: decisions, time: 'per-step' })),
    { ...column, level: gathered(column.level, rows) },
    { ...question, objective: { horizon: 1, discount: 1 } },
  );
}
