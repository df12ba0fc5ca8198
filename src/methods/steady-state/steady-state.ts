import { InputError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { type Policy, readsOwnAction } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import { type Constraint, linearSolver } from '../linear-program.js';
import { type Objective, type Side, type Sign, signOf } from '../../model/objective.js';
import { largestSize } from '../../model/sums.js';
import { branchesOf, CENSORED_SLOT, END_SLOT, STATE_OFFSET, worstSeen } from '../tables/branches.js';
import { type ConfoundingLimits, steadyStep } from '../tables/problem.js';
import { closure, type Selection, selectionAt, startSlots, successorsOf } from '../tables/selection.js';
import { PlainBackup } from '../tables/backups/plain.js';
import { anyConfounderTilts, tiltedBackup } from '../tables/backups/tilted.js';

const TOLERANCE = 1e-9;
const ENDLESS = { horizon: Infinity, discount: 1 };
const USE_HORIZON = 'Give a horizon instead, which may be inf with a discount below 1';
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
  limits: ConfoundingLimits,
  side: Side = 'lower',
  { minCount, resampled = false }: Pick<Objective, 'minCount' | 'resampled'> = {},
): Promise<number> {
  const sign = signOf(side);
  if (model.time !== 'pooled')
    throw refusal('each step has its own table', 'Set time to "pooled" if all steps are alike');
  if (model.first || readsOwnAction(policy)) throw refusal('the question reads the action that would have been taken');
  if (steadyStep(model, policy, ENDLESS, limits) > 0)
    throw refusal('the policy or the confounding changes with the step');
  const selection = selectionAt(model, policy, { minCount }, 0);
  const slots = steadySlots(model, selection, resampled);
  const worstMoves = worstMover(selection, slots, limits, sign);
  const [table] = model.tables;
  const scale = largestSize(table.reward) || 1;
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
    let certified = Infinity;
    for (const [slot, { value, law }] of worstMoves(bias)) {
      const allowed = value - bias[slot];
      certified = Math.min(certified, allowed);
      if (allowed >= gain - TOLERANCE * scale) continue;
      const reward = [...law].reduce((rest, [next, mass]) => rest - mass * bias[next], value);
      law.set(slot, (law.get(slot) ?? 0) - 1);
      const terms = [...law].filter(([, mass]) => Math.abs(mass) > 1e-14);
      const constraint = { terms: [...terms, [gainVariable, -1] as const], low: -reward / scale, high: Infinity };
      // A law that comes up again differs only by rounding.
      const key = [slot, coarse(constraint.low), ...terms.map(([next, mass]) => `${next}:${coarse(mass)}`)].join();
      constraints.set(key, constraint);
    }
    // Any h certifies the least of its differences, whatever the solver's own tolerances.
    if (constraints.size === known) return sign * certified + 0;
    const { solution } = minimise({ cost, variables, constraints: [...constraints.values()] });
    gain = scale * solution[gainVariable];
    bias = bias.map((_, slot) => scale * solution[slot]);
  }
}

function coarse(value: number): number {
  return Math.round(value / TOLERANCE);
}

function refusal(cause: string, remedy = USE_HORIZON): InputError {
  return new InputError(`The steady-state bound has no meaning here: ${cause}. ${remedy}.`);
}

/** The slots that the policy can reach, if they make up a chain with one long-run behaviour. */
function steadySlots(model: Model, selection: Selection, resampled: boolean): number[] {
  const successors = successorsOf(model, selection);
  const reachable = [...closure(successors, startSlots(model))];
  if (reachable.length > LIMITS.steadyStates) {
    throw new InputError(
      `The policy reaches ${reachable.length} states, past the steady-state limit of ${LIMITS.steadyStates}. ${USE_HORIZON}.`,
    );
  }
  // A resample may fall apart by chance. The program then takes its worst part, which only widens the interval.
  if (resampled) return reachable;
  if (reachable.includes(END_SLOT)) throw refusal('episodes end, so no reward goes on for ever');
  if (!hasOneClass(successors, reachable))
    throw refusal('the policy can get trapped in more than one separate set of states');
  return reachable;
}

/** Whether some slot can be reached from all. If so, it is the last from which a backward search finds anything new. */
function hasOneClass(successors: readonly number[][], slots: readonly number[]): boolean {
  const predecessors = successors.map((): number[] => []);
  for (const from of slots) for (const to of successors[from]) predecessors[to].push(from);
  const found = new Set<number>();
  let candidate = slots[0];
  for (const root of slots) {
    if (found.has(root)) continue;
    candidate = root;
    closure(predecessors, [root], found);
  }
  return closure(predecessors, [candidate]).size === slots.length;
}

/** One step from a slot: the mean of reward + h(next), and the chance of each next slot. */
interface Move {
  value: number;
  readonly law: Map<number, number>;
}

/** Gives each slot's move under the law that is worst for some h. */
function worstMover(
  { chosen, logged, states, unseen, meetsNoData }: Selection,
  slots: readonly number[],
  { gamma, delta = Infinity }: ConfoundingLimits,
  sign: Sign,
): (bias: Float64Array) => Map<number, Move> {
  const backups = [
    { rows: chosen, backup: tiltedBackup(chosen, sign, anyConfounderTilts(chosen, gamma), delta) },
    { rows: logged, backup: new PlainBackup(logged, sign) },
  ];
  return (bias) => {
    const moves = new Map(slots.map((from) => [from, { value: 0, law: new Map<number, number>() }]));
    const add = (from: number, chance: number, value: number, law: [number, number][]): void => {
      const move = moves.get(from);
      if (!move) return;
      move.value += chance * value;
      for (const [to, mass] of law) move.law.set(to, (move.law.get(to) ?? 0) + chance * mass);
    };
    add(END_SLOT, 1, bias[END_SLOT], [[END_SLOT, 1]]);
    const masses = new Float64Array(bias.length);
    for (const { rows, backup } of backups) {
      const q = new Float64Array(rows.pair.length);
      backup.run(bias, q);
      const { pairStart, slot } = branchesOf(rows.table);
      rows.pair.forEach((pair, row) => {
        const entered = [...slot.subarray(pairStart[pair], pairStart[pair + 1])];
        for (const to of entered) masses[to] = 0;
        backup.follow(row, 1, masses);
        const law = entered.map((to): [number, number] => [to, masses[to]]);
        add(rows.state[row] + STATE_OFFSET, rows.weight[row], q[row], law);
      });
    }
    if (meetsNoData) {
      const worst = worstSeen(logged.table, sign, bias);
      add(CENSORED_SLOT, 1, worst.value, [[worst.slot, 1]]);
      states.forEach((state, index) => add(state + STATE_OFFSET, unseen[index], worst.value, [[worst.slot, 1]]));
    }
    return moves;
  };
}
