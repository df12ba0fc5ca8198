// The design matrix Φ of one policy. Each arm, which is an action or "as logged", has a basis of its own.
import { cumsum, range, sum } from 'd3-array';

import { type SplineCurve, type SieveTerms, sieveOf, type SparseRows } from '../../learners/sieve.js';
import { perObject } from '../../model/memo.js';
import {
  AS_LOGGED,
  chanceOf,
  type Choice,
  choicesAt,
  type DecisionRule,
  keyIn,
  type Policy,
  readsOwnAction,
  statesOf,
} from '../../model/policy.js';
import { gathered } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import { TESTED_ROWS, type TransitionPool } from './pool.js';

/** In place of an arm: the log says nothing of this choice here. */
export const UNTRIED = -2;

export interface ModelTerms extends SieveTerms {
  /** Those of its numbers that are functions of the step. */
  readonly clocks: ReadonlyMap<Float64Array, (step: number) => number>;
}

/** An offer is a row and an arm that the policy may take there. */
export interface Design extends SparseRows {
  /** The number of coefficients. The last is the value of `UNTRIED`. */
  readonly size: number;
  /** Each arm's coefficients are those from `first`, its constant, up to `end`. */
  readonly arms: readonly { readonly action: number; readonly first: number; readonly end: number }[];
  /** Whether the policy reads the row's own action. An arm but "as logged" then serves only rows that did not take it. */
  readonly readsAction: boolean;
  /** The splines in functions of the step. */
  readonly clocks: readonly (SplineCurve & { readonly atStep: (step: number) => number })[];
  /** Row i has the offers from `offerStart[i]` up to `offerStart[i + 1]`. */
  readonly offerStart: Int32Array;
  /** An index into `arms`, or `UNTRIED`. */
  readonly arm: Int32Array;
  readonly probability: Float64Array;
  /** An offer's basis functions are those of `index` and `value` from `termStart[offer]` up to the next offer's. */
  readonly termStart: Int32Array;
  /** The offers that the log took, from which Q is learnt. */
  readonly examples: { readonly offer: Int32Array; readonly row: Int32Array; readonly weight: Float64Array };
}

/** A step costs the square of the coefficients, so the arms share this many. */
export const MOST_COEFFICIENTS = 400;

/** `rows` are the complete rows to learn from, in order. `isUntried` is 1 where the log all but never takes an action. */
export function designOf(
  pool: TransitionPool,
  termsOf: (action: number) => ModelTerms,
  policy: Policy,
  rows: Int32Array,
  isUntried: (action: number) => Uint8Array | undefined = () => undefined,
): Design {
  const { action: taken, propensity } = pool.episodes;
  const { offerStart, rowOf, action, probability } = offersOf(pool, policy, rows);
  const isExample = new Uint8Array(taken.length);
  for (const row of rows) isExample[row] = 1;

  const arm = new Int32Array(action.length).fill(UNTRIED);
  const tried = [...new Set(action)]
    .filter((own) => own !== UNTRIED)
    .sort((a, b) => a - b)
    .map((own) => {
      const untried = own === AS_LOGGED ? undefined : isUntried(own);
      const offers = indicesWhere(action.length, (offer) => action[offer] === own && !untried?.[rowOf[offer]]);
      const took = offers.filter(
        (offer) => isExample[rowOf[offer]] && (own === AS_LOGGED || own === taken[rowOf[offer]]),
      );
      return { action: own, offers, took };
    })
    .filter(({ took }) => took.length > 0);
  let size = 0;
  const isTaken = new Uint8Array(action.length);
  const termStart = new Int32Array(action.length + 1).fill(1, 1);
  const arms = tried.map(({ action: own, offers, took }, place) => {
    const terms = termsOf(own);
    const sieve = sieveOf(terms, gathered(rowOf, took), MOST_COEFFICIENTS / tried.length, TESTED_ROWS);
    for (const offer of offers) [arm[offer], termStart[offer + 1]] = [place, sieve.width];
    for (const offer of took) isTaken[offer] = 1;
    return { action: own, terms, sieve, offers, first: size, end: (size += sieve.size) };
  });
  for (let offer = 0; offer < action.length; offer++) termStart[offer + 1] += termStart[offer];
  const termCount = termStart[action.length];
  const sparse = { index: new Uint16Array(termCount).fill(size), value: new Float32Array(termCount).fill(1) };
  for (const { sieve, offers, first } of arms)
    sieve.write(gathered(rowOf, offers), gathered(termStart, offers), first, sparse);

  const offer = indicesWhere(action.length, (own) => isTaken[own] === 1);
  const row = gathered(rowOf, offer);
  const weight = gathered(pool.weight, row);
  // The logger may have seen more than was recorded, which only its own propensities undo.
  for (let i = 0; propensity && i < row.length; i++)
    if (action[offer[i]] !== AS_LOGGED) weight[i] /= propensity[row[i]];
  scaleToMeanOne(weight, gathered(arm, offer), arms.length);
  return {
    ...sparse,
    size: size + 1,
    readsAction: readsOwnAction(policy),
    arms: arms.map(({ action: own, first, end }) => ({ action: own, first, end })),
    clocks: arms.flatMap(({ terms, sieve, first }) =>
      sieve.curves.flatMap((curve) => {
        const atStep = terms.clocks.get(curve.values);
        return atStep ? { ...curve, first: first + curve.first, atStep } : [];
      }),
    ),
    offerStart,
    arm,
    probability,
    termStart,
    examples: { offer, row, weight },
  };
}

/** Within each arm, so that a leverage of 1 means one row. */
function scaleToMeanOne(weight: Float64Array, arm: Int32Array, armCount: number): void {
  const [totals, counts] = [new Float64Array(armCount), new Float64Array(armCount)];
  for (let i = 0; i < arm.length; i++) {
    totals[arm[i]] += weight[i];
    counts[arm[i]]++;
  }
  for (let i = 0; i < arm.length; i++) weight[i] *= counts[arm[i]] / totals[arm[i]];
}

/** The policy's choices at these rows, at those that follow them, and at each episode's first. */
function offersOf(
  { episodes, next }: TransitionPool,
  { rules: [rule], keyOfRow }: Policy,
  rows: Int32Array,
): Pick<Design, 'offerStart' | 'probability'> & Record<'rowOf' | 'action', Int32Array> {
  const key = keyOfRow ?? episodes.state;
  const entries = rule.ownActions ? withExamples(rule) : rule;
  const keyAt = (row: number): number => keyIn(rule, key[row], episodes.action[row]);
  const offerStart = new Int32Array(key.length + 1);
  const count = (row: number): void => {
    if (row >= 0)
      offerStart[row + 1] = Math.max(1, entries.stateStart[keyAt(row) + 1] - entries.stateStart[keyAt(row)]);
  };
  episodes.episodeStart.subarray(0, -1).forEach(count);
  for (const row of rows) {
    count(row);
    count(next[row]);
  }
  const size = sum(offerStart);
  const [rowOf, action] = [new Int32Array(size), new Int32Array(size).fill(UNTRIED)];
  const probability = new Float64Array(size).fill(1);
  for (let row = 0; row < key.length; row++) {
    offerStart[row + 1] += offerStart[row];
    let entry = entries.stateStart[keyAt(row)];
    for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++, entry++) {
      rowOf[offer] = row;
      if (entry === entries.stateStart[keyAt(row) + 1]) break;
      action[offer] = entries.action[entry];
      probability[offer] = entries.probability[entry];
    }
  }
  return { offerStart, rowOf, action, probability };
}

/** A row is also offered its own action, with no probability, if others are moved to it. That makes it an example. */
const withExamples = perObject((rule: DecisionRule): DecisionRule => {
  const actions = range(rule.ownActions!);
  const entries = range(statesOf(rule)).flatMap((state) =>
    actions.map((own): Choice[] => {
      const choices = choicesAt(rule, state, own);
      const isWanted = actions.some((other) => other !== own && chanceOf(rule, state, other, own) > 0);
      return isWanted ? [...choices, [own, 0]] : choices;
    }),
  );
  return {
    stateStart: Int32Array.from(cumsum([[], ...entries], ({ length }) => length)),
    action: Int32Array.from(entries.flat(), ([action]) => action),
    probability: Float64Array.from(entries.flat(), ([, probability]) => probability),
  };
});

/** φ·θ for one offer. */
export function offerValue({ termStart, index, value }: Design, offer: number, theta: Float64Array): number {
  let total = 0;
  for (let term = termStart[offer]; term < termStart[offer + 1]; term++) total += value[term] * theta[index[term]];
  return total;
}

/** V = Σ π_e·Q at a row. It is 0 once the episode has ended. */
export function policyValue(design: Design, row: number, theta: Float64Array): number {
  if (row < 0) return 0;
  const { offerStart, probability } = design;
  let total = 0;
  for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++)
    total += probability[offer] * offerValue(design, offer, theta);
  return total;
}

/** Adds scale·φ for one offer to the vector that begins at `into[at]`. */
export function addOffer(
  { termStart, index, value }: Design,
  offer: number,
  scale: number,
  into: Float64Array,
  at = 0,
): void {
  for (let term = termStart[offer]; term < termStart[offer + 1]; term++) into[at + index[term]] += scale * value[term];
}

/** The same for Σ π_e·φ at a row. */
export function addRow(design: Design, row: number, scale: number, into: Float64Array, at = 0): void {
  const { offerStart, probability } = design;
  for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++)
    addOffer(design, offer, scale * probability[offer], into, at);
}
