// Each episode's first-order effect on the lasting bound, from one forward pass over the laws of the backward one.
import { episodeScores, withAllowance } from '../../../model/influence.js';
import { signOf } from '../../../model/objective.js';
import { sumOfSquares } from '../../../model/sums.js';
import type { Query, Sample, ScoredBound } from '../../method.js';
import { STATE_OFFSET } from '../../tables/branches.js';
import { possibleValues } from '../../tables/extremes.js';
import { scoredBound } from '../../tables/scores/scores.js';
import { equalsFresh, solveLasting } from '../bound.js';
import { meanReturns, startMean } from '../laws.js';
import { choosePlan } from '../plan/choose.js';
import { plannedValue } from '../recursion.js';
import { Credits } from './credits.js';
import { creditExponential } from './exponential.js';
import { creditLaws } from './forward.js';
import { type Trail, trailOf } from './trail.js';

/** An imagined row that moves the bound by less than this many standard errors is not worth measuring more closely. */
const WORTH_A_PASS = 0.5;

export function scoredLasting(sample: Sample, query: Query, mostKept?: number): ScoredBound {
  const { model } = sample;
  if (equalsFresh(model, query)) return scoredBound(sample, query, query);
  const log = sample.log!;
  const { plan, forScores } = choosePlan(model, query);
  // Without a coarser plan, one backward pass serves the bound and its scores.
  const shared = plan && !forScores ? trailOf(log, plan, query, mostKept) : undefined;
  const { value, gap, values, theta } = solveLasting(model, query, shared?.first);

  const credits = new Credits(log, model);
  let trail: Trail | undefined;
  let leastImagined = 0;
  if (theta === undefined) {
    trail = shared ?? trailOf(log, forScores!, query, mostKept);
    leastImagined = creditLaws(credits, trail);
  } else if (theta < Infinity) creditExponential(credits, model, query, theta);
  // With θ = ∞ the bound is the worst path in the log, which no weight moves, and one more row might make anything.
  else leastImagined = Infinity;
  const startValues = (trail ? meanReturns(trail.first) : values).subarray(STATE_OFFSET);
  const scores = episodeScores(log, model, credits.effects(), startValues);

  const worst = credits.worstRow();
  let { fall } = worst;
  if (trail && worst.row && fall > WORTH_A_PASS * Math.sqrt(sumOfSquares(scores))) {
    // Earlier steps magnify the row only until its chance reaches their pivots. Ω overlooks that, and another pass does not.
    fall = Math.min(fall, startMean(model, trail.first) - plannedValue({ ...trail.plan, imagined: worst.row }, query));
  }
  const sign = signOf(query.side);
  const possible = possibleValues(model, query.objective);
  const room = Math.max(0, value - sign * possible[query.side]);
  return {
    value: sign * value + 0,
    gap,
    scores: withAllowance(scores, log.episodes, Math.min(room, credits.allowance), sign),
    imagined: Math.min(room, Math.max(leastImagined, fall)),
    possible,
  };
}
