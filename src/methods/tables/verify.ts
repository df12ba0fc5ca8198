import { inspectBound } from './bounds.js';
import { linearSolver } from '../linear-program.js';
import type { Side } from '../../model/objective.js';
import { confoundedBefore, type Confounding } from './problem.js';
import { outcomeValue } from './branches.js';
import { type PairWitness, stepWitness, trueLaw } from './witness.js';
import { type Random, reservoir, shuffled } from '../../model/random.js';
import { largestSize } from '../../model/sums.js';
import type { Model } from '../../model/table.js';
import type { Verification } from '../diagnosis.js';
import type { Question } from '../method.js';
import { pairProgram, policyImbalance, witnessViolation } from './pair-programs.js';
import type { RowValues } from './policy-stepper.js';

const SAMPLED_QUESTIONS = 12;
const PAIRS_PER_STEP = 10;
/** GLPK's time grows with the square of a pair's outcomes. */
const MOST_OUTCOMES = 5000;
/** GLPK's own tolerances are 1e-7. A difference counts relative to the largest value in its backup. */
const TOLERANCE = 1e-6;

type Asked = Pick<Question, 'policy' | 'objective'> & Confounding;

/** One step of a recursion, as it stood just after its backup. */
interface Snapshot extends RowValues {
  readonly future: Float64Array;
  readonly witnesses: readonly PairWitness[];
}

/** Solves a sample of the questions' backups again with GLPK, and checks their witnesses against the definitions. */
export async function verify(model: Model, questions: readonly Asked[], random: Random): Promise<Verification> {
  const minimise = await linearSolver();
  const result = { backups: 0, largestDifference: 0, largestViolation: 0, passed: true };
  for (const { question, side } of sampledSides(questions, random)) {
    const step = randomStep(model, question, side, random);
    if (!step) continue;
    const { rows, confounding, sign, q, gap, future, witnesses } = step;
    const solvable = [...rows.pair.keys()].filter(
      (row) => witnesses[row].levels[0].probability.length <= MOST_OUTCOMES,
    );
    for (const row of shuffled(solvable, random).slice(0, PAIRS_PER_STEP)) {
      const law = trueLaw(witnesses[row]);
      const values = Array.from(law, (_, i) =>
        outcomeValue(rows.table, rows.table.pairStart[rows.pair[row]] + i, sign, future),
      );
      const size = largestSize(values) || 1;
      const scaled = values.map((value) => value / size);
      const { program, constant } = pairProgram(rows.table, witnesses[row], scaled, confounding);
      const solved = minimise(program).value + constant;
      // A search that stopped early puts Q below its witness on purpose, by no more than its gap.
      const difference = Math.max(0, q[row] - size * solved, size * solved - q[row] - gap / rows.weight[row]);
      const siblings = witnesses.filter(({ state }) => state === rows.state[row]);
      const violation = Math.max(
        Math.abs(law.reduce((sum, mass, i) => sum + mass * scaled[i], 0) - solved),
        witnessViolation(rows.table, witnesses[row], confounding),
        confounding.method === 'robust-mdp' ? policyImbalance(siblings) : 0,
      );
      result.backups++;
      result.largestDifference = Math.max(result.largestDifference, difference);
      result.largestViolation = Math.max(result.largestViolation, violation);
      result.passed &&= difference <= TOLERANCE * size && violation <= TOLERANCE;
    }
  }
  return { ...result, passed: result.backups > 0 ? result.passed : undefined };
}

/** Both sides of a few of the questions. */
export function sampledSides<T>(questions: readonly T[], random: Random): { question: T; side: Side }[] {
  const sampled = shuffled(questions, random).slice(0, SAMPLED_QUESTIONS);
  return sampled.flatMap((question) => (['lower', 'upper'] as const).map((side) => ({ question, side })));
}

function randomStep(model: Model, question: Asked, side: Side, random: Random): Snapshot | undefined {
  const keeps = reservoir(random);
  let snapshot: Snapshot | undefined;
  inspectBound(model, question.policy, question.objective, question, side, ({ step, future }, chosen) => {
    if (step >= confoundedBefore(question, Infinity) || !keeps()) return;
    snapshot = { ...chosen, q: chosen.q.slice(), future: future.slice(), witnesses: stepWitness(chosen, future) };
  });
  return snapshot;
}
