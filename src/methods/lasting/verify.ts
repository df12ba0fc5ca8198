// Solves sampled steps again as linear programs, written from the definitions of Γ and Δ. They use neither κ nor its slopes.
import { type Random, reservoir, shuffled } from '../../model/random.js';
import type { Model } from '../../model/table.js';
import type { Verification } from '../diagnosis.js';
import { type LinearProgram, linearSolver } from '../linear-program.js';
import type { Question } from '../method.js';
import { END_SLOT, STATE_OFFSET } from '../tables/branches.js';
import { limitsOn } from '../tables/problem.js';
import type { Rows } from '../tables/selection.js';
import { sampledSides } from '../tables/verify.js';
import { type Laws, meanReturns } from './laws.js';
import { choosePlan } from './plan/choose.js';
import type { Plan } from './plan/plan.js';
import { onLevels } from './plan/rewards.js';
import { type BackedUp, stepsBack } from './recursion.js';
import type { StepInput } from './step.js';
import { NO_TILT } from './tilt.js';

const STATES_PER_STEP = 10;
/** GLPK's time grows with the square of a law's atoms. */
const MOST_ATOMS = 3000;
/** GLPK's own tolerances are 1e-7. A difference counts relative to the largest return at its step. */
const TOLERANCE = 1e-6;
const ALL_MASS = 1 - 1e-14;

/** A law on a step's nodes. */
type Masses = Float64Array;

export async function verifyLasting(
  model: Model,
  questions: readonly Question[],
  random: Random,
): Promise<Verification> {
  const minimise = await linearSolver();
  let [backups, largestDifference, largestViolation, passed] = [0, 0, 0, true];
  for (const { question, side } of sampledSides(questions, random)) {
    const { plan } = choosePlan(model, { ...question, side });
    const sampled = plan && randomStep(plan, question, random);
    if (!sampled) continue;
    const { input, laws } = sampled;
    const { chosen, logged, states, unseen } = input.selection;
    const nodes = input.candidates;
    const size = Math.max(-nodes[0], nodes[nodes.length - 1]) || 1;
    const scaled = nodes.map((node) => node / size);
    const [found, future] = [meanReturns(laws), meanReturns(input.later, plan.discount)];
    for (const state of shuffled([...new Set(chosen.state)], random).slice(0, STATES_PER_STEP)) {
      const terms = [chosen, logged].flatMap((rows) =>
        [...rows.state.keys()]
          .filter((row) => rows.state[row] === state)
          .map((row) => ({ rows, row, law: loggedLaw(plan, input, rows, row) })),
      );
      if (terms.some(({ law }) => law.filter((mass) => mass > 0).length > MOST_ATOMS)) continue;
      let value = unseen[states.indexOf(state)] * (input.worst ?? 0);
      for (const { rows, row, law } of terms) {
        const mean = law.reduce((sum, mass, node) => sum + mass * nodes[node], 0);
        // A grid may spread a law, but must not move its mean.
        largestViolation = Math.max(largestViolation, Math.abs(mean - plainMean(plan, rows, row, future)) / size);
        value += rows.weight[row] * mean;
        if (rows !== chosen) continue;
        const limits = limitsOn(rows.table, question);
        const underRare = size * minimise(rareLevel(law, scaled, limits)).value;
        const untaken = 1 - rows.table.propensity[rows.pair[row]];
        value += rows.weight[row] * untaken * (1 - 1 / limits.gamma) * (underRare - mean);
        backups++;
      }
      const difference = Math.abs(value - found[state + STATE_OFFSET]);
      largestDifference = Math.max(largestDifference, difference);
      passed &&= difference <= TOLERANCE * size && largestViolation <= TOLERANCE;
    }
  }
  return { backups, largestDifference, largestViolation, ...(backups > 0 && { passed }) };
}

/**
 * The worst hidden factor has two levels. Among those who took the action, a share w = 1/(1 + Γ) is at the rare one, which
 * is Γ times as common among those who did not; the other is 1/Γ times as common. So the latter's law is P/Γ + (1 − 1/Γ)·H,
 * where H is the rare level's. This finds the H of least mean for which both levels' laws lie within a factor Δ of P.
 */
function rareLevel(law: Masses, values: Float64Array, { gamma, delta }: Question): LinearProgram {
  const w = 1 / (1 + gamma);
  const atoms = [...law.keys()].filter((node) => law[node] > 0);
  const variables = atoms.map((node) => ({
    low: Math.max(1 / delta, w > 0 ? (1 - (1 - w) * delta) / w : 0) * law[node],
    high: Math.min(delta, (1 - (1 - w) / delta) / w) * law[node],
  }));
  const total = atoms.reduce((sum, node) => sum + law[node], 0);
  const constraints = [{ terms: atoms.map((_, index) => [index, 1] as const), low: total, high: total }];
  return { cost: atoms.map((node) => values[node]), variables, constraints };
}

/** A row's law before the tilt, built atom by atom. */
function loggedLaw({ sign, discount, mostLevels }: Plan, input: StepInput, rows: Rows, row: number): Masses {
  const { levels, slots, pairStart, probability, move } = onLevels(rows.table, mostLevels);
  const nodes = input.candidates;
  const law = new Float64Array(nodes.length);
  for (let i = pairStart[rows.pair[row]]; i < pairStart[rows.pair[row] + 1]; i++) {
    let above = 0;
    for (const [later, mass] of atomsOf(input.later, move[i] % slots)) {
      const value = sign * levels[Math.floor(move[i] / slots)] + discount * later;
      while (above < nodes.length - 1 && nodes[above] < value) above++;
      const down = above === 0 ? 0 : (nodes[above] - value) / (nodes[above] - nodes[above - 1]);
      const share = down < 1e-9 ? 0 : down > 1 - 1e-9 ? 1 : down;
      law[above] += (1 - share) * probability[i] * mass;
      if (share > 0) law[above - 1] += share * probability[i] * mass;
    }
  }
  return law;
}

function* atomsOf({ nodes, slots, cdf }: Laws, slot: number): Generator<[value: number, mass: number]> {
  if (slot === END_SLOT) return yield [0, 1];
  for (let node = 0; node < nodes.length && cdf[node * slots + slot] < ALL_MASS; node++) {
    const mass = cdf[(node + 1) * slots + slot] - cdf[node * slots + slot];
    if (mass > 0) yield [nodes[node], mass];
  }
}

function plainMean({ sign }: Plan, { table, pair }: Rows, row: number, future: Float64Array): number {
  let mean = 0;
  for (let i = table.pairStart[pair[row]]; i < table.pairStart[pair[row] + 1]; i++)
    mean += table.probability[i] * (sign * table.reward[i] + future[table.next[i] + STATE_OFFSET]);
  return mean;
}

/** One of the steps with something to tilt. */
function randomStep(plan: Plan, question: Question, random: Random): BackedUp | undefined {
  let sampled: BackedUp | undefined;
  const keeps = reservoir(random);
  for (const backedUp of stepsBack(plan, question)) {
    const { tilt, selection } = backedUp.input;
    if (tilt !== NO_TILT && selection.chosen.pair.length > 0 && keeps()) sampled = backedUp;
  }
  return sampled;
}
