import type { Assessment, Benchmark } from '../../inference/evaluation.js';
import { formatFactor } from './format.js';
import { deltaMeaning } from './terms.js';

type AtYardstick = Benchmark['atYardstick'][number];

export function strengthText(assessment: Assessment, { column, gamma, delta }: Benchmark): string {
  const by = ({ yardstick }: Benchmark['gamma'], symbol: string): string =>
    yardstick < Infinity ? `by up to ${symbol} = ${formatFactor(yardstick)}` : 'without limit';
  return `${column} shifts the odds of an action ${by(gamma, 'Γ')}, and ${deltaMeaning(assessment)} ${by(delta, 'Δ')}.`;
}

/** Whether a verdict survives a hidden factor as strong as the benchmark, and the Δ that this relies on. */
export function survivalText({ bootstrap }: Assessment, { delta }: Benchmark, at: AtYardstick): string {
  const sampling = bootstrap ? 'allowing for sampling error' : 'before sampling error';
  if (!at.verdictHolds) return `would not survive a hidden factor that strong, ${sampling}`;
  const relied = at.holdsAtAnyDelta
    ? 'whatever its Δ'
    : `but that relies on Δ = ${formatFactor(delta.yardstick)}: with no limit on Δ it would not`;
  return `would survive a hidden factor that strong, ${sampling}, ${relied}`;
}

/** A benchmark's strength, and what it means for each verdict that it could overturn. */
export function benchmarkText(assessment: Assessment, benchmark: Benchmark): string {
  const outcomes = benchmark.atYardstick.flatMap((at) => {
    const { policy, verdict } = assessment.verdicts.find((judged) => judged.policy === at.policy)!;
    return verdict === 'undecided'
      ? []
      : [`The verdict that ${policy} is ${verdict} ${survivalText(assessment, benchmark, at)}.`];
  });
  return [`For comparison, ${strengthText(assessment, benchmark)}`, ...outcomes].join(' ');
}
