import { least, sum } from 'd3-array';

import { perObject } from '../../model/memo.js';
import { opposite, type Range, type Sign, signOf } from '../../model/objective.js';
import { NO_TILT, type Tilt, tiltAt } from '../lasting/tilt.js';
import type { Query, Question, ScoredBound } from '../method.js';
import { type Fitted, keepingRecent, nominalsOf } from './fitted.js';
import { imaginedMove } from './imagined-row.js';
import type { Tilting } from './laws.js';
import { lossSampleOf } from './loss-sample.js';
import type { Nominal } from './nominal.js';
import { meanOver } from './ordered-log.js';
import { valueErrors } from './value-errors.js';

/** Past this Γ nothing changes, and infinity would give 0 · ∞. */
const STRONGEST = 1e9;
/** Noise can make a bound narrow as Γ grows, so each is kept at least as wide as those at these smaller Γ. */
const LANDMARKS = [2, 3, 5, 10];
/** Where few rows follow the policy, their weights can cancel a loss by chance. It stays at least this share of the laws' own. */
const LEAST_OF_PLUG_IN = 0.5;
const ANY_TILT = tiltAt({ gamma: STRONGEST, delta: Infinity }, 0);

/** The terms that are remembered for each policy hold about this many numbers in all. */
const KEPT_NUMBERS = 2 ** 24;
const FEWEST_KEPT = 20;

/**
 * The doubly robust value, plus what the hidden factor takes from it. That loss is the difference between two passes
 * over the same laws, with and without the factor, so the laws' coarseness cancels and the bounds meet at Γ = 1.
 */
export async function regressionBound(fitted: Fitted, query: Query, isFresh: boolean): Promise<ScoredBound> {
  const { log } = fitted;
  const sign = signOf(query.side);
  const nominals = await nominalsOf(fitted, query.policy, query.objective);
  const [nominal, other] = [nominals[query.side], nominals[opposite(query.side)]];
  const tilting = tiltingOf(nominal, query, isFresh, sign);
  // Where little rests on missing data, noise can put the two sides' fits in the wrong order.
  const outer = sign * (other.value - nominal.value) < 0 ? other : nominal;
  const scores = outer.terms.slice();
  let { value } = outer;
  if (tilting.tilt !== NO_TILT) {
    const { worst, plain, mean } = lossOf(nominal, tilting, query);
    const { isSampled, weight } = lossSampleOf(log);
    const [expansion, centre] = [log.totalWeight / weight, worst.mean - plain.mean];
    for (let episode = 0; episode < scores.length; episode++) {
      const own = isSampled[episode] * expansion * (worst.terms[episode] - plain.terms[episode] - centre);
      scores[episode] += sign * (mean + own);
    }
    value += sign * mean;
  }
  const { rewardUnit: unit, episodeWeight, totalWeight } = log;
  for (let episode = 0; episode < scores.length; episode++) {
    scores[episode] = (unit * episodeWeight[episode] * (scores[episode] - value)) / totalWeight;
  }
  const { possible } = nominal.phases[0];
  return {
    value: unit * within(possible, value),
    scores,
    unexplained: unit * outer.unexplained,
    imagined: unit * imaginedMove(nominal, query.side, tilting),
    possible: { lower: unit * possible.lower, upper: unit * possible.upper },
  };
}

/** The regressions' own bounds from each episode's start, which no weight has corrected. */
export async function episodeBounds(
  fitted: Fitted,
  question: Question,
  isFresh: boolean,
): Promise<{ lower: Float64Array; upper: Float64Array }> {
  const nominals = await nominalsOf(fitted, question.policy, question.objective);
  const boundsOf = (nominal: Nominal, sign: Sign): Float64Array => {
    const { log, phases, folds } = nominal;
    const tilting = tiltingOf(nominal, question, isFresh, sign);
    const bounds = new Float64Array(log.episodeWeight.length);
    for (const fold of folds) fold.writeBounds(bounds, tilting);
    return bounds.map((bound) => log.rewardUnit * within(phases[0].possible, bound));
  };
  return { lower: boundsOf(nominals.lower, 1), upper: boundsOf(nominals.upper, -1) };
}

function tiltingOf(nominal: Nominal, question: Question, isFresh: boolean, sign: Sign): Tilting {
  const { phases } = nominal;
  const { gamma, delta, confoundedSteps = Infinity } = question;
  // A hidden factor acts only through the rows that did not do as the policy does.
  const isExposed = phases.some(
    ({ isAction, step, isTaken }) => isAction && step < confoundedSteps && isTaken.includes(0),
  );
  const tilt = isExposed ? tiltAt({ gamma: Math.min(gamma, STRONGEST), delta }, 0) : NO_TILT;
  // One step leaves nothing for a factor to last into.
  const errors = isFresh && tilt !== NO_TILT && phases.at(-1)!.step > 0 ? valueErrors(nominal) : undefined;
  return { tilt, confoundedSteps, errors, sign };
}

const within = ({ lower, upper }: Range, value: number): number => Math.max(lower, Math.min(upper, value));

/** Each sampled episode's term, in rewards multiplied by the sign. */
interface Terms {
  readonly terms: Float64Array;
  readonly mean: number;
  /** The same bound by the laws alone, with no weights. */
  readonly plugIn: number;
}

/** What a hidden factor takes from the value, and each episode's terms with and without it. */
interface Loss {
  readonly mean: number;
  readonly worst: Terms;
  readonly plain: Terms;
}

function lossOf(nominal: Nominal, tilting: Tilting, question: Question): Loss {
  const at = (tilt: Tilt): Loss => lossAt(nominal, { ...tilting, tilt });
  // At a huge Γ an estimate can stray past that at Γ = ∞, and a fresh one past the lasting one. A bound cannot.
  const own = question.gamma > LANDMARKS.at(-1)! ? lesser(at(tilting.tilt), at(ANY_TILT)) : at(tilting.tilt);
  const weaker = LANDMARKS.filter((gamma) => gamma < question.gamma).map((gamma) =>
    at(tiltAt({ gamma, delta: question.delta }, 0)),
  );
  const widest = least([own, ...weaker], ({ mean }) => mean)!;
  return tilting.errors ? lesser(widest, lossOf(nominal, { ...tilting, errors: undefined }, question)) : widest;
}

const lesser = (one: Loss, other: Loss): Loss => (one.mean < other.mean ? other : one);

function lossAt(nominal: Nominal, tilting: Tilting): Loss {
  const [worst, plain] = [termsAt(nominal, tilting), termsAt(nominal, { ...tilting, tilt: NO_TILT })];
  return { worst, plain, mean: Math.min(0, worst.mean - plain.mean, LEAST_OF_PLUG_IN * (worst.plugIn - plain.plugIn)) };
}

const knownTerms = perObject(({ terms }: Nominal) =>
  keepingRecent<Terms>(Math.max(FEWEST_KEPT, KEPT_NUMBERS / terms.length)),
);

function termsAt(nominal: Nominal, tilting: Tilting): Terms {
  const { log, folds } = nominal;
  return knownTerms(nominal)(JSON.stringify(tilting), () => {
    const terms = new Float64Array(nominal.terms.length);
    const { weight } = lossSampleOf(log);
    const plugIn = sum(folds, (fold) => fold.addTerms(terms, tilting)) / weight;
    return { terms, mean: (meanOver(log, terms) * log.totalWeight) / weight, plugIn };
  });
}
