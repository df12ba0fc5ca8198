import type { Model } from '../../model/table.js';
import type { Question } from '../method.js';
import { bound } from './bounds.js';
import { type Confounding, NO_CONFOUNDING } from './problem.js';
import { trueLaw, witness } from './witness.js';

/**
 * The paper's tightness check of the robust MDP, for a pooled model. The bound lets the confounder change at every
 * step; this holds the last backup's witness fixed over all of them and values the policy in it. That is no bound, so
 * sweeps know it as a plain estimator and not as a method.
 */
export default function tightness(
  { model, policy, objective }: Pick<Question, 'policy' | 'objective'> & { readonly model: Model },
  limits: Confounding,
): Record<'bound' | 'witnessValue' | 'gap', number> {
  const { value, pairs } = witness(model, policy, objective, { ...limits, method: 'robust-mdp' });
  const [table] = model.tables;
  const probability = table.probability.slice();
  for (const pairWitness of pairs) probability.set(trueLaw(pairWitness), table.pairStart[pairWitness.pair]);
  const stationary = { ...model, tables: [{ ...table, probability }] };
  const witnessValue = bound(stationary, policy, objective, NO_CONFOUNDING, 'lower').value;
  return { bound: value, witnessValue, gap: witnessValue - value };
}
