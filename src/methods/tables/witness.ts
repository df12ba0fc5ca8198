import type { Policy } from '../../model/policy.js';
import type { Model, OutcomeTable } from '../../model/table.js';
import { transferLimit } from './backups/binary.js';
import { rarerPosterior, worstDirection } from './backups/knapsack.js';
import { inspectBound } from './bounds.js';
import { STATE_OFFSET } from './branches.js';
import type { PolicyStepper } from './policy-stepper.js';
import type { Objective, Side } from '../../model/objective.js';
import type { Confounding } from './problem.js';

export interface WitnessLevel {
  readonly prior: number;
  /** π(a|x,u). */
  readonly propensity: number;
  /** P(i|x,u,a), for the pair's outcomes in the table's order. */
  readonly probability: Float64Array;
}

/** A two-valued confounder that reproduces one pair's logged law. */
export interface PairWitness {
  readonly pair: number;
  readonly state: number;
  readonly levels: readonly [WitnessLevel, WitnessLevel];
}

/**
 * The confounder at the optimum of the step that `stepper` has just backed up: first the pairs that the policy picks,
 * in the order of its rows. The s-rectangular one goes on with the other actions of their states, which offset them.
 */
export function stepWitness(stepper: PolicyStepper, future: Float64Array): PairWitness[] {
  const { selection, chosen } = stepper.current!;
  const { table, pair, state } = selection.chosen;
  const { prior, posterior } = chosen.tilts();
  const witnesses = Array.from(pair, (_, row) => {
    const first = table.pairStart[pair[row]];
    const logged = table.probability.subarray(first, table.pairStart[pair[row] + 1]);
    const values = logged.map(
      (_, i) => stepper.sign * table.reward[first + i] + future[table.next[first + i] + STATE_OFFSET],
    );
    const direction = worstDirection(
      logged,
      values,
      rarerPosterior(prior[row], posterior[row]),
      stepper.confounding.delta,
    );
    const signed = direction.map((move) => Math.sign(prior[row] - posterior[row]) * move);
    return pairWitness(table, pair[row], state[row], prior[row], posterior[row], signed);
  });
  if (stepper.confounding.method !== 'robust-mdp' || !stepper.current!.isConfounded) return witnesses;
  return [...witnesses, ...offsettingWitnesses(table, witnesses, stepper.confounding)];
}

function pairWitness(
  table: OutcomeTable,
  pair: number,
  state: number,
  p: number,
  w: number,
  direction?: Float64Array,
): PairWitness {
  const logged = table.probability.subarray(table.pairStart[pair], table.pairStart[pair + 1]);
  const level = (prior: number, posterior: number, move: number): WitnessLevel => ({
    prior,
    propensity: table.propensity[pair] * (prior > 0 ? posterior / prior : 1),
    probability: logged.map((probability, i) => probability + move * (direction?.[i] ?? 0)),
  });
  return { pair, state, levels: [level(1 - p, 1 - w, -w), level(p, w, 1 - w)] };
}

function* offsettingWitnesses(
  table: OutcomeTable,
  chosen: readonly PairWitness[],
  { gamma, p }: Required<Confounding>,
): Generator<PairWitness> {
  const isChosen = new Set(chosen.map(({ pair }) => pair));
  const owed = new Map<number, number>();
  for (const { pair, state, levels } of chosen) {
    owed.set(state, (owed.get(state) ?? 0) - p * (levels[1].propensity - table.propensity[pair]));
  }
  for (const [state, total] of owed) {
    let left = total;
    for (let pair = table.stateStart[state]; pair < table.stateStart[state + 1]; pair++) {
      if (isChosen.has(pair)) continue;
      const propensity = table.propensity[pair];
      const transfer = Math.max(
        -transferLimit(propensity, gamma, p),
        Math.min(transferLimit(propensity, gamma, 1 - p), left),
      );
      left -= transfer;
      yield pairWitness(table, pair, state, p, p + transfer / propensity);
    }
  }
}

/** The law of a pair's outcomes for a policy that does not see `u`. */
export function trueLaw({ levels: [first, second] }: PairWitness): Float64Array {
  return first.probability.map((probability, i) => first.prior * probability + second.prior * second.probability[i]);
}

/** A bound, and the confounder that attains it at the first decision, which is the recursion's last backup. */
export function witness(
  model: Model,
  policy: Policy,
  objective: Objective,
  confounding: Confounding,
  side: Side = 'lower',
): { value: number; pairs: PairWitness[] } {
  let last!: { stepper: PolicyStepper; future: Float64Array };
  const { value } = inspectBound(model, policy, objective, confounding, side, ({ future }, stepper) => {
    last = { stepper, future };
  });
  return { value, pairs: stepWitness(last.stepper, last.future) };
}
