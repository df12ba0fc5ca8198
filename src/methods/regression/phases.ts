// A policy on a log, as a chain of phases. A step is one phase for its action, then one for losing the outcome and one for
// censoring if those happen there. Each of the two is one more decision, unconfounded, whose policy is to stay.
import type { CodedColumn } from '../../learners/columns.js';
import { CENSORED, END } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import type { Objective, Range } from '../../model/objective.js';
import { LOST } from '../../model/patterns.js';
import type { Policy } from '../../model/policy.js';
import { gathered } from '../../model/sort.js';
import { type Behaviour, type Decision, STAYS } from './behaviour.js';
import { actionOffers, type Offers, offersOf, requireFewOffers } from './offers.js';
import { type OrderedLog, rowsOfSteps } from './ordered-log.js';

/** The rows at which one decision is made. Each has an offer for every arm that the policy may take there. */
export interface Phase extends Offers {
  readonly step: number;
  readonly isAction: boolean;
  readonly columns: readonly CodedColumn[];
  /** Rows of the log. Elsewhere in a phase, a row is an index into these. */
  readonly rows: Int32Array;
  /** What each row earns on leaving the phase, discounted to the start. */
  readonly reward: Float64Array;
  /** Its row in the next phase, `END`, or `CENSORED` if it is not followed there. */
  readonly next: Int32Array;
  /** What the rewards allow of the return from here on. */
  readonly possible: Range;
  /** Every value that this return can take, ascending, if there are few. */
  readonly returns?: Float64Array;
}

/** No law is kept on more nodes than this. */
export const MOST_NODES = 32;
const MOST_STEPS = 1000;

export function phasesOf(log: OrderedLog, behaviour: Behaviour, policy: Policy, objective: Objective): Phase[] {
  const steps = stepsWithin(log, objective);
  requireFewOffers(log, policy, steps);
  const phases: Phase[] = [];
  for (let step = steps - 1; step >= 0; step--) {
    const rows = rowsOfSteps(log, step);
    const isLast = step === steps - 1;
    const factor = objective.discount ** step;
    const reward = gathered(log.reward, rows).map((value) => factor * value);
    let next: Int32Array = rows.map((row) => {
      const to = log.next[row];
      if (to === LOST) return CENSORED;
      return isLast ? END : to < 0 ? to : to - log.stepStart[step + 1];
    });
    const add = (choice: Decision, own: Int32Array, offers: Offers, earned: Float64Array, to: Int32Array): void => {
      const isAction = choice === behaviour.action;
      const outlook = outlookOf(earned, to, phases[0]);
      phases.unshift({
        step,
        isAction,
        columns: choice.outcomeColumns,
        rows: own,
        reward: earned,
        next: to,
        ...offers,
        ...outlook,
      });
    };
    const offers = actionOffers(log, behaviour.action, policy, step, rows);
    // Rows that left the policy have an arm of their own, so that none of them is given weight here.
    const isOff = new Uint8Array(rows.length).fill(1);
    offers.isTaken.forEach((isTaken, offer) => isTaken && (isOff[offers.rowOf[offer]] = 0));
    const stay = (choice: Decision, own: Int32Array): Offers =>
      offersOf(choice, own, (row, addOffer) => addOffer(STAYS, 1, isOff[row - rows[0]]));

    if (!isLast && rows.some((row) => log.next[row] === CENSORED)) {
      const goesOn = (row: number): boolean => log.next[row] >= 0 || log.next[row] === CENSORED;
      const own = rows.filter(goesOn);
      const to = next.filter((_, index) => goesOn(rows[index]));
      add(behaviour.censoring!, own, stay(behaviour.censoring!, own), new Float64Array(own.length), to);
      let place = 0;
      next = next.map((to, index) => (goesOn(rows[index]) ? place++ : to));
    }
    if (rows.some((row) => log.next[row] === LOST)) {
      add(behaviour.loss!, rows, stay(behaviour.loss!, rows), reward, next);
      add(
        behaviour.action,
        rows,
        offers,
        new Float64Array(rows.length),
        rows.map((_, index) => index),
      );
    } else add(behaviour.action, rows, offers, reward, next);
  }
  return phases;
}

/** The steps to go through: up to the horizon, or fewer if every episode has ended by then. */
function stepsWithin(log: OrderedLog, { horizon }: Objective): number {
  const { stepStart, next } = log;
  const logged = stepStart.indexOf(next.length);
  const last = next.subarray(stepStart[logged - 1]);
  if (horizon > logged && last.includes(CENSORED)) {
    throw new InputError(
      `A regression cannot see past the log, whose longest episode is still running after ${logged} steps, and the horizon is ${horizon === Infinity ? 'endless' : horizon}.`,
    );
  }
  const steps = Math.min(horizon, logged);
  if (steps > MOST_STEPS) {
    throw new InputError(`A regression takes at most ${MOST_STEPS} steps, and this needs ${steps}.`);
  }
  for (let step = 0; step < steps; step++) {
    if (next.subarray(stepStart[step], stepStart[step + 1]).some((to) => to !== LOST)) continue;
    throw new InputError(
      `A regression needs an outcome at every step, and no episode has one at decision ${step + 1}.`,
    );
  }
  return steps;
}

export function outlookOf(reward: Float64Array, next: Int32Array, after?: Phase): Pick<Phase, 'possible' | 'returns'> {
  const [onEnding, onGoing] = [new Set<number>(), new Set<number>()];
  let [lower, upper] = [Infinity, -Infinity];
  // Where every episode is censored, anything that the next phase allows may follow.
  const isAnyFollowed = next.some((to) => to !== CENSORED);
  next.forEach((to, row) => {
    if (to === CENSORED && isAnyFollowed) return;
    const rewards = to === END ? onEnding : onGoing;
    if (rewards.size <= MOST_NODES) rewards.add(reward[row]);
    lower = Math.min(lower, reward[row] + (to === END ? 0 : after!.possible.lower));
    upper = Math.max(upper, reward[row] + (to === END ? 0 : after!.possible.upper));
  });
  const possible = { lower, upper };
  if (onGoing.size > 0 && !after!.returns) return { possible, returns: undefined };
  const sums = [...onGoing].flatMap((earned) => Array.from(after!.returns!, (rest) => earned + rest));
  const returns = Float64Array.from([...onEnding, ...sums])
    .sort()
    .filter((value, index, all) => index === 0 || value - all[index - 1] > 1e-9 * (upper - lower));
  return {
    possible,
    returns: Math.max(returns.length, onEnding.size, onGoing.size) <= MOST_NODES ? returns : undefined,
  };
}

/**
 * What stands in for no data, as in tables: the least of reward plus next step's value over the phase's rows. Rewards
 * are multiplied by `sign`. `valueAt` is asked only of action phases, and `worst` only of later phases.
 */
export function worstOutcome(
  phases: readonly Phase[],
  index: number,
  sign: number,
  valueAt: (phase: number, row: number) => number,
  worst: ArrayLike<number>,
): number {
  const outcome = (at: number, row: number): number => {
    const { reward, next } = phases[at];
    if (next[row] === CENSORED) return at === index ? Infinity : worst[at];
    if (next[row] === END) return sign * reward[row];
    return sign * reward[row] + (phases[at + 1].isAction ? valueAt : outcome)(at + 1, next[row]);
  };
  let least = Infinity;
  for (let row = 0; row < phases[index].rows.length; row++) least = Math.min(least, outcome(index, row));
  const floor = signed(phases[index].possible, sign).lower;
  return least < Infinity ? Math.max(least, floor) : floor;
}

/** V = Σ π_e · μ at each row: the policy's mean return from there on. */
export function policyValues({ rows, rowOf, policyProbability }: Phase, mean: Float64Array): Float64Array {
  const values = new Float64Array(rows.length);
  for (let offer = 0; offer < rowOf.length; offer++) values[rowOf[offer]] += policyProbability[offer] * mean[offer];
  return values;
}

/** r + V′ at each row, from the next phase's values. */
export function targetsOf({ reward, next }: Phase, later: Float64Array | undefined): Float64Array {
  const targets = reward.slice();
  for (let row = 0; row < next.length; row++) if (next[row] >= 0) targets[row] += later![next[row]];
  return targets;
}

/** The rows of the log at which these offers are made. */
export function logRowsOf({ rows, rowOf }: Phase, offers: Int32Array): Int32Array {
  return gathered(rows, gathered(rowOf, offers));
}

export function signed({ lower, upper }: Range, sign: number): Range {
  return sign > 0 ? { lower, upper } : { lower: -upper, upper: -lower };
}
