import { createEngine } from '../../engine/engine.js';
import type { Answer, Bounder, Point } from '../../inference/bounder.js';
import { changesOf } from '../../inference/changes.js';
import type { Assessment, Benchmark, BoundRow, Compared, Estimate } from '../../inference/evaluation.js';
import { unitCount } from '../../inference/resample.js';
import { Comparison, type Grid } from '../../inference/verdict.js';
import { METHODS } from '../../methods/index.js';
import { dataSample } from '../../methods/sample.js';
import { mergeIdentical } from '../../model/merge.js';
import { ROUNDING } from '../../model/objective.js';
import { currentPractice, type NamedPolicy } from '../../model/policy.js';
import type { Fit } from './choose-fit.js';
import { ownValues } from './choose-method.js';
import type { Evidence } from './evidence.js';
import { inspector } from './inspect.js';
import { outcomeOf } from './outcome.js';
import type { EvaluateOptions, Settings } from './settings.js';
import { stageBounders } from './stage-bounder.js';
import { hasFixedFollowUp } from './time.js';

/** Threads need their own copy of a log, which past this many rows costs more memory than they save time. */
const MOST_THREADED_ROWS = 2_000_000;

/** One policy against the baseline, under the hidden factor asked for and, beside a lasting one, under a fresh one. */
interface Contest {
  readonly main: Comparison;
  readonly fresh?: Comparison;
}

/** Every number that `evaluate` gives about some policies, once the files are read and the fit is chosen. */
export async function assess(
  evidence: Evidence,
  fit: Fit,
  settings: Settings,
  options: EvaluateOptions,
): Promise<Omit<Assessment, 'data'>> {
  const { method, source, objective } = fit;
  const sample = dataSample(source, [settings.seed]);
  const { episodes } = sample;
  const { labels } = evidence.data;
  const practice = { name: 'current practice', ...currentPractice(labels.states.length) };
  const baseline = evidence.baseline ?? practice;
  const outcome = outcomeOf(sample, objective, settings);
  const delta = settings.delta.at(-1)!;

  const isTables = method.family === 'tables' && METHODS.includes(method);
  // Each thread would fit a regression again.
  const workers = isTables && (episodes?.state.length ?? 0) <= MOST_THREADED_ROWS ? options.workers : 1;
  const engine = createEngine({ workers });
  try {
    const merged = isTables && 'patterns' in source ? mergeIdentical(source) : source;
    const policies = [practice, baseline, ...evidence.policies];
    const bounderOf = stageBounders({ ...fit, source: merged }, policies, settings, engine);
    const bounder = bounderOf(method, baseline);
    const freshBounder = method.fresh && bounderOf(method.fresh, baseline);

    const [logged] = await bounderOf(method, practice).withIntervals([{ policy: practice, gamma: 1, delta }]);
    const baselineGrid = evidence.baseline && (await gridOf(bounderOf(method, practice), baseline, settings));
    const tie = ROUNDING * (evidence.scale + Math.abs(logged.lower));
    const compare = async (by: Bounder, policy: NamedPolicy): Promise<Comparison> =>
      new Comparison(by, await gridOf(by, policy, settings), outcome.better, tie);
    const contests: Contest[] = [];
    for (const policy of evidence.policies) {
      contests.push({
        main: await compare(bounder, policy),
        fresh: freshBounder && (await compare(freshBounder, policy)),
      });
    }

    const inspect = await inspector(evidence, fit, settings);
    const comparisons = contests.map(({ main }) => main);
    const benchmarks = await inspect.benchmarks(bounder, comparisons);
    const verdictOf = async ({ main, fresh }: Contest): Promise<Assessment['verdicts'][number]> => ({
      policy: main.policy.name,
      verdict: main.verdict,
      cause: main.cause,
      ...(await main.tipping(delta)),
      fresh: await fresh?.tipping(delta),
      nominal: { ...compared(main.grid[0]), baseline: estimate(baselineGrid?.[0] ?? logged) },
      changes: options.brief ? undefined : changesOf(main.policy, baseline, sample, labels),
      frontier: [],
    });
    const verdicts = [];
    for (const contest of contests) {
      const verdict = await verdictOf(contest);
      verdicts.push({ ...verdict, ...(await plotted(contest.main, verdict, benchmarks, fit, delta, options)) });
    }
    if (options.onDetails) options.onDetails(await inspect.details());

    const units = episodes && unitCount(episodes);
    const { bootstrap: replicates, level, seed, confoundedSteps, binary } = settings;
    const noIntervals = !units ? 'table' : replicates === 0 ? 'switched off' : units < 2 ? 'one unit' : undefined;
    return {
      version: 2,
      hidden: method.hidden,
      fit: method.family,
      fitReason: fit.reason,
      method: method.name,
      assumptions: method.assumptions?.(ownValues(settings, method)) ?? [],
      steadyState: method.perStep === true,
      binary,
      confoundedSteps: confoundedSteps === Infinity ? undefined : confoundedSteps,
      ...objective,
      time: method.family === 'tables' ? source.time : 'per-step',
      outcome,
      baseline: evidence.baseline?.name,
      bootstrap: noIntervals ? undefined : { replicates, level, clusters: episodes!.cluster && units },
      noIntervals,
      seed,
      logged: estimate(logged),
      bounds: contests
        .flatMap((contest) => rowsOf(contest, baselineGrid))
        .filter(({ gamma }) => settings.gamma.includes(gamma)),
      verdicts,
      benchmarks,
      diagnostics: {
        markov: fit.markov,
        units,
        fixedFollowUp: episodes !== undefined && hasFixedFollowUp(episodes, objective.horizon),
        policies: await inspect.diagnostics(comparisons),
      },
      verification: settings.verify ? await inspect.verification() : undefined,
    };
  } finally {
    await engine.close();
  }
}

/** The grid asked for, with Γ = 1 in front. */
async function gridOf(bounder: Bounder, policy: NamedPolicy, axes: Settings): Promise<Grid> {
  const gammas = [...new Set([1, ...axes.gamma])];
  const points = gammas.flatMap((gamma) => axes.delta.map((delta): Point => ({ policy, gamma, delta })));
  return (await bounder.withIntervals(points)).map((answer, index) => ({ ...points[index], ...answer }));
}

function rowsOf({ main, fresh }: Contest, baseline?: Grid): BoundRow[] {
  return main.grid.map(({ policy, gamma, delta, ...answer }, index) => ({
    policy: policy.name,
    gamma,
    delta,
    ...compared(answer),
    baseline: baseline && estimate(baseline[index]),
    fresh: fresh && compared(fresh.grid[index]),
    gap: answer.gap > ROUNDING * Math.abs(answer.lower) ? answer.gap : undefined,
  }));
}

/** The parts of a verdict that only some outputs show. */
async function plotted(
  comparison: Comparison,
  { tippingGamma, tippingGammaCi = tippingGamma }: Assessment['verdicts'][number],
  benchmarks: readonly Benchmark[],
  { method, objective }: Fit,
  delta: number,
  { brief, surface }: EvaluateOptions,
): Promise<Partial<Assessment['verdicts'][number]>> {
  const hasDelta = 'delta' in method.parameters;
  const landmarks = [2 * tippingGamma, ...benchmarks.map(({ gamma }) => 1.25 * gamma.yardstick)].filter(
    Number.isFinite,
  );
  const hasHorizons = objective.horizon > 1 && objective.horizon < Infinity;
  const shown = tippingGammaCi > 1 && tippingGammaCi < Infinity ? tippingGammaCi : 1.5;
  return {
    frontier: hasDelta && !brief ? await comparison.frontier({ delta, gamma: tippingGamma }) : [],
    surface: hasDelta && surface ? await comparison.surface(Math.min(100, Math.max(4, ...landmarks))) : undefined,
    overHorizon: hasHorizons && surface ? await comparison.overHorizon(objective.horizon, shown, delta) : undefined,
  };
}

function estimate({ lower, upper, ciLower, ciUpper }: Answer): Estimate {
  return { lower, upper, ciLower, ciUpper };
}

function compared(answer: Answer): Compared {
  return { ...estimate(answer), gain: answer.gain };
}
