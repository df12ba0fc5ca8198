// Each episode's first-order effect on the lasting bound, from one forward pass over the laws of the backward one.
import { max, sum } from 'd3-array';

import { perObject } from '../../model/memo.js';
import { signOf } from '../../model/objective.js';
import { episodeScores } from '../../model/influence.js';
import type { IndexedLog } from '../../model/tabulate.js';
import type { Query, Sample, ScoredBound } from '../method.js';
import { STATE_OFFSET } from '../tables/branches.js';
import { possibleValues } from '../tables/extremes.js';
import { scoredBound } from '../tables/scores.js';
import { Accounts } from './accounts.js';
import { type NoisyLaws, withNoise, withoutNoise } from './allowance.js';
import { equalsFresh, solve } from './bound.js';
import { choosePlan } from './choice.js';
import { creditExponential } from './exponential-forward.js';
import { ForwardPass } from './forward.js';
import { type Laws, means } from './laws.js';
import type { Plan } from './plan.js';
import { firstLaws, lastLaws, startMean, stepsBack } from './recursion.js';
import { perOutcome } from './rewards.js';
import { type Strengths, tiltAt } from './tilt.js';

/** Past this many numbers, only every so many steps' laws are kept, and the rest are worked out again. */
const MOST_KEPT = 2 ** 24;
/** An imagined row that moves the bound by less than this many standard errors is not worth measuring more closely. */
const WORTH_A_PASS = 0.5;

export function scoredLasting(sample: Sample, query: Query, mostKept = MOST_KEPT): ScoredBound {
  const { model, log } = sample;
  if (equalsFresh(model, query)) return scoredBound(sample, query, query);
  const { plan: own, forScores: plan = own } = choosePlan(model, query);
  const trailOf = perObject((of: Plan) => new Trail(log!, of, query, mostKept));
  const { bound, exponential } = solve(model, query, own && plan === own ? trailOf(own).first : undefined);
  const accounts = new Accounts(log!, model);
  // With θ = ∞ the bound is the worst path in the log, which no weight moves, and one more row might make anything.
  let imagined = exponential?.theta === Infinity ? Infinity : 0;
  if (!exponential) imagined = creditLaws(accounts, plan!, query, trailOf(plan!));
  else if (exponential.theta < Infinity) creditExponential(accounts, model, query, exponential);
  const startValues = exponential?.values ?? means(trailOf(plan!).first);

  const falls = new Map(
    Array.from(accounts.byTable, ([table, { moves, entry, action }]) => [
      table,
      { outcome: perOutcome(table, moves, entry), action },
    ]),
  );
  const scores = episodeScores(
    log!,
    model,
    falls,
    startValues.subarray(STATE_OFFSET).map((value) => -value),
  );
  const possible = possibleValues(model, query.objective);
  const sign = signOf(query.side);
  const room = Math.max(0, sign * (bound.value - possible[query.side]));
  const each =
    Math.min(accounts.allowance, room) / (log!.episodes.copies?.reduce((sum, count) => sum + count) ?? scores.length);
  let squares = 0;
  for (let episode = 0; episode < scores.length; episode++) {
    squares += scores[episode] * scores[episode];
    scores[episode] = -sign * (scores[episode] + each);
  }

  const { fall, table, ...row } = accounts.mostExposed();
  // Earlier steps magnify the row only until its chance reaches their pivots. Ω overlooks that, and another pass does not.
  const isRefined = !exponential && table && fall > WORTH_A_PASS * Math.sqrt(squares);
  const refined = isRefined
    ? startMean(model, trailOf(plan!).first) -
      startMean(model, firstLaws({ ...plan!, imagined: { table, ...row } }, query))
    : fall;
  return { ...bound, scores, imagined: Math.min(room, Math.max(imagined, Math.min(fall, refined))), possible };
}

/** Returns how far one more row could move the bound where there are no data. */
function creditLaws(accounts: Accounts, plan: Plan, strengths: Strengths, trail: Trail): number {
  const pass = new ForwardPass(accounts, plan, trail.first);
  for (let step = 0; step < plan.stages.length; step++)
    pass.take(step, tiltAt(strengths, step), trail.at(step), trail.at(step + 1).laws);
  return max(pass.imaginedWithNoData)!;
}

/** The backward pass, kept for the forward one. */
class Trail {
  readonly first: Laws;
  private readonly kept: (NoisyLaws | undefined)[];

  constructor(
    private readonly log: IndexedLog,
    private readonly plan: Plan,
    private readonly strengths: Strengths,
    mostKept: number,
  ) {
    const steps = plan.stages.length;
    const stride = Math.ceil(Math.sqrt(steps));
    this.kept = Array.from({ length: steps + 1 }, (_, step) =>
      step === steps ? withoutNoise(lastLaws(plan)) : undefined,
    );
    let size = 0;
    for (const [step, noisy] of this.backFrom(steps)) {
      size += 3 * noisy.bias.length + sum(noisy.mixed, ({ length }) => length);
      if (size <= mostKept || step % stride === 0) this.kept[step] = noisy;
    }
    this.first = this.kept[0]!.laws;
  }

  /** Steps are read in order, and what lies before the last two is dropped. */
  at(wanted: number): NoisyLaws {
    const { kept } = this;
    if (wanted >= 2) kept[wanted - 2] = undefined;
    let end = wanted;
    while (!kept[end]) end++;
    for (const [step, noisy] of end > wanted ? this.backFrom(end) : []) {
      kept[step] = noisy;
      if (step === wanted) break;
    }
    return kept[wanted]!;
  }

  private *backFrom(end: number): Generator<[step: number, noisy: NoisyLaws]> {
    let later = this.kept[end]!;
    for (const backedUp of stepsBack(this.plan, this.strengths, end, later.laws))
      yield [backedUp.step, (later = withNoise(this.log, this.plan, backedUp, later))];
  }
}
