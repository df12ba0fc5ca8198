// A policy on a log, as a chain of stages. A step is one stage for its action, then one for losing the outcome and one for
// censoring if those happen there. Each of the two is one more decision, unconfounded, whose policy is to stay.
import type { Column } from '../../learners/columns.js';
import { CENSORED, END } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import type { Objective, Range } from '../../model/objective.js';
import { AS_LOGGED, type Policy, ruleAt } from '../../model/policy.js';
import { type Behaviour, type Choice, STAYS } from './behaviour.js';
import { REGRESSION_LIMITS } from './limits.js';
import { LOST, type OrderedLog, rowsOfSteps, valuesAt } from './ordered-log.js';

/** In place of an arm: the log says nothing of this choice here. */
export const NO_DATA = -1;

/** The rows at which one decision is made. Each has an option for every arm that the policy may take there. */
export interface Stage extends Options {
  readonly step: number;
  readonly isAction: boolean;
  readonly columns: readonly Column[];
  /** Rows of the log. Elsewhere in a stage, a row is an index into these. */
  readonly rows: Int32Array;
  /** What each row is paid on leaving the stage, discounted to the start. */
  readonly reward: Float64Array;
  /** Its row in the next stage, `END`, or `CENSORED` if it is not followed there. */
  readonly next: Int32Array;
  /** What the rewards allow of the return from here on. */
  readonly possible: Range;
  /** Every value that this return can take, ascending, if there are few. */
  readonly returns?: Float64Array;
}

interface Options {
  /** Row i has the options from `optionStart[i]` up to `optionStart[i + 1]`. */
  readonly optionStart: Int32Array;
  readonly rowOf: Int32Array;
  /** An action, or the number of actions for "as logged", or `NO_DATA`. */
  readonly arm: Int32Array;
  readonly armCount: number;
  /** The policy's probability. */
  readonly share: Float64Array;
  /** The fitted probability that the log takes the arm. */
  readonly chance: Float32Array;
  /** 1 if it did. */
  readonly isTaken: Uint8Array;
  /** The logged probability of each row's action. */
  readonly logged?: Float64Array;
  readonly hasNoData: boolean;
}

/** No law is kept on more nodes than this. */
export const MOST_NODES = 32;

export function stagesOf(log: OrderedLog, behaviour: Behaviour, policy: Policy, objective: Objective): Stage[] {
  const steps = stepsWithin(log, objective);
  requireFewOptions(log, policy, steps);
  const stages: Stage[] = [];
  for (let step = steps - 1; step >= 0; step--) {
    const rows = rowsOfSteps(log, step);
    const isLast = step === steps - 1;
    const factor = objective.discount ** step;
    const reward = valuesAt(log.reward, rows).map((value) => factor * value);
    let next: Int32Array = rows.map((row) => {
      const to = log.next[row];
      if (to === LOST) return CENSORED;
      return isLast ? END : to < 0 ? to : to - log.stepStart[step + 1];
    });
    const add = (choice: Choice, own: Int32Array, options: Options, paid: Float64Array, to: Int32Array): void => {
      const isAction = choice === behaviour.action;
      const outlook = outlookOf(paid, to, stages[0]);
      stages.unshift({
        step,
        isAction,
        columns: choice.columns,
        rows: own,
        reward: paid,
        next: to,
        ...options,
        ...outlook,
      });
    };
    const options = actionOptions(log, behaviour.action, policy, step, rows);
    // Rows that left the policy have an arm of their own, so that no weight is spread to them.
    const isOff = new Uint8Array(rows.length).fill(1);
    options.isTaken.forEach((isTaken, option) => isTaken && (isOff[options.rowOf[option]] = 0));
    const stay = (choice: Choice, own: Int32Array): Options =>
      optionsOf(choice, own, (row, offer) => offer(STAYS, 1, isOff[row - rows[0]]));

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
        options,
        new Float64Array(rows.length),
        rows.map((_, index) => index),
      );
    } else add(behaviour.action, rows, options, reward, next);
  }
  return stages;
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
  if (steps > REGRESSION_LIMITS.steps) {
    throw new InputError(`A regression takes at most ${REGRESSION_LIMITS.steps} steps, and this needs ${steps}.`);
  }
  for (let step = 0; step < steps; step++) {
    if (next.subarray(stepStart[step], stepStart[step + 1]).some((to) => to !== LOST)) continue;
    throw new InputError(
      `A regression needs an outcome at every step, and no episode has one at decision ${step + 1}.`,
    );
  }
  return steps;
}

function keyAt({ source, episodes }: OrderedLog, { keyOfRow }: Policy, row: number): number {
  return (keyOfRow ?? episodes.state)[source[row]];
}

function requireFewOptions(log: OrderedLog, policy: Policy, steps: number): void {
  let options = 0;
  for (let [step, row] = [0, 0]; step < steps; step++) {
    const { stateStart } = ruleAt(policy, step);
    for (; row < log.stepStart[step + 1]; row++) {
      const key = keyAt(log, policy, row);
      options += stateStart[key + 1] - stateStart[key];
    }
  }
  if (options > REGRESSION_LIMITS.options) {
    throw new InputError(
      `A regression weighs at most ${REGRESSION_LIMITS.options} pairs of a row and an action that the policy may take there, and this has ${options}.`,
    );
  }
}

function actionOptions(log: OrderedLog, choice: Choice, policy: Policy, step: number, rows: Int32Array): Options {
  const { stateStart, action, probability } = ruleAt(policy, step);
  const { propensity } = log.episodes;
  const options = optionsOf(choice, rows, (row, offer) => {
    const key = keyAt(log, policy, row);
    for (let entry = stateStart[key]; entry < stateStart[key + 1]; entry++) offer(action[entry], probability[entry]);
  });
  return {
    ...options,
    logged: propensity && valuesAt(propensity, log.source.subarray(rows[0], rows[0] + rows.length)),
  };
}

type Offers = (row: number, offer: (action: number, share: number, arm?: number) => void) => void;

function optionsOf({ label, count, chance: chances }: Choice, rows: Int32Array, offersAt: Offers): Options {
  const optionStart = new Int32Array(rows.length + 1);
  const [offered, taken] = [new Int32Array(count), new Int32Array(count)];
  rows.forEach((row, index) => {
    let options = 0;
    offersAt(row, (action, _, own = action) => {
      options++;
      if (action === AS_LOGGED) return;
      offered[own] += +(chances[row * count + action] > 0);
      taken[own] += +(label[row] === action);
    });
    optionStart[index + 1] = optionStart[index] + Math.max(1, options);
  });
  const size = optionStart[rows.length];
  const [rowOf, arm] = [new Int32Array(size), new Int32Array(size).fill(NO_DATA)];
  const [share, chance, isTaken] = [new Float64Array(size).fill(1), new Float32Array(size), new Uint8Array(size)];
  rows.forEach((row, index) => {
    let option = optionStart[index];
    rowOf.fill(index, option, optionStart[index + 1]);
    offersAt(row, (action, probability, own = action) => {
      const isLogged = action === AS_LOGGED;
      if (isLogged || (taken[own] > 0 && chances[row * count + action] > 0)) {
        arm[option] = isLogged ? count : own;
        chance[option] = isLogged || taken[own] === offered[own] ? 1 : chances[row * count + action];
        isTaken[option] = +(isLogged || label[row] === action);
      }
      share[option++] = probability;
    });
  });
  return { optionStart, rowOf, arm, armCount: count + 1, share, chance, isTaken, hasNoData: arm.includes(NO_DATA) };
}

function outlookOf(reward: Float64Array, next: Int32Array, after?: Stage): Pick<Stage, 'possible' | 'returns'> {
  const [onEnding, onGoing] = [new Set<number>(), new Set<number>()];
  let [lower, upper] = [Infinity, -Infinity];
  // Where every episode is censored, anything that the next stage allows may follow.
  const isAnyFollowed = next.some((to) => to !== CENSORED);
  next.forEach((to, row) => {
    if (to === CENSORED && isAnyFollowed) return;
    const rewards = to === END ? onEnding : onGoing;
    if (rewards.size <= MOST_NODES) rewards.add(reward[row]);
    lower = Math.min(lower, reward[row] + (to === END ? 0 : after!.possible.lower));
    upper = Math.max(upper, reward[row] + (to === END ? 0 : after!.possible.upper));
  });
  const possible = { lower, upper };
  if (onGoing.size > 0 && !after!.returns) return { possible };
  const sums = [...onGoing].flatMap((paid) => Array.from(after!.returns!, (rest) => paid + rest));
  const returns = Float64Array.from([...onEnding, ...sums])
    .sort()
    .filter((value, index, all) => index === 0 || value - all[index - 1] > 1e-9 * (upper - lower));
  return {
    possible,
    returns: Math.max(returns.length, onEnding.size, onGoing.size) <= MOST_NODES ? returns : undefined,
  };
}

/**
 * What stands in for no data, as in tables: the least of reward plus next step's value over the stage's rows. Rewards
 * are multiplied by `sign`. `valueAt` is asked only of action stages, and `worst` only of later stages.
 */
export function worstOutcome(
  stages: readonly Stage[],
  index: number,
  sign: number,
  valueAt: (stage: number, row: number) => number,
  worst: ArrayLike<number>,
): number {
  const outcome = (at: number, row: number): number => {
    const { reward, next } = stages[at];
    if (next[row] === CENSORED) return at === index ? Infinity : worst[at];
    if (next[row] === END) return sign * reward[row];
    return sign * reward[row] + (stages[at + 1].isAction ? valueAt : outcome)(at + 1, next[row]);
  };
  let least = Infinity;
  for (let row = 0; row < stages[index].rows.length; row++) least = Math.min(least, outcome(index, row));
  const floor = signed(stages[index].possible, sign).lower;
  return least < Infinity ? Math.max(least, floor) : floor;
}

export function signed({ lower, upper }: Range, sign: number): Range {
  return sign > 0 ? { lower, upper } : { lower: -upper, upper: -lower };
}
