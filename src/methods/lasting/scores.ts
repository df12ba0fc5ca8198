// Each episode's first-order effect on the lasting bound, from one forward pass over the laws of the backward one.
import { max } from 'd3-array';

import { signOf } from '../../model/objective.js';
import { episodeScores } from '../../model/influence.js';
import type { IndexedLog } from '../../model/tabulate.js';
import type { Query, Sample, ScoredBound } from '../method.js';
import { STATE_OFFSET } from '../tables/branches.js';
import { possibleValues } from '../tables/extremes.js';
import { resampledBound, scoredBound } from '../tables/scores.js';
import { type NoisyLaws, withNoise, withoutNoise } from './allowance.js';
import { equalsFresh, solve } from './bound.js';
import { choosePlan } from './choice.js';
import { ForwardPass } from './forward.js';
import { means } from './laws.js';
import type { Plan } from './plan.js';
import { lastLaws, stepsBack } from './recursion.js';
import { perOutcome } from './rewards.js';
import { type Strengths, tiltAt } from './tilt.js';

/** Past this many numbers, only every so many steps' laws are kept, and the rest are worked out again. */
const MOST_KEPT = 2 ** 22;

export function scoredLasting(sample: Sample, query: Query, mostKept = MOST_KEPT): ScoredBound {
  const { model, log } = sample;
  if (equalsFresh(model, query)) return scoredBound(sample, query, query);
  const { plan: own, forScores: plan = own } = choosePlan(model, query);
  const trail = plan && new Trail(log!, plan, query, mostKept);
  const { bound, exponential } = solve(model, query, plan === own ? trail?.at(0).laws : undefined);
  if (!plan || !trail || exponential) return resampledBound(bound, sample, query);
  const { laws } = trail.at(0);
  const pass = new ForwardPass(log!, plan, laws);
  for (let step = 0; step < plan.stages.length; step++)
    pass.take(step, tiltAt(query, step), trail.at(step), trail.at(step + 1).laws);

  const falls = new Map(
    Array.from(pass.accounts, ([table, { moves, entry, action }]) => [
      table,
      { outcome: perOutcome(table, moves, entry), action },
    ]),
  );
  const scores = episodeScores(log!, model, falls, means(laws, -1).subarray(STATE_OFFSET));
  const possible = possibleValues(model, query.objective);
  const sign = signOf(query.side);
  const room = Math.max(0, sign * (bound.value - possible[query.side]));
  const each =
    Math.min(pass.allowance, room) / (log!.episodes.copies?.reduce((sum, count) => sum + count) ?? scores.length);
  for (let episode = 0; episode < scores.length; episode++) scores[episode] = -sign * (scores[episode] + each);
  const imagined = max(
    [pass.imaginedWithNoData, ...Array.from(pass.accounts.values(), (account) => account.imagined)],
    (all) => max(all),
  );
  return { ...bound, scores, imagined: Math.min(room, Math.max(0, imagined ?? 0)), possible };
}

/** The backward pass, kept for the forward one. */
class Trail {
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
      size += noisy.bias.length;
      if (size <= mostKept || step % stride === 0) this.kept[step] = noisy;
    }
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
