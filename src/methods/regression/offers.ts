// What a policy may do at each row of a phase, and what the log did about it.
import { InputError } from '../../model/errors.js';
import { wouldBelong } from '../../model/group.js';
import { perObject } from '../../model/memo.js';
import {
  AS_LOGGED,
  chanceOf,
  choicesAt,
  keeping,
  keyIn,
  type Policy,
  powerBetween,
  ruleAt,
} from '../../model/policy.js';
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
  /** π_e, given the row's own action. At the first step it is 0 for an episode that is not asked about. */
  readonly policyProbability: Float64Array;
  /** For an offer taken: π_e among like rows that did not take it, for which it stands. */
  readonly moverProbability: Float64Array;
  /** The share of an offer's law that no hidden factor tilts. It is π or, given the row's own action, 0 or 1. */
  readonly untilted: Float32Array | Uint8Array;
  /** The power of Γ that tilts the rest. */
  readonly gammaPower: number;
  /** π: the fitted probability that the log takes the arm. */
  readonly propensity: Float32Array;
  /** 1 if it did. */
  readonly isTaken: Uint8Array;
  /** The logged probability of each offer's arm, where it was taken. */
  readonly logged?: Float64Array;
  readonly hasNoData: boolean;
}

export function keyAt({ source, episodes }: OrderedLog, { keyOfRow }: Policy, row: number): number {
  return (keyOfRow ?? episodes.state)[source[row]];
}

export function requireFewOffers(log: OrderedLog, policy: Policy, steps: number): void {
  let offers = 0;
  for (let step = 0, row = 0; step < steps; step++) {
    const rule = ruleAt(policy, step);
    for (; row < log.stepStart[step + 1]; row++) {
      const key = keyIn(rule, keyAt(log, policy, row), log.action[row]);
      offers += rule.stateStart[key + 1] - rule.stateStart[key];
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
  const rule = ruleAt(policy, step);
  const { stateStart, action, probability } = rule;
  const { count, propensity } = choice;
  const { episodes } = log;
  const group = step === 0 ? log.group : undefined;
  const belongs = (row: number, own: number): number =>
    group ? wouldBelong(group, episodes, log.episode[row], own) : 1;

  const byKey: Rule = (row, add) => {
    const key = keyAt(log, policy, row);
    const share = belongs(row, 0);
    for (let entry = stateStart[key]; entry < stateStart[key + 1]; entry++)
      add(action[entry], share * probability[entry]);
  };
  // A row gets the choices that follow from its own action. It also stands for like rows that are moved to that action.
  const byOwnAction: Rule = (row, add) => {
    const [key, own] = [keyAt(log, policy, row), log.action[row]];
    if (belongs(row, own)) for (const [to, chance] of keeping(choicesAt(rule, key, own), own)) add(to, chance, to, 0);
    let [moved, others] = [0, 0];
    for (let other = 0; other < count; other++) {
      if (other === own) continue;
      others += propensity[row * count + other];
      moved += propensity[row * count + other] * belongs(row, other) * chanceOf(rule, key, other, own);
    }
    if (moved > 0) add(own, 0, own, moved / others);
  };
  const readsAction = rule.ownActions !== undefined || group?.byAction === true;
  const offers = offersOf(choice, rows, readsAction ? byOwnAction : byKey, (row) => belongs(row, log.action[row]));
  const logged =
    episodes.propensity &&
    Float64Array.from(offers.rowOf, (row, offer) =>
      offers.arm[offer] === count ? 1 : episodes.propensity![log.source[rows[row]]],
    );
  return { ...offers, logged, ...(readsAction && { untilted: offers.isTaken, gammaPower: powerBetween(count) }) };
}

/**
 * Calls `add` for each action that the policy may take at a row of the log. Its arm is by default the action, and the
 * movers' probability the row's own.
 */
type Rule = (row: number, add: Add) => void;
type Add = (action: number, probability: number, arm?: number, ofMovers?: number) => void;

/** A row with no offer has no data, as far as `counts` says that it is asked about. */
export function offersOf(
  { label, count, propensity: propensities }: Propensities,
  rows: Int32Array,
  rule: Rule,
  counts: (row: number) => number = () => 1,
): Offers {
  const offerStart = new Int32Array(rows.length + 1);
  const [offered, taken] = [new Int32Array(count), new Int32Array(count)];
  let isByOwnAction = false;
  // The row in hand, and its next offer. One callback serves all the rows.
  let row = 0;
  let offer = 0;
  const tally: Add = (action, probability, own = action, ofMovers = probability) => {
    offer++;
    isByOwnAction ||= ofMovers !== probability;
    if (action === AS_LOGGED || probability + ofMovers === 0) return;
    offered[own] += +(propensities[row * count + action] > 0);
    taken[own] += +(label[row] === action);
  };
  for (let index = 0; index < rows.length; index++) {
    rule((row = rows[index]), tally);
    offerStart[index + 1] = offer = Math.max(offer, offerStart[index] + 1);
  }
  const size = offerStart[rows.length];
  const [rowOf, arm] = [new Int32Array(size), new Int32Array(size).fill(NO_DATA)];
  const [policyProbability, propensity, isTaken] = [
    new Float64Array(size),
    new Float32Array(size),
    new Uint8Array(size),
  ];
  const moverProbability = isByOwnAction ? new Float64Array(size) : policyProbability;
  const write: Add = (action, probability, own = action, ofMovers = probability) => {
    const isLogged = action === AS_LOGGED;
    if (isLogged || (taken[own] > 0 && propensities[row * count + action] > 0)) {
      arm[offer] = isLogged ? count : own;
      propensity[offer] = isLogged || taken[own] === offered[own] ? 1 : propensities[row * count + action];
      isTaken[offer] = +(isLogged || label[row] === action);
    }
    moverProbability[offer] = ofMovers;
    policyProbability[offer++] = probability;
  };
  for (let index = 0; index < rows.length; index++) {
    row = rows[index];
    offer = offerStart[index];
    for (let own = offer; own < offerStart[index + 1]; own++) rowOf[own] = index;
    policyProbability[offer] = counts(row);
    rule(row, write);
  }
  return {
    offerStart,
    rowOf,
    arm,
    armCount: count + 1,
    policyProbability,
    moverProbability,
    untilted: propensity,
    gammaPower: 1,
    propensity,
    isTaken,
    hasNoData: arm.includes(NO_DATA) && arm.some((own, offer) => own === NO_DATA && policyProbability[offer] > 0),
  };
}

/** π for an offer that was taken: as logged if it was, and otherwise as fitted. */
export function propensityOf({ propensity, logged }: Offers, offer: number): number {
  return (logged ?? propensity)[offer];
}

/** What a taken offer's weight is multiplied by, where `inverse` stands for 1/π: for its own row, and for the movers. */
export function importanceOf({ policyProbability, moverProbability }: Offers, offer: number, inverse: number): number {
  return policyProbability[offer] + moverProbability[offer] * (inverse - 1);
}

/** Whether some row that is asked about did not do as the policy does. */
export const hasMovers = perObject(({ isTaken, policyProbability }: Offers): boolean =>
  isTaken.some((own, offer) => own === 0 && policyProbability[offer] > 0),
);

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

/** The same without the offers that only inform the fit, since nobody who is asked about has them. */
export const weighedArmsOf = perObject((offers: Offers): Arm[] => {
  const { policyProbability, moverProbability } = offers;
  if (!policyProbability.includes(0)) return armsOf(offers);
  const counts = (offer: number): boolean => policyProbability[offer] + moverProbability[offer] > 0;
  return armsOf(offers)
    .map(({ offered, taken }) => ({ offered: those(offered, counts), taken: those(taken, counts) }))
    .filter(({ taken }) => taken.length > 0);
});

/** A typed array's own `filter` is many times slower. */
export function those(items: Int32Array, keep: (item: number) => boolean): Int32Array {
  const places = indicesWhere(items.length, (place) => keep(items[place]));
  return gathered(items, places);
}
