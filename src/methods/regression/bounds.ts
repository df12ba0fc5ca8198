import { least } from 'd3-array';

import { perObject } from '../../model/memo.js';
import { opposite, type Range, type Sign, signOf } from '../../model/objective.js';
import { NO_TILT, tiltAt } from '../lasting/tilt.js';
import type { Query, Question, ScoredBound } from '../method.js';
import { type Fitted, problemOf } from './fitted.js';
import { type Confounding, lawsOf } from './laws.js';
import { type Exposure, exposuresOf, meanOver, type Nominal } from './nominal.js';
import { recent } from './recent.js';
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
export async function scoredBound(fitted: Fitted, query: Query, isFresh: boolean): Promise<ScoredBound> {
  const { log } = fitted;
  const sign = signOf(query.side);
  const problem = problemOf(fitted, query.policy, query.objective);
  const nominal = await problem.nominal(sign);
  const other = await problem.nominal(signOf(opposite(query.side)));
  const confounding = confoundingOf(nominal, query, isFresh, sign);
  // Where little rests on missing data, noise can put the two sides' fits in the wrong order.
  const scores = (sign * (other.value - nominal.value) < 0 ? other : nominal).terms.slice();
  if (confounding.tilt !== NO_TILT) {
    const { terms } = lossOf(nominal, confounding, query);
    for (let episode = 0; episode < scores.length; episode++) scores[episode] += sign * terms[episode];
  }
  const estimate = meanOver(log, scores);
  // Spread weight corrects the regressions only stratum by stratum. The rest of their error shows in no term.
  const allowance = Math.sqrt(1 + nominal.spreadShare);
  for (let episode = 0; episode < scores.length; episode++) {
    scores[episode] = (allowance * log.episodeWeight[episode] * (scores[episode] - estimate)) / log.totalWeight;
  }
  const { possible } = nominal.stages[0];
  return { value: within(possible, estimate), scores, imagined: imaginedRow(nominal, confounding), possible };
}

/** The regressions' own bounds from each episode's start, which no weight has corrected. */
export async function episodeBounds(
  fitted: Fitted,
  question: Question,
  isFresh: boolean,
): Promise<{ lower: Float64Array; upper: Float64Array }> {
  const side = async (sign: Sign): Promise<Float64Array> => {
    const nominal = await problemOf(fitted, question.policy, question.objective).nominal(sign);
    const { log, stages, folds } = nominal;
    const confounding = confoundingOf(nominal, question, isFresh, sign);
    const values = nominal.predicted.slice();
    for (const { fits } of folds) {
      const [plain, worst] = [NO_TILT, confounding.tilt].map(
        (tilt) => lawsOf(stages, fits, { ...confounding, tilt })[0],
      );
      for (const row of fits[0].heldOut) {
        values[log.episode[stages[0].rows[row]]] += sign * Math.min(0, worst.meanAt(row) - plain.meanAt(row));
      }
    }
    return values.map((value) => within(stages[0].possible, value));
  };
  return { lower: await side(1), upper: await side(-1) };
}

function confoundingOf(nominal: Nominal, question: Question, isFresh: boolean, sign: Sign): Confounding {
  const { stages } = nominal;
  const { gamma, delta, confoundedSteps = Infinity } = question;
  // A hidden factor acts only through the rows that did not do as the policy does.
  const isExposed = stages.some(
    ({ isAction, step, isTaken }) => isAction && step < confoundedSteps && isTaken.includes(0),
  );
  const tilt = isExposed ? tiltAt({ gamma: Math.min(gamma, STRONGEST), delta }, 0) : NO_TILT;
  // One step leaves nothing for a factor to last into.
  const errors = isFresh && tilt !== NO_TILT && stages.at(-1)!.step > 0 ? valueErrors(nominal) : undefined;
  return { tilt, confoundedSteps, errors, sign };
}

const within = ({ lower, upper }: Range, value: number): number => Math.max(lower, Math.min(upper, value));

/** Each episode's term, in rewards multiplied by the sign. */
interface Terms {
  readonly terms: Float64Array;
  readonly mean: number;
}

/** What the hidden factor adds to each episode's term. Its mean is at most 0. */
function lossOf(nominal: Nominal, confounding: Confounding, question: Question): Terms {
  const weaker = LANDMARKS.filter((gamma) => gamma < question.gamma).map((gamma) =>
    tiltAt({ gamma, delta: question.delta }, 0),
  );
  const own = least(
    [confounding.tilt, ...weaker].map((tilt) => lossAt(nominal, { ...confounding, tilt })),
    ({ mean }) => mean,
  )!;
  // An estimate can stray past no loss, or past that of a model that holds its own. The bound itself cannot.
  if (own.mean > 0) return lossAt(nominal, { ...confounding, tilt: NO_TILT });
  const outer = confounding.errors
    ? lossOf(nominal, { ...confounding, errors: undefined }, question)
    : lossAt(nominal, { ...confounding, tilt: ANY_TILT });
  return own.mean < outer.mean && outer.mean < 0 ? outer : own;
}

function lossAt(nominal: Nominal, confounding: Confounding): Terms {
  const [worst, plain] = [termsAt(nominal, confounding), termsAt(nominal, { ...confounding, tilt: NO_TILT })];
  return { terms: worst.terms.map((term, episode) => term - plain.terms[episode]), mean: worst.mean - plain.mean };
}

const knownTerms = perObject(({ terms }: Nominal) => recent<Terms>(Math.max(FEWEST_KEPT, KEPT_NUMBERS / terms.length)));

function termsAt(nominal: Nominal, confounding: Confounding): Terms {
  const { log, stages, folds } = nominal;
  return knownTerms(nominal)(JSON.stringify(confounding), () => {
    const terms = new Float64Array(nominal.terms.length);
    for (const { fits, weights } of folds) addTiltedTerms(log, lawsOf(stages, fits, confounding), weights, terms);
    return { terms, mean: meanOver(log, terms) };
  });
}

const exposures = perObject((_nominal: Nominal): Partial<Record<Sign, Exposure[]>> => ({}));

/** One more row among an arm's n has the weight 1/(n + 1), and up to b times that for the rows that it stands in for. */
function imaginedRow(nominal: Nominal, { tilt, confoundedSteps, sign }: Confounding): number {
  return (exposures(nominal)[sign] ??= exposuresOf(nominal, sign)).reduce((most, { stage, stake, rows, chance }) => {
    const { isAction, step } = nominal.stages[stage];
    const others = Math.min(1, (isAction && step < confoundedSteps ? tilt.b : 1) / (rows + 1));
    return Math.max(most, stake * (chance / (rows + 1) + (1 - chance) * others));
  }, 0);
}
