import { changesOf } from '../inference/changes.js';
import type { Assessment, Benchmark, Tipping, Verdict } from '../inference/evaluation.js';
import { unitCount } from '../inference/resample.js';
import type { Bounder, Comparison, Grid } from '../inference/verdict.js';
import { compare } from './compare.js';
import type { Inquiry } from './inquiry.js';
import { benchmarkOf, diagnosticsOf, labelsToShow, verificationOf } from './inspect.js';
import { overlapOffers } from './overlap.js';
import { curveOf, groupsPart } from './parts.js';
import { premisesOf } from './premises.js';
import { openStages } from './stage-bounder.js';
import { hasFixedFollowUp } from './time.js';

/** Every number that `evaluate` gives about some policies, once the files are read and the fit is chosen. */
export async function assess(inquiry: Inquiry): Promise<Omit<Assessment, 'data'>> {
  const { method, sample, objective, data, groups, practice, baseline = practice, settings, options } = inquiry;
  const { episodes } = sample;
  const delta = settings.delta.at(-1)!;

  const stages = openStages(inquiry);
  try {
    const { comparisons, grids, part } = await compare(inquiry, stages.bounder(method));
    const fresh: Comparison[] = [];
    if (method.fresh) {
      const beside = stages.bounder(method.fresh);
      for (const own of comparisons) fresh.push(own.by(beside, await freshGrid(inquiry, beside, own.grid)));
    }

    const columns = 'episodes' in data ? data.benchmarkColumns : [];
    const benchmarks = await Promise.all(columns.map((column) => benchmarkOf(inquiry, column, comparisons)));
    const tippings = [];
    const extras: (Pick<Verdict, 'fresh' | 'changes'> & Awaited<ReturnType<typeof plotted>>)[] = [];
    for (const [at, comparison] of comparisons.entries()) {
      const [tipping, freshTipping] = await Promise.all([comparison.tipping(delta), fresh.at(at)?.tipping(delta)]);
      tippings.push(tipping);
      extras.push({
        fresh: freshTipping,
        changes: options.brief
          ? undefined
          : changesOf(
              comparison.policy,
              baseline,
              sample,
              labelsToShow(inquiry),
              objective.horizon,
              groups.among?.group,
            ),
        ...(await plotted(inquiry, comparison, tipping, benchmarks)),
      });
    }

    const diagnosed = await Promise.all(grids.map((grid) => diagnosticsOf(inquiry, grid)));
    for (const [at, { policy }] of comparisons.entries()) {
      diagnosed[at] = { ...diagnosed[at], offers: await overlapOffers(inquiry, policy, diagnosed) };
    }

    const whole = part(
      tippings,
      fresh.map(({ grid }) => grid),
    );
    return {
      ...premisesOf(inquiry),
      baseline: inquiry.baseline?.name,
      ...whole,
      verdicts: whole.verdicts.map((verdict, at) => ({ ...verdict, ...extras[at] })),
      ...(await groupsPart(inquiry, stages)),
      benchmarks,
      diagnostics: {
        markov: inquiry.markov,
        units: episodes && unitCount(episodes),
        fixedFollowUp: episodes !== undefined && hasFixedFollowUp(episodes, objective.horizon),
        policies: diagnosed,
      },
      verification: settings.verify ? await verificationOf(inquiry) : undefined,
      // Last, since fits for other horizons displace this one's.
      curve: await curveOf(inquiry, part(tippings)),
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
  const hasHorizons = horizon > 1 && horizon < Infinity && !settings.curve;
  const shown = sure > 1 && sure < Infinity ? sure : 1.5;
  return {
    frontier:
      hasDelta && !brief ? await comparison.frontier({ delta, gamma, ...(gammaCi && { gammaCi }) }, marked) : [],
    surface: hasDelta && surface ? await comparison.surface(largest) : undefined,
    overHorizon: hasHorizons && surface ? await comparison.overHorizon(horizon, shown, delta) : undefined,
  };
}
