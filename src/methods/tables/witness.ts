import type { Policy } from '../../model/policy.js';
import type { Model, OutcomeTable } from '../../model/table.js';
import { transferLimits } from './backups/binary.js';
import { rarerPosterior, worstDirection } from './backups/knapsack.js';
import { inspectBound } from './bounds.js';
import type { Objective, Side } from '../../model/objective.js';
import type { Confounding } from './problem.js';
import { outcomeValue } from './branches.js';
import type { RowValues } from './policy-stepper.js';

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
 * The confounder at the optimum of the rows that were just valued: first their own pairs, in order. The s-rectangular one
 * goes on with the other actions of their states, which offset them.
 */
export function stepWitness({ rows, confounding, sign, backup }: RowValues, future: Float64Array): PairWitness[] {
  const { table, state } = rows;
  const { tilts } = backup;
  const witnesses = Array.from(rows.pair, (pair, row) => {
    const [p, w] = tilts ? [tilts.prior[row], tilts.posterior[row]] : [0.5, 0.5];
    const logged = loggedLaw(table, pair);
    const values = logged.map((_, i) => outcomeValue(table, table.pairStart[pair] + i, sign, future));
    const direction = worstDirection(logged, values, rarerPosterior(p, w), confounding.delta);
    const signed = direction.map((move) => Math.sign(p - w) * move);
    return pairWitness(table, pair, state[row], p, w, signed);
  });
  if (confounding.method !== 'robust-mdp') return witnesses;
  return [...witnesses, ...offsettingWitnesses(table, witnesses, confounding)];
}

export function loggedLaw({ probability, pairStart }: OutcomeTable, pair: number): Float64Array {
  return probability.subarray(pairStart[pair], pairStart[pair + 1]);
}

function pairWitness(
  table: OutcomeTable,
  pair: number,
  state: number,
  p: number,
  w: number,
  direction?: Float64Array,
): PairWitness {
  const level = (prior: number, posterior: number, move: number): WitnessLevel => ({
    prior,
    propensity: table.propensity[pair] * (prior > 0 ? posterior / prior : 1),
    probability: loggedLaw(table, pair).map((probability, i) => probability + move * (direction?.[i] ?? 0)),
  });
  return { pair, state, levels: [level(1 - p, 1 - w, -w), level(p, w, 1 - w)] };
}

function* offsettingWitnesses(
  table: OutcomeTable,
  chosen: readonly PairWitness[],
  confounding: Required<Confounding>,
): Generator<PairWitness> {
  const { p } = confounding;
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
      const { below, above } = transferLimits(propensity, confounding);
      const transfer = Math.max(-below, Math.min(above, left));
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
  let last!: [RowValues, Float64Array];
  const { value } = inspectBound(model, policy, objective, confounding, side, ({ future }, chosen) => {
    last = [chosen, future];
  });
  return { value, pairs: stepWitness(...last) };
}
