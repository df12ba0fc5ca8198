import type { Bounder } from '../../inference/bounder.js';
import { impliedConfounding } from '../../methods/tables/calibration.js';
import type { Benchmark, Evaluation, MarkovTest, Verdict } from '../../inference/evaluation.js';
import { ROUNDING } from '../../model/objective.js';
import { answerGrid, boundRow, estimateOf } from '../../inference/grid.js';
import { markovTest } from '../../inference/markov/markov.js';
import { verdictSentence } from '../../report/words/sentence.js';
import { Comparison } from '../../inference/verdict.js';
import { createEngine } from '../../engine/engine.js';
import { unitCount } from '../../inference/resample.js';
import type { NamedPolicy } from '../../model/policy.js';
import { rewardRange } from '../../model/table.js';
import { diagnostics, verification } from './checks.js';
import { pipelineBounder } from './pipeline-bounder.js';
import type { Evidence, Settings } from './settings.js';

export type Assessment = Omit<Evaluation, 'data'>;

/** Everything that `evaluate` says about some policies, once the files are read. */
export async function assess(
  evidence: Evidence,
  policies: readonly NamedPolicy[],
  asked: Settings,
): Promise<Assessment> {
  const { model, log } = evidence;
  const units = log ? unitCount(log.episodes) : 0;
  // Resampling a single unit would give an interval of no width.
  const settings = units < 2 ? { ...asked, replicates: 0 } : asked;
  const { method, steadyState, binary, confoundedSteps, objective, replicates, level, seed } = settings;
  const engine = createEngine({ workers: settings.workers });
  try {
    const bounder = pipelineBounder(evidence, policies, settings, engine);
    const { logged, grids } = await answerGrid(bounder, policies, settings);
    const tie = ROUNDING * (Math.max(...rewardRange(model).map(Math.abs)) + Math.abs(logged.lower.value));
    const comparisons = policies.map((policy, index) => new Comparison(bounder, policy, logged, grids[index], tie));
    const rows = policies.map(({ name }, index) => grids[index].map((cell) => boundRow(bounder, name, cell)));
    const markov = log && markovTest(log);
    const benchmarks = await calibrate(evidence, bounder, comparisons);
    const verdicts: Verdict[] = [];
    for (const comparison of comparisons) verdicts.push(await decide(comparison, settings, benchmarks, markov));
    return {
      version: 1,
      horizon: objective.horizon,
      discount: objective.discount,
      method,
      steadyState,
      binary,
      confoundedSteps,
      time: model.time,
      minCount: objective.minCount,
      bootstrap: replicates > 0 ? { replicates, level, clusters: log?.episodes.cluster && units } : undefined,
      seed,
      logged: estimateOf(bounder, logged),
      bounds: rows.flat().filter(({ gamma }) => settings.gamma.includes(gamma)),
      verdicts,
      benchmarks,
      diagnostics: diagnostics(evidence, policies, rows, asked, markov),
      verification: settings.verify ? await verification(evidence, policies, settings) : undefined,
    };
  } finally {
    await engine.close();
  }
}

async function calibrate(
  { log, benchmarkColumns }: Evidence,
  bounder: Bounder,
  comparisons: readonly Comparison[],
): Promise<Benchmark[]> {
  return Promise.all(
    benchmarkColumns.map(async (covariate) => {
      const { gamma, delta } = impliedConfounding(log!, covariate);
      const atYardstick = comparisons.map(async (comparison) => {
        const cell = { policy: comparison.policy, gamma: gamma.yardstick, delta: delta.yardstick };
        const [lower, upper] = await bounder.values([
          { ...cell, side: 'lower' },
          { ...cell, side: 'upper' },
        ]);
        return { policy: cell.policy.name, lower, upper, verdictHolds: comparison.holdsWithin({ lower, upper }) };
      });
      return { column: covariate.name, gamma, delta, atYardstick: await Promise.all(atYardstick) };
    }),
  );
}

async function decide(
  comparison: Comparison,
  settings: Settings,
  benchmarks: readonly Benchmark[],
  markov?: MarkovTest,
): Promise<Verdict> {
  const delta = Math.max(...settings.delta);
  const tippingGamma = await comparison.tippingGamma(delta);
  const tippingGammaCi = await comparison.tippingGammaCi(delta, tippingGamma);
  const outcome = { policy: comparison.policy.name, verdict: comparison.verdict, tippingGamma, tippingGammaCi };
  const hasDelta = settings.method !== 'nkyb';
  const landmarks = [2 * tippingGamma, ...benchmarks.map(({ gamma }) => 1.25 * gamma.yardstick)].filter(
    Number.isFinite,
  );
  return {
    ...outcome,
    sentence: verdictSentence(outcome, { ...settings, delta, markov }),
    frontier: hasDelta ? await comparison.frontier({ delta, gamma: tippingGamma }) : [],
    surface:
      hasDelta && settings.surface ? await comparison.surface(Math.min(100, Math.max(4, ...landmarks))) : undefined,
  };
}
