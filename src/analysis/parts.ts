// The same comparison for a part of the question: one group of the episodes, or an earlier horizon.
import { cross, groups } from 'd3-array';

import { clustersIn } from '../inference/clusters.js';
import type { ScoredEstimate } from '../inference/estimate.js';
import { sampleEstimator } from '../inference/estimator.js';
import type { Assessment, Estimate, Heterogeneity, PartResult } from '../inference/evaluation.js';
import { gainOf } from '../inference/gain.js';
import { heterogeneityP } from '../inference/heterogeneity.js';
import type { Answer, Bounder, Grid } from '../inference/verdict.js';
import { inBoth } from '../model/group.js';
import type { Side } from '../model/objective.js';
import { chooseFit } from './choose-fit.js';
import { compare } from './compare.js';
import type { Inquiry } from './inquiry.js';
import { nominalQuestion } from './inspect.js';
import { openStages, type Stages } from './stage-bounder.js';

/** The results of `--by`. Their intervals hold together, so the chance of any false verdict is that of one alone. */
export async function groupsPart(
  inquiry: Inquiry,
  stages: Stages,
): Promise<Pick<Assessment, 'groups' | 'groupLevel' | 'heterogeneity'>> {
  const { method, groups: asked, settings, sample } = inquiry;
  if (asked.levels.length === 0) return {};
  const groupLevel = 1 - (1 - settings.level) / asked.levels.length;
  const results = [];
  for (const [group, { by, level, episodes }] of asked.levels.entries()) {
    const bounder = stages.bounder(method, { group, level: groupLevel });
    results.push({ by, level, episodes, ...(await partOf(inquiry, bounder)) });
  }
  const isSampled = sample.episodes !== undefined && results[0].logged.ciLower !== undefined;
  return { groups: results, ...(isSampled && { groupLevel, heterogeneity: await heterogeneityOf(inquiry) }) };
}

async function heterogeneityOf(inquiry: Inquiry): Promise<Heterogeneity[]> {
  const { method, sample, groups: asked, policies, practice, baseline = practice } = inquiry;
  const episodes = sample.episodes!;
  const everybody = sampleEstimator(method, sample, true, asked.among?.group);
  const tests = [];
  for (const [[by, levels], policy] of cross(
    groups(asked.levels, (own) => own.by),
    policies,
  )) {
    const gains = [];
    for (const { group } of levels) {
      const estimator = everybody.within(group);
      const gainOn = async (side: Side): Promise<ScoredEstimate> => {
        const query = { ...nominalQuestion(inquiry, policy), side };
        return gainOf(estimator, query, await estimator.estimate(query), baseline);
      };
      const clusters = clustersIn(episodes, inBoth(asked.among?.group, group, episodes));
      gains.push({ lower: await gainOn('lower'), upper: await gainOn('upper'), clusters });
    }
    tests.push({ by, policy: policy.name, pValue: heterogeneityP(gains, episodes) });
  }
  return tests;
}

/** The result at each horizon, by the fit that was chosen for the last, whose result is `last`. */
export async function curveOf(inquiry: Inquiry, last: PartResult): Promise<Assessment['curve']> {
  const { curve: horizons } = inquiry.settings;
  if (!horizons) return undefined;
  const curve = [];
  for (const horizon of horizons.slice(0, -1)) {
    const earlier = until(inquiry, horizon);
    const stages = openStages(earlier);
    try {
      curve.push({ horizon, ...(await partOf(earlier, stages.bounder(earlier.method))) });
    } finally {
      await stages.close();
    }
  }
  return [...curve, { horizon: horizons.at(-1)!, ...last }];
}

/** Choosing the same fit again runs its checks at that horizon. */
function until(inquiry: Inquiry, horizon: number): Inquiry {
  // Each follow-up time has its own outcomes, and its own subjects censored before it.
  const evidence = inquiry.followedTo?.(horizon) ?? inquiry;
  const names = inquiry.policies.map(({ name }) => name);
  const { method, settings } = inquiry;
  const fit = chooseFit(evidence, { ...settings, horizon }, { family: method.family, methodOf: () => method });
  return { ...inquiry, ...evidence, ...fit, policies: evidence.policies.filter(({ name }) => names.includes(name)) };
}

async function partOf(inquiry: Inquiry, bounder: Bounder): Promise<PartResult> {
  const { settings, options } = inquiry;
  const asked = options.summaryOnly ? { ...inquiry, settings: { ...settings, gamma: [1] } } : inquiry;
  const { comparisons, part } = await compare(asked, bounder, widening);
  const delta = settings.delta.at(-1)!;
  const tippings = [];
  for (const comparison of comparisons) tippings.push(await comparison.roughTipping(delta));
  return part(tippings);
}

/** In a small group, noise can narrow a bound as Γ grows. What holds at one Γ holds at any larger, so none may. */
function widening(grid: Grid): Grid {
  const around = (own: Estimate, inner: Estimate): Estimate => ({
    lower: Math.min(own.lower, inner.lower, inner.upper),
    upper: Math.max(own.upper, inner.lower, inner.upper),
    ciLower: own.ciLower === undefined ? undefined : Math.min(own.ciLower, inner.ciLower!),
    ciUpper: own.ciUpper === undefined ? undefined : Math.max(own.ciUpper, inner.ciUpper!),
  });
  const weaker = new Map<number, Answer>();
  return grid.map((own) => {
    const inner = weaker.get(own.delta) ?? own;
    const ratio = own.ratio && around(own.ratio, inner.ratio!);
    weaker.set(own.delta, { ...own, ...around(own, inner), gain: around(own.gain, inner.gain), ratio });
    return weaker.get(own.delta)!;
  });
}
