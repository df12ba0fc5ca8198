import type { NamedNumbers } from '../../engine/sheet.js';
import type { Confounding } from '../../methods/tables/problem.js';
import { tightness } from '../../methods/tables/witness.js';
import type { EstimatorInput } from './replicates.js';

/** The paper's tightness check is no bound, so it is a plain estimator and not a method. */
export default function tightnessOf({ model, policy, objective }: EstimatorInput, cell: Confounding): NamedNumbers {
  return { ...tightness(model, policy, objective, { ...cell, method: 'robust-mdp' }) };
}
