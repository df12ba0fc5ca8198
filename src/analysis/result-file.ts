import type { Compared, Estimate, Evaluation } from '../inference/evaluation.js';
import { InputError } from '../model/errors.js';
import { verdictSentence } from '../report/words/sentence.js';
import { jsonIn, type StoredFile } from './analysis-file.js';

/** Fields that hold the user's text, in which "inf" is only a word. */
const TEXT = new Set([
  'policy',
  'baseline',
  'column',
  'covariate',
  'state',
  'action',
  'name',
  'reward',
  'by',
  'level',
  'condition',
  'among',
  'history',
]);

/** A result saved by `evaluate --json` of any release, as today's `Evaluation`. */
export async function resultIn(file: StoredFile): Promise<Evaluation> {
  const stored = revived(await jsonIn(file, 'A result comes from evaluate --json.')) as Evaluation | undefined;
  const version: unknown = stored?.version;
  if (!stored?.bounds || (version !== 1 && version !== 2)) {
    throw new InputError(`${file.name}: this is not a result of version 1 or 2. If a later release wrote it, upgrade.`);
  }
  return version === 1 ? reworded(fromVersion1(stored)) : stored;
}

/** Version 1 quoted a tipping point even where sampling error could explain the difference. */
function reworded(result: Evaluation): Evaluation {
  const verdicts = result.verdicts.map((verdict) =>
    verdict.cause ? { ...verdict, sentence: verdictSentence(verdict, result) } : verdict,
  );
  return { ...result, verdicts };
}

function revived(value: unknown, key = ''): unknown {
  if (value === 'inf') return TEXT.has(key) ? value : Infinity;
  if (typeof value !== 'object' || value === null || key === 'data') return value;
  if (Array.isArray(value)) return value.map((item) => revived(item, key));
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, revived(field, name)]));
}

/** Version 1 had only tables, current practice and higher rewards as better. It kept no interval for a gain. */
function fromVersion1(old: Evaluation): Evaluation {
  const { logged, bounds, bootstrap, diagnostics } = old;
  const { markov } = diagnostics;
  const compared = <T extends Estimate>(row: T): T & Compared => ({
    ...row,
    gain: { lower: row.lower - logged.upper, upper: row.upper - logged.lower },
  });
  const units = bootstrap?.clusters ?? (old.data.counts as { episodes?: number }).episodes;
  const isNkyb = old.method === 'nkyb';
  return {
    ...old,
    version: 2,
    hidden: isNkyb ? 'lasting' : 'fresh',
    fit: 'tables',
    fitReason: 'asked',
    assumptions: [
      ...(isNkyb ? ['affects only the first decision'] : []),
      ...(old.binary === undefined ? [] : [`has two values, one with probability ${old.binary}`]),
    ],
    outcome: { reward: 'reward', better: 'higher', isChance: false },
    noIntervals: bootstrap ? undefined : units === undefined ? 'table' : 'switched off',
    bounds: bounds.map(compared),
    verdicts: old.verdicts.map((verdict) => {
      const nominal = bounds.find(({ policy, gamma }) => policy === verdict.policy && gamma === 1);
      const isNoise = verdict.verdict !== 'undecided' && verdict.tippingGammaCi === 1;
      const { surface } = verdict;
      const rival = verdict.verdict === 'worse' ? logged.lower : logged.upper;
      return {
        ...verdict,
        ...(isNoise && { verdict: 'undecided' as const, cause: 'sampling error' as const }),
        nominal: nominal && { ...compared(nominal), baseline: logged },
        surface: surface && { ...surface, values: surface.values.map((row) => row.map((value) => value - rival)) },
      };
    }),
    benchmarks: old.benchmarks.map((benchmark) => ({
      ...benchmark,
      atYardstick: benchmark.atYardstick.map((row) => {
        const { tippingGamma, tippingGammaCi = tippingGamma } = old.verdicts.find(
          ({ policy }) => policy === row.policy,
        )!;
        const isAnyDelta = bounds.some(({ delta }) => delta === Infinity);
        return { ...compared(row), holdsAtAnyDelta: isAnyDelta && benchmark.gamma.yardstick < tippingGammaCi };
      }),
    })),
    diagnostics: {
      ...diagnostics,
      markov: markov && { ...markov, status: markov.passed ? 'passed' : 'failed' },
      units,
      fixedFollowUp: old.time === 'per-step',
    },
  };
}
