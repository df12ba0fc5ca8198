import { least, sum } from 'd3-array';

import { perObject } from '../../model/memo.js';
import { opposite, type Range, type Sign, signOf } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import type { Query, Question, ScoredBound } from '../method.js';
import { isConfounded } from '../tables/problem.js';
import { type Fitted, keepingRecent, nominalsOf } from './fitted.js';
import { imaginedMove } from './imagined-row.js';
import { STRONGEST, type Tilting, untilted } from './laws.js';
import { lossSampleOf } from './loss-sample.js';
import type { Nominal } from './nominal.js';
import { hasMovers } from './offers.js';
import { askedAbout, type OrderedLog } from './ordered-log.js';
import { partedNominalsOf } from './parted.js';
import { valueErrors } from './value-errors.js';

/** Noise can make a bound narrow as Γ grows, so each is kept at least as wide as those at these smaller Γ. */
const LANDMARKS = [2, 3, 5, 10];
/** Where few rows follow the policy, their weights can cancel a loss by chance. It stays at least this share of the laws' own. */
const LEAST_OF_PLUG_IN = 0.5;

/** The terms that are remembered for each policy hold about this many numbers in all. */
const KEPT_NUMBERS = 2 ** 24;
const FEWEST_KEPT = 20;

/**
 * The doubly robust value, plus what the hidden factor takes from it. That loss is the difference between two passes
 * over the same laws, with and without the factor, so the laws' coarseness cancels and the bounds meet at Γ = 1.
 * With a `rival`, it is the loss of what the policy earns from where the two first differ.
 */
export async function regressionBound(
  fitted: Fitted,
  query: Query,
  isFresh: boolean,
  rival?: Policy,
): Promise<ScoredBound> {
  const { log } = fitted;
  const sign = signOf(query.side);
  const nominals = await nominalsOf(fitted, query.policy, query.objective);
  const [nominal, other] = [nominals[query.side], nominals[opposite(query.side)]];
  const tilting = tiltingOf(nominal, query, isFresh, sign);
  // Where little rests on missing data, noise can put the two sides' fits in the wrong order.
  const outer = sign * (other.value - nominal.value) < 0 ? other : nominal;
  const scores = scoresOf(outer).slice();
  let { value } = outer;
  const unit = log.rewardUnit;
  if (tilting.gamma > 1) {
    const exposed = rival
      ? (await partedNominalsOf(fitted, query.policy, rival, query.objective))[query.side]
      : nominal;
    const loss = lossOf(exposed, tiltingOf(exposed, query, isFresh, sign));
    addScores(scores, log, loss, sign);
    value += sign * loss.mean;
  }
  const { possible } = nominal.phases[0];
  return {
    value: unit * (rival ? value : within(possible, value)),
    scores,
    unexplained: unit * outer.unexplained,
    imagined: unit * imaginedMove(nominal, query.side, tilting),
    possible: rival ? undefined : { lower: unit * possible.lower, upper: unit * possible.upper },
  };
}

/** With no hidden factor. */
const scoresOf = perObject(({ log, terms, value }: Nominal): Float64Array => {
  const { rewardUnit, episodeWeight, totalWeight } = log;
  const [scores, isAsked] = [new Float64Array(terms.length), askedAbout(log)];
  for (let episode = 0; episode < scores.length; episode++) {
    scores[episode] = (rewardUnit * episodeWeight[episode] * (terms[episode] - isAsked[episode] * value)) / totalWeight;
  }
  return scores;
});

function addScores(scores: Float64Array, log: OrderedLog, { worst, plain }: Loss, sign: Sign): void {
  const { sampled, weight } = lossSampleOf(log);
  const isAsked = askedAbout(log);
  for (let place = 0; place < sampled.length; place++) {
    const episode = sampled[place];
    const term = worst.terms[place] - plain.terms[place] - isAsked[episode] * (worst.mean - plain.mean);
    scores[episode] += (sign * log.rewardUnit * log.episodeWeight[episode] * term) / weight;
  }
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
  const isExposed = phases.some((phase) => phase.isAction && isConfounded(question, phase.step) && hasMovers(phase));
  // One step leaves nothing for a factor to last into.
  const errors = isFresh && isExposed && phases.at(-1)!.step > 0 ? valueErrors(nominal) : undefined;
  const tilting = { gamma: Math.min(gamma, STRONGEST), delta, confoundedSteps, errors, sign };
  return isExposed ? tilting : untilted(tilting);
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

function lossOf(nominal: Nominal, tilting: Tilting): Loss {
  const { gamma } = tilting;
  const at = (own: number, delta = tilting.delta): Loss => lossAt(nominal, { ...tilting, gamma: own, delta });
  // At a huge Γ an estimate can stray past that at Γ = ∞, and a fresh one past the lasting one. A bound cannot.
  const own = gamma > LANDMARKS.at(-1)! ? lesser(at(gamma), at(STRONGEST, Infinity)) : at(gamma);
  const weaker = LANDMARKS.filter((landmark) => landmark < gamma).map((landmark) => at(landmark));
  const widest = least([own, ...weaker], ({ mean }) => mean)!;
  return tilting.errors ? lesser(widest, lossOf(nominal, { ...tilting, errors: undefined })) : widest;
}

const lesser = (one: Loss, other: Loss): Loss => (one.mean < other.mean ? other : one);

function lossAt(nominal: Nominal, tilting: Tilting): Loss {
  const [worst, plain] = [termsAt(nominal, tilting), termsAt(nominal, untilted(tilting))];
  return { worst, plain, mean: Math.min(0, worst.mean - plain.mean, LEAST_OF_PLUG_IN * (worst.plugIn - plain.plugIn)) };
}

const knownTerms = perObject(({ log }: Nominal) =>
  keepingRecent<Terms>(Math.max(FEWEST_KEPT, KEPT_NUMBERS / lossSampleOf(log).sampled.length)),
);

function termsAt(nominal: Nominal, tilting: Tilting): Terms {
  const { log, folds } = nominal;
  return knownTerms(nominal)(JSON.stringify(tilting), () => {
    const { sampled, weight } = lossSampleOf(log);
    const terms = new Float64Array(sampled.length);
    const plugIn = sum(folds, (fold) => fold.addTerms(terms, tilting)) / weight;
    let total = 0;
    for (let place = 0; place < terms.length; place++) total += log.episodeWeight[sampled[place]] * terms[place];
    return { terms, mean: total / weight, plugIn };
  });
}
