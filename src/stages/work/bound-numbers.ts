import type { NamedNumbers } from '../../engine/sheet.js';
import { whereTheyDiffer } from '../../inference/contrast.js';
import { needsReplicates, spreadOf } from '../../inference/spread.js';
import type { Method, Query, Question, Sample, ScoredBound } from '../../methods/method.js';
import { fitted } from '../../methods/sample.js';
import { perObject } from '../../model/memo.js';
import { opposite, type Side } from '../../model/objective.js';
import { isCurrentPractice, type Policy } from '../../model/policy.js';

// A cell's result is named numbers. Those with a tab in their names serve its interval, and never become columns:
// `NAME<tab>PART` is one part of the sampling law of NAME.
export const HIDDEN = '\t';
/** Present where a cell's interval needs no resamples. */
export const SCORES_SERVE = `${HIDDEN}scores serve`;

interface Wanted {
  readonly question: Question;
  readonly baseline?: Policy;
  readonly side?: Side | 'both';
  readonly scored: boolean;
}

/** A method's bounds on one sample, the gain over a baseline and, if `scored`, the sampling law of each. */
export async function boundNumbers(method: Method, sample: Sample, wanted: Wanted): Promise<NamedNumbers> {
  const { question, baseline, side: sides = 'both', scored } = wanted;
  const numbers: Record<string, number> = {};
  let gap: number | undefined;
  const boundOf = (policy: Policy, side: Side): Promise<ScoredBound> =>
    (isCurrentPractice(policy) ? practiceBound : solve)(method, sample, { ...question, policy, side }, scored);

  let scoresServe = scored;
  const record = (name: string, side: Side, bound: ScoredBound, less?: ScoredBound): void => {
    numbers[name] = bound.value - (less?.value ?? 0);
    if (bound.gap !== undefined) gap = Math.max(gap ?? 0, bound.gap);
    if (!scored) return;
    const spread = spreadOf({ ...question, side }, sample.episodes!, bound, less);
    for (const part in spread) numbers[name + HIDDEN + part] = spread[part];
    // Refitting a regression for every resample would take hours.
    scoresServe &&= !needsReplicates(spread) || (method.family === 'regression' && bound.scores !== undefined);
  };

  for (const side of sides === 'both' ? (['lower', 'upper'] as const) : [sides]) {
    const bound = await boundOf(question.policy, side);
    record(side, side, bound);
    if (!baseline) continue;
    const [own, rival] = whereTheyDiffer(question.policy, baseline, question.objective, sample.episodes);
    const gain = own === question.policy ? bound : await boundOf(own, side);
    record(side === 'lower' ? 'gainLower' : 'gainUpper', side, gain, await boundOf(rival, opposite(side)));
  }
  return { ...numbers, gap, [SCORES_SERVE]: scoresServe ? 1 : undefined };
}

async function solve(method: Method, sample: Sample, query: Query, scored: boolean): Promise<ScoredBound> {
  const fit = await fitted(method, sample);
  return scored && method.scores ? method.scores(fit, query) : method.bound(fit, query);
}

const practiceBounds = perObject((_sample: Sample) => new Map<string, Promise<ScoredBound>>());

/** No hidden factor biases current practice, so one bound for each side serves every Γ and Δ. */
function practiceBound(asked: Method, sample: Sample, query: Query, scored: boolean): Promise<ScoredBound> {
  const method = asked.fresh ?? asked;
  const known = practiceBounds(sample);
  const key = JSON.stringify([method.name, query.side, query.objective, scored]);
  if (!known.has(key)) known.set(key, solve(method, sample, { ...query, gamma: 1, delta: Infinity }, scored));
  return known.get(key)!;
}
