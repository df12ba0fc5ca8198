// The table of cells for what a policy earns from where it first differs from a rival, as in tables/parted.ts.
import { mean, range } from 'd3-array';

import { agreeAt, type Policy } from '../../model/policy.js';
import { inspectBound } from '../tables/bounds.js';
import { STATE_OFFSET } from '../tables/branches.js';
import { onParted, partedSample, type Parting } from '../tables/parted.js';
import { NO_CONFOUNDING } from '../tables/problem.js';
import { fromEveryState } from '../tables/selection.js';
import { cellTable, type CellTable, type Tabled } from './cells.js';
import { addRow } from './design.js';
import { atStep, innerProduct } from './fitted-q.js';
import type { PooledFit } from './fitted.js';

/** A policy with its fitted value. */
export interface Valued extends Pick<Tabled, 'model' | 'path' | 'value'> {
  readonly policy: Policy;
}

/** Nothing if the horizon is too long for a table at each step. */
export function partedCells(fit: PooledFit, own: Valued, rival: Valued, discount: number): CellTable | undefined {
  const { state } = fit.pool.episodes;
  const keyAt = ({ policy }: Valued, row: number): number => (policy.keyOfRow ?? state)[row];
  const differs = Uint8Array.from(
    state,
    (_, row) => +!agreeAt(own.policy.rules[0], keyAt(own, row), rival.policy.rules[0], keyAt(rival, row)),
  );
  const table = cellTable(fit, own.model, own.path, own.value, { discount, horizon: Infinity }, differs);
  const sample = partedSample(table.sample, table.objective, () => partingsOf(table, differs, own, rival));
  return sample && { ...onParted(sample, table), sample };
}

/** The centre is midway between the two values: the table's own, less half of the fitted gain in that cell. */
function partingsOf(table: CellTable, differsAtRow: Uint8Array, own: Valued, rival: Valued): Parting[] {
  const { cell, sample, policy, objective } = table;
  const { stateCount } = sample.model;
  const [differs, rows] = [new Uint8Array(stateCount), new Float64Array(stateCount)];
  cell.forEach((at, row) => {
    if (at < 0) return;
    differs[at] = differsAtRow[row];
    rows[at]++;
  });
  const [ownValue, rivalValue] = [own, rival].map(({ model: { design }, value }) => {
    const bases = new Float64Array(stateCount * design.size);
    cell.forEach((at, row) => at >= 0 && addRow(design, row, 1 / rows[at], bases, at * design.size));
    return (step: number, at: number): number =>
      innerProduct(atStep(design, value.thetas[step], step), bases, at * design.size);
  });
  const centres: Float64Array[] = [];
  inspectBound(fromEveryState(sample.model), policy, objective, NO_CONFOUNDING, 'lower', ({ step, values }) => {
    centres[step] = values
      .slice(STATE_OFFSET)
      .map((value, at) => value - (ownValue(step, at) - rivalValue(step, at)) / 2);
  });
  return range(objective.horizon).map((step) => ({ differs, centre: centres[step], level: mean(centres[step])! }));
}
