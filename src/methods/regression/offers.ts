// What a policy may do at each row of a phase, and what the log did about it.
import { InputError } from '../../model/errors.js';
import { perObject } from '../../model/memo.js';
import { AS_LOGGED, type Policy, ruleAt } from '../../model/policy.js';
import { gathered, indices, sortByKey } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import type { Propensities } from './propensities.js';
import type { OrderedLog } from './ordered-log.js';

/** In place of an arm: the log says nothing of this choice here. */
export const NO_DATA = -1;

const MOST_OFFERS = 20_000_000;

/** An offer is a row and one arm that the policy may take there. */
export interface Offers {
  /** Row i has the offers from `offerStart[i]` up to `offerStart[i + 1]`. */
  readonly offerStart: Int32Array;
  readonly rowOf: Int32Array;
  /** An action, the number of actions for "as logged", or `NO_DATA`. For staying: 1 if the row left the policy. */
  readonly arm: Int32Array;
  readonly armCount: number;
  /** π_e. */
  readonly policyProbability: Float64Array;
  /** π: the fitted probability that the log takes the arm. */
  readonly propensity: Float32Array;
  /** 1 if it did. */
  readonly isTaken: Uint8Array;
  /** The logged probability of each row's action. */
  readonly logged?: Float64Array;
  readonly hasNoData: boolean;
}

function keyAt({ source, episodes }: OrderedLog, { keyOfRow }: Policy, row: number): number {
  return (keyOfRow ?? episodes.state)[source[row]];
}

export function requireFewOffers(log: OrderedLog, policy: Policy, steps: number): void {
  let offers = 0;
  for (let [step, row] = [0, 0]; step < steps; step++) {
    const { stateStart } = ruleAt(policy, step);
    for (; row < log.stepStart[step + 1]; row++) {
      const key = keyAt(log, policy, row);
      offers += stateStart[key + 1] - stateStart[key];
    }
  }
  if (offers > MOST_OFFERS) {
    throw new InputError(
      `A regression weighs at most ${MOST_OFFERS} pairs of a row and an action that the policy may take there, and this has ${offers}.`,
    );
  }
}

export function actionOffers(
  log: OrderedLog,
  choice: Propensities,
  policy: Policy,
  step: number,
  rows: Int32Array,
): Offers {
  const { stateStart, action, probability } = ruleAt(policy, step);
  const { propensity } = log.episodes;
  const offers = offersOf(choice, rows, (row, add) => {
    const key = keyAt(log, policy, row);
    for (let entry = stateStart[key]; entry < stateStart[key + 1]; entry++) add(action[entry], probability[entry]);
  });
  return {
    ...offers,
    logged: propensity && gathered(propensity, log.source.subarray(rows[0], rows[0] + rows.length)),
  };
}

/** Calls `add` for each action that the policy may take at a row of the log. Its arm is by default the action. */
type Rule = (row: number, add: (action: number, probability: number, arm?: number) => void) => void;

export function offersOf(
  { label, count, propensity: propensities }: Propensities,
  rows: Int32Array,
  rule: Rule,
): Offers {
  const offerStart = new Int32Array(rows.length + 1);
  const [offered, taken] = [new Int32Array(count), new Int32Array(count)];
  rows.forEach((row, index) => {
    let offers = 0;
    rule(row, (action, _, own = action) => {
      offers++;
      if (action === AS_LOGGED) return;
      offered[own] += +(propensities[row * count + action] > 0);
      taken[own] += +(label[row] === action);
    });
    offerStart[index + 1] = offerStart[index] + Math.max(1, offers);
  });
  const size = offerStart[rows.length];
  const [rowOf, arm] = [new Int32Array(size), new Int32Array(size).fill(NO_DATA)];
  const [policyProbability, propensity, isTaken] = [
    new Float64Array(size).fill(1),
    new Float32Array(size),
    new Uint8Array(size),
  ];
  rows.forEach((row, index) => {
    let offer = offerStart[index];
    rowOf.fill(index, offer, offerStart[index + 1]);
    rule(row, (action, probability, own = action) => {
      const isLogged = action === AS_LOGGED;
      if (isLogged || (taken[own] > 0 && propensities[row * count + action] > 0)) {
        arm[offer] = isLogged ? count : own;
        propensity[offer] = isLogged || taken[own] === offered[own] ? 1 : propensities[row * count + action];
        isTaken[offer] = +(isLogged || label[row] === action);
      }
      policyProbability[offer++] = probability;
    });
  });
  return {
    offerStart,
    rowOf,
    arm,
    armCount: count + 1,
    policyProbability,
    propensity,
    isTaken,
    hasNoData: arm.includes(NO_DATA),
  };
}

/** π for an offer that was taken: as logged if it was, and otherwise as fitted. */
export function propensityOf({ propensity, logged, rowOf, arm, armCount }: Offers, offer: number): number {
  return logged && arm[offer] < armCount - 1 ? logged[rowOf[offer]] : propensity[offer];
}

/** The offers with data that have one arm, and those of them that were taken. */
export interface Arm {
  readonly offered: Int32Array;
  readonly taken: Int32Array;
}

export const armsOf = perObject(({ arm, armCount, isTaken }: Offers): Arm[] => {
  const { sorted, keyStart } = sortByKey(indices(arm.length), arm, armCount + 1, NO_DATA);
  return Array.from({ length: armCount }, (_, own) => sorted.subarray(keyStart[own + 1], keyStart[own + 2]))
    .filter((offered) => offered.length > 0)
    .map((offered) => ({ offered, taken: those(offered, (offer) => isTaken[offer] === 1) }));
});

/** A typed array's own `filter` is many times slower. */
export function those(items: Int32Array, keep: (item: number) => boolean): Int32Array {
  const places = indicesWhere(items.length, (place) => keep(items[place]));
  return gathered(items, places);
}
