import type { NamedNumbers } from '../../engine/sheet.js';
import { bound } from '../../methods/tables/bounds.js';
import type { Confounding } from '../../methods/tables/problem.js';
import type { EstimatorInput } from '../work/resamples.js';
import { type Sided, wants } from './sides.js';

export default function recursion(
  { model, policy, objective }: EstimatorInput,
  cell: Confounding & Sided,
): NamedNumbers {
  const lower = wants(cell, 'lower') ? bound(model, policy, objective, cell, 'lower') : undefined;
  const upper = wants(cell, 'upper') ? bound(model, policy, objective, cell, 'upper') : undefined;
  return { lower: lower?.value, upper: upper?.value, gap: Math.max(lower?.gap ?? 0, upper?.gap ?? 0) };
}
