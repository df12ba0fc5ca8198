import { PlainBackup } from './backups/plain.js';
import { inspectBound } from './bounds.js';
import { type Objective, ROUNDING, type Side, signOf } from '../../model/objective.js';
import type { Confounding } from './problem.js';
import { CENSORED_SLOT, STATE_OFFSET } from './branches.js';
import type { Policy } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import { occupancies } from './occupancy.js';
import type { Step } from './recursion.js';
import { selectionAt } from './selection.js';
import type { Bound } from '../method.js';

/** `inspectBound`, or the same for another bound whose steps each take something off a plain backup. */
export type Inspect = (
  model: Model,
  policy: Policy,
  objective: Objective,
  confounding: Confounding,
  side: Side,
  see: (step: Omit<Step, 'worst'>) => void,
) => Bound;

/** At most this many occupancies are kept; a longer horizon is taken in blocks of steps. */
const MOST_ENTRIES = 5_000_000;

/**
 * Each state's part of the width between the bounds, over a finite horizon. The width telescopes into what each backup
 * adds to the plain one, weighted by how often the policy is there under the logged laws.
 */
export function widthByState(
  model: Model,
  policy: Policy,
  objective: Objective,
  confounding: Confounding,
  inspect: Inspect = inspectBound,
): Float64Array {
  const { horizon, discount, minCount } = objective;
  const stride = Math.ceil((horizon * model.stateCount) / MOST_ENTRIES);
  const visits: Float64Array[] = [];
  for (const { step, present } of occupancies(model, policy, horizon, minCount)) {
    const block = (visits[Math.floor(step / stride)] ??= new Float64Array(present.length));
    const factor = discount ** step;
    for (let slot = STATE_OFFSET; slot < present.length; slot++) block[slot] += factor * present[slot];
  }

  const width = new Float64Array(model.stateCount);
  const [lower, upper] = (['lower', 'upper'] as const).map((side) =>
    inspect(model, policy, objective, confounding, side, ({ step, future, values }) => {
      if (step % stride !== 0) return;
      const block = visits[step / stride];
      const { chosen, logged, states } = selectionAt(model, policy, objective, step);
      for (const state of states) width[state] -= block[state + STATE_OFFSET] * values[state + STATE_OFFSET];
      // What follows a censored row is charged to the state that it was censored in.
      const known = future.with(CENSORED_SLOT, 0);
      for (const rows of [chosen, logged]) {
        const q = new Float64Array(rows.pair.length);
        new PlainBackup(rows, signOf(side)).run(known, q);
        rows.state.forEach((state, row) => (width[state] += block[state + STATE_OFFSET] * rows.weight[row] * q[row]));
      }
    }),
  );
  return upper.value - lower.value > ROUNDING * Math.abs(upper.value) ? width : width.fill(0);
}
