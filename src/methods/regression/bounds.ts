import { least } from 'd3-array';

import { perObject } from '../../model/memo.js';
import { opposite, type Range, type Sign, signOf } from '../../model/objective.js';
import { NO_TILT, tiltAt } from '../lasting/tilt.js';
import type { Query, Question, ScoredBound } from '../method.js';
import { type Fitted, keepingRecent, nominalsOf } from './fitted.js';
import { imaginedMove } from './imagined-row.js';
import { type Tilting, lawsOf } from './laws.js';
import { meanOver, type Nominal } from './nominal.js';
import { addTiltedTerms } from './tilted-terms.js';
import { valueErrors } from './value-errors.js';

/** Past this Γ nothing changes, and infinity would give 0 · ∞. */
const STRONGEST = 1e9;
/** Noise can make a bound narrow as Γ grows, so each is kept at least as wide as those at these smaller Γ. */
const LANDMARKS = [2, 3, 5, 10];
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
  const scores = (sign * (other.value - nominal.value) < 0 ? other : nominal).terms.slice();
  if (tilting.tilt !== NO_TILT) {
    const { worst, plain } = lossOf(nominal, tilting, query);
    for (let episode = 0; episode < scores.length; episode++)
      scores[episode] += sign * (worst[episode] - plain[episode]);
  }
  const estimate = meanOver(log, scores);
  // Spread weight corrects the regressions only stratum by stratum. The rest of their error shows in no term.
  const allowance = Math.sqrt(1 + nominal.spreadShare);
  for (let episode = 0; episode < scores.length; episode++) {
    scores[episode] = (allowance * log.episodeWeight[episode] * (scores[episode] - estimate)) / log.totalWeight;
  }
  const { possible } = nominal.phases[0];
  return { value: within(possible, estimate), scores, imagined: imaginedMove(nominal, query.side, tilting), possible };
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
    const values = nominal.predicted.slice();
    for (const { fits } of folds) {
      const [plain, worst] = [NO_TILT, tilting.tilt].map((tilt) => lawsOf(phases, fits, { ...tilting, tilt })[0]);
      for (const row of fits[0].heldOut) {
        values[log.episode[phases[0].rows[row]]] +=
          sign * Math.min(0, worst.momentsAt(row).mean - plain.momentsAt(row).mean);
      }
    }
    return values.map((value) => within(phases[0].possible, value));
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

/** Each episode's term, in rewards multiplied by the sign. */
interface Terms {
  readonly terms: Float64Array;
  readonly mean: number;
}

/** The terms with and without a hidden factor, and their mean difference. */
interface Loss {
  readonly worst: Float64Array;
  readonly plain: Float64Array;
  readonly mean: number;
}

function lossOf(nominal: Nominal, tilting: Tilting, question: Question): Loss {
  const weaker = LANDMARKS.filter((gamma) => gamma < question.gamma).map((gamma) =>
    tiltAt({ gamma, delta: question.delta }, 0),
  );
  const own = least(
    [tilting.tilt, ...weaker].map((tilt) => lossAt(nominal, { ...tilting, tilt })),
    ({ mean }) => mean,
  )!;
  // An estimate can stray past no loss, a fresh one past the lasting, and that past Γ = ∞. A bound cannot.
  if (own.mean > 0) return lossAt(nominal, { ...tilting, tilt: NO_TILT });
  const outer = tilting.errors
    ? lossOf(nominal, { ...tilting, errors: undefined }, question)
    : lossAt(nominal, { ...tilting, tilt: ANY_TILT });
  return own.mean < outer.mean && outer.mean < 0 ? outer : own;
}

function lossAt(nominal: Nominal, tilting: Tilting): Loss {
  const [worst, plain] = [termsAt(nominal, tilting), termsAt(nominal, { ...tilting, tilt: NO_TILT })];
  return { worst: worst.terms, plain: plain.terms, mean: worst.mean - plain.mean };
}

const knownTerms = perObject(({ terms }: Nominal) =>
  keepingRecent<Terms>(Math.max(FEWEST_KEPT, KEPT_NUMBERS / terms.length)),
);

function termsAt(nominal: Nominal, tilting: Tilting): Terms {
  const { log, phases, folds } = nominal;
  return knownTerms(nominal)(JSON.stringify(tilting), () => {
    const terms = new Float64Array(nominal.terms.length);
    for (const { fits, weights } of folds) addTiltedTerms(log, lawsOf(phases, fits, tilting), weights, terms);
    return { terms, mean: meanOver(log, terms) };
  });
}
