import { gathered } from '../../model/sort.js';
import type { Nominal } from './nominal.js';
import { importanceOf, NO_DATA, propensityOf } from './offers.js';

/**
 * Σ w·r with w = Π π_e/π, never floored, clipped or balanced, and normalised after each decision (Hájek). It also gives
 * Kish's effective size of each phase's weights, (Σw)²/Σw²: how many episodes really followed the policy that far.
 */
export function inverseWeighting({ log, phases, crossFitted }: Nominal): { value: number; effective: number[] } {
  let before: Float64Array = gathered(log.weight, phases[0].rows).map((weight) => weight / log.totalWeight);
  let value = 0;
  const effective = phases.map((phase, index) => {
    const { rowOf, arm, policyProbability, isTaken, reward, next } = phase;
    const after = new Float64Array(before.length);
    let [offered, expected, carried, squares] = [0, 0, 0, 0];
    for (let offer = 0; offer < rowOf.length; offer++) {
      const weight = before[rowOf[offer]] * policyProbability[offer];
      if (arm[offer] === NO_DATA) value += weight * crossFitted[index].mean[offer];
      else {
        offered += weight;
        expected += weight * crossFitted[index].mean[offer];
      }
      if (isTaken[offer])
        after[rowOf[offer]] += before[rowOf[offer]] * importanceOf(phase, offer, 1 / propensityOf(phase, offer));
    }
    for (let row = 0; row < after.length; row++) {
      carried += after[row];
      squares += after[row] * after[row];
    }
    before = new Float64Array(phases.at(index + 1)?.rows.length ?? 0);
    // Once nobody follows the policy, only the outcome model can say what comes next.
    if (carried === 0) value += expected;
    for (let row = 0; carried > 0 && row < after.length; row++) {
      const weight = (after[row] * offered) / carried;
      value += weight * reward[row];
      if (next[row] >= 0) before[next[row]] = weight;
    }
    return carried ** 2 / squares || 0;
  });
  return { value, effective };
}
