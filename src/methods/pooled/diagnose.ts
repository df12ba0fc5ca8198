import { min, sum } from 'd3-array';

import type { Diagnosis } from '../diagnosis.js';
import type { Question } from '../method.js';
import { unconfounded } from './bounds.js';
import type { PooledFit } from './fitted.js';
import { armWeights } from './imagined-row.js';
import { runningShare } from './value.js';

/** An arm that the policy takes less often than this hardly bears on its value. */
const RARELY_TAKEN = 0.005;

export function diagnosePooled(fit: PooledFit, { policy, objective }: Question): Diagnosis {
  const { model, path, value } = unconfounded(fit, policy, objective);
  const { design, selected } = model;
  const added = selected.flatMap((own) => own.added);
  const { occupancies, cutShort } = path;
  const probability = (estimate: number): number => Math.max(0, Math.min(1, estimate));
  const running = probability(runningShare(design, occupancies.at(-1)!));
  const untried = sum(occupancies.slice(0, cutShort ? undefined : -1), ({ mean }) => mean[design.size - 1]);
  const arms = armWeights(design, value.lower);
  const taken = arms.filter(({ total }) => total > RARELY_TAKEN * sum(arms, (arm) => arm.total));
  return {
    noData: probability(untried + (cutShort ? running : 0)),
    stillRunning: cutShort || objective.horizon >= fit.pool.endsBy || objective.horizon === Infinity ? 0 : running,
    pooling: {
      history: [...new Set(added.filter(({ kind }) => kind === 'history').map(({ name }) => name))],
      hasTime: model.design.clocks.length > 0,
      rows: design.examples.row.length,
      effectiveRows: min(taken, ({ effectiveRows }) => effectiveRows) ?? 0,
      cutShort: cutShort && { cause: cutShort, step: occupancies.length - 1 },
    },
  };
}
