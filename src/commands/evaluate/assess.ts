import type { Answer, Bounder, Point } from '../../inference/bounder.js';
import { changesOf } from '../../inference/changes.js';
import type {
  Assessment,
  Benchmark,
  BoundRow,
  Compared,
  Estimate,
  Tipping,
  Verdict,
} from '../../inference/evaluation.js';
import { unitCount } from '../../inference/resample.js';
import { Comparison, type Grid } from '../../inference/verdict.js';
import { dataSample } from '../../methods/sample.js';
import { ROUNDING } from '../../model/objective.js';
import { currentPractice, type NamedPolicy } from '../../model/policy.js';
import type { ChosenFit } from './choose-fit.js';
import type { Evidence } from './evidence.js';
import { inspector } from './inspect.js';
import { premisesOf } from './premises.js';
import type { EvaluateOptions, Settings } from './settings.js';
import { openStages } from './stage-bounder.js';
import { hasFixedFollowUp } from './time.js';

/** One policy against the baseline, under the hidden factor asked for and, beside a lasting one, under a fresh one. */
interface Contest {
  readonly main: Comparison;
  readonly fresh?: Comparison;
}

/** Every number that `evaluate` gives about some policies, once the files are read and the fit is chosen. */
export async function assess(
  evidence: Evidence,
  fit: ChosenFit,
  settings: Settings,
  options: EvaluateOptions,
): Promise<Omit<Assessment, 'data'>> {
  const { method, source, objective } = fit;
  const sample = dataSample(source, [settings.seed]);
  const { episodes } = sample;
  const { labels } = evidence.data;
  const practice = { name: 'current practice', ...currentPractice(labels.states.length) };
  const baseline = evidence.baseline ?? practice;
  const premises = premisesOf(fit, sample, settings);
  const delta = settings.delta.at(-1)!;

  const stages = openStages(fit, [practice, baseline, ...evidence.policies], settings, options.workers);
  try {
    const againstPractice = stages.bounder(method, practice);
    const [logged] = await againstPractice.withIntervals([{ policy: practice, gamma: 1, delta }]);
    const baselineGrid = evidence.baseline && (await gridOf(againstPractice, baseline, settings));
    const tie = ROUNDING * (evidence.scale + Math.abs(logged.lower));
    const [own, beside] = [stages.bounder(method, baseline), method.fresh && stages.bounder(method.fresh, baseline)];
    const { better } = premises.outcome;
    const contests: Contest[] = [];
    for (const policy of evidence.policies) {
      const grid = await gridOf(own, policy, settings);
      contests.push({
        main: new Comparison(own, grid, better, tie),
        fresh: beside && new Comparison(beside, await freshGrid(beside, grid, options), better, tie),
      });
    }

    const inspect = await inspector(evidence, fit, settings, options);
    const comparisons = contests.map(({ main }) => main);
    const benchmarks = await inspect.benchmarks(own, comparisons);
    const verdicts = [];
    for (const { main, fresh } of contests) {
      const [tipping, freshTipping] = await Promise.all([main.tipping(delta), fresh?.tipping(delta)]);
      verdicts.push({
        policy: main.policy.name,
        verdict: main.verdict,
        cause: main.cause,
        ...tipping,
        fresh: freshTipping,
        nominal: { ...compared(main.grid[0]), baseline: estimate(baselineGrid?.[0] ?? logged) },
        changes: options.brief ? undefined : changesOf(main.policy, baseline, sample, labels),
        ...(await plotted(main, tipping, benchmarks, fit, delta, options)),
      });
    }
    if (options.onDetails) options.onDetails(await inspect.details());

    const rows = contests.flatMap((contest) => rowsOf(contest, baselineGrid));
    return {
      ...premises,
      baseline: evidence.baseline?.name,
      logged: estimate(logged),
      bounds: rows.filter(({ gamma }) => settings.gamma.includes(gamma)),
      verdicts,
      benchmarks,
      diagnostics: {
        markov: fit.markov,
        units: episodes && unitCount(episodes),
        fixedFollowUp: episodes !== undefined && hasFixedFollowUp(episodes, objective.horizon),
        policies: await inspect.diagnostics([
          ...comparisons.map(({ grid }) => grid),
          ...(baselineGrid ? [baselineGrid] : []),
        ]),
      },
      verification: settings.verify ? await inspect.verification() : undefined,
    };
  } finally {
    await stages.close();
  }
}

/** The grid asked for, with Γ = 1 in front. */
async function gridOf(bounder: Bounder, policy: NamedPolicy, axes: Settings): Promise<Grid> {
  const gammas = [...new Set([1, ...axes.gamma])];
  const points = gammas.flatMap((gamma) => axes.delta.map((delta): Point => ({ policy, gamma, delta })));
  return (await bounder.withIntervals(points)).map((answer, index) => ({ ...points[index], ...answer }));
}

/** The same points for a fresh factor. At Γ = 1 there is no hidden factor, so those answers stand. */
async function freshGrid(bounder: Bounder, lasting: Grid, { summaryOnly }: EvaluateOptions): Promise<Grid> {
  const points = lasting.flatMap(({ policy, gamma, delta }): Point[] => (gamma > 1 ? [{ policy, gamma, delta }] : []));
  const answers = points.length > 0 ? await bounder[summaryOnly ? 'bounds' : 'withIntervals'](points) : [];
  return [
    ...lasting.filter(({ gamma }) => gamma === 1),
    ...answers.map((answer, at) => ({ ...points[at], ...answer })),
  ];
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
  { tippingGamma, tippingGammaCi = tippingGamma }: Tipping,
  benchmarks: readonly Benchmark[],
  { method, objective }: ChosenFit,
  delta: number,
  { brief, surface }: EvaluateOptions,
): Promise<Pick<Verdict, 'frontier' | 'surface' | 'overHorizon'>> {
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
