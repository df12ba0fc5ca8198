// What a policy may do at each row of a stage, and what the log did about it.
import { InputError } from '../../model/errors.js';
import { AS_LOGGED, type Policy, ruleAt } from '../../model/policy.js';
import type { Choice } from './behaviour.js';
import { REGRESSION_LIMITS } from './limits.js';
import { type OrderedLog, valuesAt } from './ordered-log.js';

/** In place of an arm: the log says nothing of this choice here. */
export const NO_DATA = -1;

export interface Options {
  /** Row i has the options from `optionStart[i]` up to `optionStart[i + 1]`. */
  readonly optionStart: Int32Array;
  readonly rowOf: Int32Array;
  /** An action, the number of actions for "as logged", or `NO_DATA`. For staying: 1 if the row left the policy. */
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

function keyAt({ source, episodes }: OrderedLog, { keyOfRow }: Policy, row: number): number {
  return (keyOfRow ?? episodes.state)[source[row]];
}

export function requireFewOptions(log: OrderedLog, policy: Policy, steps: number): void {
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

export function actionOptions(
  log: OrderedLog,
  choice: Choice,
  policy: Policy,
  step: number,
  rows: Int32Array,
): Options {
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

export function optionsOf({ label, count, chance: chances }: Choice, rows: Int32Array, offersAt: Offers): Options {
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
