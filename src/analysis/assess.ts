import { cross } from 'd3-array';

import { changesOf } from '../inference/changes.js';
import type { Assessment, Benchmark, BoundRow, Tipping, Verdict } from '../inference/evaluation.js';
import { unitCount } from '../inference/resample.js';
import { type Bounder, compared, Comparison, estimateOf, type Grid, type Point } from '../inference/verdict.js';
import { ROUNDING } from '../model/objective.js';
import type { NamedPolicy } from '../model/policy.js';
import type { Inquiry } from './inquiry.js';
import { benchmarkOf, diagnosticsOf, labelsToShow, verificationOf } from './inspect.js';
import { premisesOf } from './premises.js';
import { openStages } from './stage-bounder.js';
import { hasFixedFollowUp } from './time.js';

/** Every number that `evaluate` gives about some policies, once the files are read and the fit is chosen. */
export async function assess(inquiry: Inquiry): Promise<Omit<Assessment, 'data'>> {
  const { method, sample, objective, data, policies, practice, settings, options } = inquiry;
  const { episodes } = sample;
  const baseline = inquiry.baseline ?? practice;
  const premises = premisesOf(inquiry);
  const delta = settings.delta.at(-1)!;
  const pointsOf = (policy: NamedPolicy): Point[] =>
    cross(new Set([1, ...settings.gamma]), settings.delta, (gamma, delta) => ({ policy, gamma, delta }));

  const stages = openStages(inquiry);
  try {
    const own = stages.bounder(method);
    // One request, so that a method that resamples draws each resample once.
    const bounded = inquiry.baseline ? [...policies, baseline] : policies;
    const [logged, ...answers] = await own.withIntervals([
      { policy: practice, gamma: 1, delta },
      ...bounded.flatMap(pointsOf),
    ]);
    const grids = bounded.map((policy) => answers.filter((answer) => answer.policy === policy));
    const baselineGrid = grids.at(policies.length);

    const tie = ROUNDING * (inquiry.scale + Math.abs(logged.lower));
    const { better } = premises.outcome;
    const comparisons = policies.map((_, at) => new Comparison(own, grids[at], better, tie));
    const fresh: Comparison[] = [];
    if (method.fresh) {
      const beside = stages.bounder(method.fresh);
      for (const { grid } of comparisons) {
        fresh.push(new Comparison(beside, await freshGrid(inquiry, beside, grid), better, tie));
      }
    }

    const columns = 'episodes' in data ? data.benchmarkColumns : [];
    const benchmarks = await Promise.all(columns.map((column) => benchmarkOf(inquiry, column, comparisons)));
    const verdicts = [];
    for (const [at, comparison] of comparisons.entries()) {
      const { policy, verdict, cause, grid } = comparison;
      const [tipping, freshTipping] = await Promise.all([comparison.tipping(delta), fresh.at(at)?.tipping(delta)]);
      verdicts.push({
        policy: policy.name,
        verdict,
        cause,
        ...tipping,
        fresh: freshTipping,
        nominal: { ...compared(grid[0]), baseline: estimateOf(baselineGrid?.[0] ?? logged) },
        changes: options.brief ? undefined : changesOf(policy, baseline, sample, labelsToShow(inquiry)),
        ...(await plotted(inquiry, comparison, tipping, benchmarks)),
      });
    }

    const rows = comparisons.flatMap(({ grid }, at) => rowsOf(grid, fresh.at(at)?.grid, baselineGrid));
    return {
      ...premises,
      baseline: inquiry.baseline?.name,
      logged: estimateOf(logged),
      bounds: rows.filter(({ gamma }) => settings.gamma.includes(gamma)),
      verdicts,
      benchmarks,
      diagnostics: {
        markov: inquiry.markov,
        units: episodes && unitCount(episodes),
        fixedFollowUp: episodes !== undefined && hasFixedFollowUp(episodes, objective.horizon),
        policies: await Promise.all(grids.map((grid) => diagnosticsOf(inquiry, grid))),
      },
      verification: settings.verify ? await verificationOf(inquiry) : undefined,
    };
  } finally {
    await stages.close();
  }
}

/** The same points for a fresh factor. At Γ = 1 there is no hidden factor, so those answers stand. */
async function freshGrid({ options }: Inquiry, bounder: Bounder, lasting: Grid): Promise<Grid> {
  const confounded = lasting.filter(({ gamma }) => gamma > 1);
  const answers = await bounder[options.summaryOnly ? 'bounds' : 'withIntervals'](confounded);
  return [...lasting.filter(({ gamma }) => gamma === 1), ...answers];
}

function rowsOf(grid: Grid, fresh?: Grid, baseline?: Grid): BoundRow[] {
  return grid.map(({ policy, gamma, delta, ...answer }, at) => ({
    policy: policy.name,
    gamma,
    delta,
    ...compared(answer),
    baseline: baseline && estimateOf(baseline[at]),
    fresh: fresh && compared(fresh[at]),
    gap: answer.gap > ROUNDING * Math.abs(answer.lower) ? answer.gap : undefined,
  }));
}

/** The parts of a verdict that only some outputs show. */
async function plotted(
  { method, objective: { horizon }, settings, options: { brief, surface } }: Inquiry,
  comparison: Comparison,
  { tippingGamma: gamma, tippingGammaCi: gammaCi }: Tipping,
  benchmarks: readonly Benchmark[],
): Promise<Pick<Verdict, 'frontier' | 'surface' | 'overHorizon'>> {
  const delta = settings.delta.at(-1)!;
  const hasDelta = 'delta' in method.parameters;
  const sure = gammaCi ?? gamma;
  const landmarks = [2 * gamma, 2 * sure, ...benchmarks.map((benchmark) => 1.25 * benchmark.gamma.yardstick)];
  const marked = surface
    ? benchmarks.map((benchmark) => benchmark.delta.yardstick).filter((own) => own > 1)
    : undefined;
  const largest = Math.min(100, Math.max(4, ...landmarks.filter(Number.isFinite)));
  const hasHorizons = horizon > 1 && horizon < Infinity;
  const shown = sure > 1 && sure < Infinity ? sure : 1.5;
  return {
    frontier:
      hasDelta && !brief ? await comparison.frontier({ delta, gamma, ...(gammaCi && { gammaCi }) }, marked) : [],
    surface: hasDelta && surface ? await comparison.surface(largest) : undefined,
    overHorizon: hasHorizons && surface ? await comparison.overHorizon(horizon, shown, delta) : undefined,
  };
}
