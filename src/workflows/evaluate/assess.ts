import type { Answers, Bounder } from '../../analysis/bounder.js';
import { impliedConfounding } from '../../analysis/calibration.js';
import { diagnose } from '../../analysis/diagnostics.js';
import type {
  Benchmark,
  BoundRow,
  Diagnostics,
  Estimate,
  Evaluation,
  MarkovTest,
  Verdict,
} from '../../analysis/evaluation.js';
import { markovFinding, policyFindings, unitsFinding } from '../../analysis/findings.js';
import { markovTest } from '../../analysis/markov.js';
import { verdictSentence } from '../../analysis/sentence.js';
import { rewardRange } from '../../analysis/time.js';
import { Comparison, type GridCell } from '../../analysis/verdict.js';
import { createEngine } from '../../engine/engine.js';
import { unitCount } from '../../estimators/resample.js';
import type { NamedPolicy } from '../../model/policy.js';
import { randomStream } from '../../model/random.js';
import { pipelineBounder } from './pipeline-bounder.js';
import { confoundingAt, type Evidence, type Settings } from './settings.js';

export type Assessment = Omit<Evaluation, 'data'>;

/** The width is explained at the Γ nearest this, a moderate amount of hidden bias. */
const FOCUS_GAMMA = 2;
const ROUNDING = 1e-10;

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
    const largestReward = Math.max(
      ...model.tables.flatMap(({ reward }) => rewardRange(reward).map(Math.abs)).filter(Number.isFinite),
    );
    const tie = ROUNDING * (largestReward + Math.abs(logged.lower.value));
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

/** Current practice and each policy's grid, which always includes Γ = 1, in one pass over the resamples. */
async function answerGrid(
  bounder: Bounder,
  policies: readonly NamedPolicy[],
  settings: Settings,
): Promise<{ logged: Answers; grids: GridCell[][] }> {
  const cells = [...new Set([1, ...settings.gamma])].flatMap((gamma) =>
    settings.delta.map((delta) => ({ gamma, delta })),
  );
  const asked = [
    { gamma: 1, delta: Infinity },
    ...policies.flatMap((policy) => cells.map((cell) => ({ policy, ...cell }))),
  ];
  const answers = await bounder.withReplicates(
    asked.flatMap((cell) => [{ ...cell, side: 'lower' } as const, { ...cell, side: 'upper' } as const]),
  );
  const at = (index: number): Answers => ({ lower: answers[2 * index], upper: answers[2 * index + 1] });
  const grids = policies.map((_, policy) =>
    cells.map((cell, index) => ({ ...cell, answers: at(1 + policy * cells.length + index) })),
  );
  return { logged: at(0), grids };
}

function estimateOf({ limit }: Bounder, { lower, upper }: Answers): Estimate {
  return {
    lower: lower.value,
    upper: upper.value,
    ciLower: limit?.('lower', lower.value, lower.replicates),
    ciUpper: limit?.('upper', upper.value, upper.replicates),
  };
}

function boundRow(bounder: Bounder, policy: string, { gamma, delta, answers }: GridCell): BoundRow {
  const gap = Math.max(answers.lower.gap, answers.upper.gap);
  return {
    policy,
    gamma,
    delta,
    ...estimateOf(bounder, answers),
    gap: gap > ROUNDING * Math.abs(answers.lower.value) ? gap : undefined,
  };
}

async function calibrate(
  { log, covariates }: Evidence,
  bounder: Bounder,
  comparisons: readonly Comparison[],
): Promise<Benchmark[]> {
  return Promise.all(
    covariates.map(async (covariate) => {
      const { gamma, delta } = impliedConfounding(log!, covariate);
      const atQ90 = comparisons.map(async (comparison) => {
        const cell = { policy: comparison.policy, gamma: gamma.q90, delta: delta.q90 };
        const [lower, upper] = await bounder.values([
          { ...cell, side: 'lower' },
          { ...cell, side: 'upper' },
        ]);
        return { policy: cell.policy.name, lower, upper, verdictHolds: comparison.holdsWithin({ lower, upper }) };
      });
      return { column: covariate.name, gamma, delta, atQ90: await Promise.all(atQ90) };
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
  const landmarks = [2 * tippingGamma, ...benchmarks.map(({ gamma }) => 1.25 * gamma.q90)].filter(Number.isFinite);
  return {
    ...outcome,
    sentence: verdictSentence(outcome, { ...settings, delta, markov }),
    frontier: hasDelta ? await comparison.frontier({ delta, gamma: tippingGamma }) : [],
    surface:
      hasDelta && settings.surface ? await comparison.surface(Math.min(100, Math.max(4, ...landmarks))) : undefined,
  };
}

function diagnostics(
  { model, log, labels }: Evidence,
  policies: readonly NamedPolicy[],
  rows: readonly BoundRow[][],
  settings: Settings,
  markov?: MarkovTest,
): Diagnostics {
  const distance = ({ gamma }: BoundRow): number => (gamma === 1 ? Infinity : Math.abs(Math.log(gamma / FOCUS_GAMMA)));
  const findings = [
    ...(markov ? [markovFinding(markov)] : []),
    ...(log && settings.replicates > 0
      ? unitsFinding(unitCount(log.episodes), log.episodes.cluster ? 'cluster' : 'episode')
      : []),
  ];
  const diagnosed = policies.map((policy, index) => {
    const [nominal] = rows[index];
    const focus = rows[index].reduce((best, row) => (distance(row) <= distance(best) ? row : best));
    const confounding = settings.steadyState ? undefined : confoundingAt(settings, focus.gamma, focus.delta);
    const result = diagnose(policy, {
      model,
      objective: settings.objective,
      stateLabels: labels.states,
      nominal,
      focus,
      confounding,
    });
    findings.push(...policyFindings(result, nominal));
    return result;
  });
  return { markov, policies: diagnosed, findings };
}

async function verification(
  { model }: Evidence,
  policies: readonly NamedPolicy[],
  settings: Settings,
): Promise<Evaluation['verification']> {
  const { verify } = await import('../../analysis/verify.js');
  const runs = policies.flatMap((policy) =>
    settings.gamma.flatMap((gamma) =>
      settings.delta.map((delta) => ({ policy, confounding: confoundingAt(settings, gamma, delta)! })),
    ),
  );
  return verify(model, settings.objective, runs, randomStream([settings.seed, 'verify']));
}
