import { InputError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import type { Policy } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import { chainOf } from './chain.js';
import { type Constraint, linearSolver } from '../linear-program.js';
import { PolicyStepper } from '../tables/policy-stepper.js';
import { type Objective, type Side, signOf } from '../../model/objective.js';
import type { Confounding } from '../tables/problem.js';
import { CENSORED_SLOT, END_SLOT, STATE_OFFSET, worstSeen } from '../tables/branches.js';
import { stepWitness, trueLaw } from '../tables/witness.js';

const TOLERANCE = 1e-9;
const FREE = { low: -Infinity, high: Infinity };

/**
 * The bound on reward per step in the long run: the least over all stationary occupancies and all outcome laws that
 * the confounding allows (Kallus and Zhou, 2020, normalised for each state and action).
 *
 * GLPK solves the program's dual: the largest gain g with g + h(x) ≤ reward + E h(next) under every allowed law. A law
 * is added only once it is violated, and the usual backup finds those, so the program's size follows the states and
 * not the outcomes.
 */
export async function steadyStateBound(
  model: Model,
  policy: Policy,
  confounding: Confounding,
  side: Side = 'lower',
  { minCount, resampled = false }: Pick<Objective, 'minCount' | 'resampled'> = {},
): Promise<number> {
  const sign = signOf(side);
  const stepper = new PolicyStepper(model, policy, { horizon: Infinity, discount: 1, minCount }, confounding, sign);
  const slots = steadySlots(model, stepper, resampled);
  const [table] = model.tables;
  const scale = table.reward.reduce((largest, reward) => Math.max(largest, Math.abs(reward)), 0) || 1;
  const minimise = await linearSolver();
  const gainVariable = model.stateCount + STATE_OFFSET;
  const cost = Array.from({ length: gainVariable + 1 }, (_, variable) => -Number(variable === gainVariable));
  const variables = cost.map((_, variable) =>
    variable === gainVariable || slots.includes(variable, 1) ? FREE : { low: 0, high: 0 },
  );
  const constraints = new Map<string, Constraint>();
  let bias = new Float64Array(gainVariable);
  for (let gain = Infinity; ;) {
    const known = constraints.size;
    const gap = stepper.backUp({ step: 0, future: bias, values: new Float64Array(bias.length), worst: 0 });
    let certified = Infinity;
    for (const [slot, { reward, law }] of worstLaws(stepper, slots, bias)) {
      const allowed = [...law].reduce((sum, [next, mass]) => sum + mass * bias[next], reward - bias[slot]);
      certified = Math.min(certified, allowed);
      if (allowed >= gain - TOLERANCE * scale) continue;
      law.set(slot, (law.get(slot) ?? 0) - 1);
      const terms = [...law].filter(([, mass]) => Math.abs(mass) > 1e-14);
      const constraint = { terms: [...terms, [gainVariable, -1] as const], low: -reward / scale, high: Infinity };
      constraints.set(JSON.stringify(constraint), constraint);
    }
    // Any h certifies the least of its differences, whatever the solver's own tolerances.
    if (constraints.size === known) return sign * (certified - gap) + 0;
    const { solution } = minimise({ cost, variables, constraints: [...constraints.values()] });
    gain = scale * solution[gainVariable];
    bias = bias.map((_, slot) => scale * solution[slot]);
  }
}

/** The slots that the policy can reach, if they make up a chain with one long-run behaviour. */
function steadySlots(model: Model, stepper: PolicyStepper, resampled: boolean): number[] {
  const refuse = (cause: string, remedy: string): InputError =>
    new InputError(`The steady-state bound has no meaning here: ${cause}. ${remedy}.`);
  const useHorizon = 'Give a horizon instead, which may be inf with a discount below 1';
  if (model.time !== 'pooled')
    throw refuse('each step has its own table', 'Set time to "pooled" if all steps are alike');
  if (stepper.steadyFrom > 0) throw refuse('the policy or the confounding changes with the step', useHorizon);
  const { reachable, hasOneClass } = chainOf(model, stepper.scope(0));
  if (reachable.length > LIMITS.steadyStates) {
    throw new InputError(
      `The policy reaches ${reachable.length} states, past the steady-state limit of ${LIMITS.steadyStates}. ${useHorizon}.`,
    );
  }
  // A resample may fall apart by chance. The program then takes its worst part, which only widens the interval.
  if (resampled) return reachable;
  if (reachable.includes(END_SLOT)) throw refuse('episodes end, so no reward goes on for ever', useHorizon);
  if (!hasOneClass) throw refuse('the policy can get trapped in more than one separate set of states', useHorizon);
  return reachable;
}

interface Move {
  reward: number;
  /** The chance of each next slot. */
  readonly law: Map<number, number>;
}

/** Each slot's expected reward and next slot under the worst law for `bias`, which `stepper` has just backed up. */
function worstLaws(stepper: PolicyStepper, slots: readonly number[], bias: Float64Array): Map<number, Move> {
  const { sign } = stepper;
  const { chosen, logged, states, unseen, meetsNoData } = stepper.scope(0);
  const { table } = chosen;
  const moves = new Map(slots.map((slot) => [slot, { reward: 0, law: new Map<number, number>() }]));
  const add = (slot: number, outcome: number, mass: number): void => {
    const move = moves.get(slot);
    if (!move || mass === 0) return;
    const next = table.next[outcome] + STATE_OFFSET;
    move.reward += mass * sign * table.reward[outcome];
    move.law.set(next, (move.law.get(next) ?? 0) + mass);
  };
  moves.get(END_SLOT)?.law.set(END_SLOT, 1);
  const witnesses = stepWitness(stepper, bias);
  chosen.pair.forEach((pair, row) => {
    trueLaw(witnesses[row]).forEach((mass, i) => {
      add(chosen.state[row] + STATE_OFFSET, table.pairStart[pair] + i, chosen.weight[row] * mass);
    });
  });
  logged.pair.forEach((pair, row) => {
    for (let i = table.pairStart[pair]; i < table.pairStart[pair + 1]; i++) {
      add(logged.state[row] + STATE_OFFSET, i, logged.weight[row] * logged.table.probability[i]);
    }
  });
  if (meetsNoData) {
    const value = worstSeen(table, sign, bias).value;
    const worst = table.reward.findIndex((reward, i) => sign * reward + bias[table.next[i] + STATE_OFFSET] === value);
    add(CENSORED_SLOT, worst, 1);
    states.forEach((state, index) => add(state + STATE_OFFSET, worst, unseen[index]));
  }
  return moves;
}
