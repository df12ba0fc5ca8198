import type { NamedNumbers } from '../../engine/sheet.js';
import type { Side } from '../../model/objective.js';
import type { Confounding } from '../../methods/tables/problem.js';
import { steadyStateBound } from '../../methods/steady-state/steady-state.js';
import type { EstimatorInput } from '../work/resamples.js';
import { type Sided, wants } from './sides.js';

export default async function steadyState(
  { model, policy, objective }: EstimatorInput,
  cell: Confounding & Sided,
): Promise<NamedNumbers> {
  const on = async (side: Side): Promise<number | undefined> =>
    wants(cell, side) ? steadyStateBound(model, policy, cell, side, objective) : undefined;
  return { lower: await on('lower'), upper: await on('upper') };
}
