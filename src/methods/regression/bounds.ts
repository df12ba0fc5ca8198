import { perObject } from '../../model/memo.js';
import { type Range, type Sign, signOf } from '../../model/objective.js';
import { NO_TILT, tiltAt } from '../lasting/tilt.js';
import type { Query, Question, ScoredBound } from '../method.js';
import { type Fitted, problemOf } from './fitted.js';
import { type Confounding, Laws } from './laws.js';
import { type Exposure, exposuresOf, meanOver, type Nominal } from './nominal.js';
import { addTiltedTerms } from './tilted-terms.js';

/** Past this Γ nothing changes, and infinity would give 0 · ∞. */
const STRONGEST = 1e9;

/** What a hidden factor gives each episode, in rewards multiplied by the sign. */
interface Tilted {
  readonly terms: Float64Array;
  readonly predicted: Float64Array;
}

/**
 * The doubly robust value, plus what the hidden factor takes from it. That loss is the difference between two passes
 * over the same laws, with and without the factor, so the laws' coarseness cancels and the bounds meet at Γ = 1.
 */
export async function scoredBound(fitted: Fitted, query: Query, isFresh: boolean): Promise<ScoredBound> {
  const { log } = fitted;
  const sign = signOf(query.side);
  const nominal = await problemOf(fitted, query.policy, query.objective).nominal(sign);
  const confounding = confoundingOf(query, isFresh, sign);
  const terms = withLoss(nominal, confounding, 'terms');
  const estimate = meanOver(log, terms);
  for (let episode = 0; episode < terms.length; episode++) {
    terms[episode] = (log.episodeWeight[episode] * (terms[episode] - estimate)) / log.totalWeight;
  }
  const { possible } = nominal.stages[0];
  const value = within(possible, outermost(sign, estimate, meanOver(log, nominal.terms)));
  return { value, scores: terms, imagined: imaginedRow(nominal, confounding), possible };
}

/** The regressions' own bounds from each episode's start, which no weight has corrected. */
export async function episodeBounds(
  fitted: Fitted,
  question: Question,
  isFresh: boolean,
): Promise<{ lower: Float64Array; upper: Float64Array }> {
  const side = async (sign: Sign): Promise<Float64Array> => {
    const nominal = await problemOf(fitted, question.policy, question.objective).nominal(sign);
    return withLoss(nominal, confoundingOf(question, isFresh, sign), 'predicted').map((value, episode) =>
      within(nominal.stages[0].possible, outermost(sign, value, nominal.predicted[episode])),
    );
  };
  return { lower: await side(1), upper: await side(-1) };
}

function confoundingOf(
  { gamma, delta, confoundedSteps = Infinity }: Question,
  isFresh: boolean,
  sign: Sign,
): Confounding {
  return { tilt: tiltAt({ gamma: Math.min(gamma, STRONGEST), delta }, 0), confoundedSteps, isFresh, sign };
}

const within = ({ lower, upper }: Range, value: number): number => Math.max(lower, Math.min(upper, value));
const outermost = (sign: Sign, one: number, other: number): number => (sign > 0 ? Math.min : Math.max)(one, other);

const untilted = perObject((_: Nominal) => new Map<string, Tilted>());

function withLoss(nominal: Nominal, confounding: Confounding, figure: keyof Tilted): Float64Array {
  const { tilt, confoundedSteps, isFresh, sign } = confounding;
  const values = nominal[figure].slice();
  const isExposed = nominal.stages.some(
    ({ isAction, step, isTaken }) => isAction && step < confoundedSteps && isTaken.includes(0),
  );
  if (tilt.b === 1 || !isExposed) return values;
  const [known, key] = [untilted(nominal), `${isFresh} ${sign}`];
  if (!known.has(key)) known.set(key, tilted(nominal, { ...confounding, tilt: NO_TILT }));
  const [plain, worst] = [known.get(key)![figure], tilted(nominal, confounding)[figure]];
  for (let episode = 0; episode < values.length; episode++) values[episode] += sign * (worst[episode] - plain[episode]);
  return values;
}

function tilted({ log, stages, folds }: Nominal, confounding: Confounding): Tilted {
  const [terms, predicted] = [0, 1].map(() => new Float64Array(log.episodeWeight.length));
  for (const { fits, weights } of folds) {
    const laws = new Laws(log, stages, fits, confounding);
    addTiltedTerms(log, laws, weights, terms);
    for (const row of fits[0].heldOut) predicted[log.episode[stages[0].rows[row]]] = laws.meanAt(0, row);
  }
  return { terms, predicted };
}

const exposures = perObject((_: Nominal): Partial<Record<Sign, Exposure[]>> => ({}));

/** One more row among an arm's n has the weight 1/(n + 1), and up to b times that for the rows that it stands in for. */
function imaginedRow(nominal: Nominal, { tilt, confoundedSteps, sign }: Confounding): number {
  return (exposures(nominal)[sign] ??= exposuresOf(nominal, sign)).reduce((most, { stage, stake, rows, chance }) => {
    const { isAction, step } = nominal.stages[stage];
    const others = Math.min(1, (isAction && step < confoundedSteps ? tilt.b : 1) / (rows + 1));
    return Math.max(most, stake * (chance / (rows + 1) + (1 - chance) * others));
  }, 0);
}
