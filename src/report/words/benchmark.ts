import type { Assessment, Benchmark } from '../../inference/evaluation.js';
import { formatFactor } from './format.js';
import { deltaMeaning, gainIntervalName } from './terms.js';

/** Whether a verdict survives a benchmark: not at all, only within the benchmark's own Δ, or at any Δ. */
export type Fate = 'fails' | 'needs delta' | 'holds';

export function fateOf({ atYardstick }: Benchmark, policy: string): Fate {
  const { verdictHolds, holdsAtAnyDelta } = atYardstick.find((at) => at.policy === policy)!;
  return !verdictHolds ? 'fails' : holdsAtAnyDelta ? 'holds' : 'needs delta';
}

/** To follow "The verdict". `delta` names the benchmark's Δ. */
export function survivalText(assessment: Assessment, fate: Fate, delta: string): string {
  const factor = `a hidden factor that strong, ${gainIntervalName(assessment) ? 'allowing for' : 'before'} sampling error`;
  if (fate === 'fails') return `would not survive ${factor}`;
  return `would survive ${factor}, ${fate === 'holds' ? 'whatever its Δ' : `but that relies on ${delta}: with no limit on Δ it would not`}`;
}

/** A benchmark's strength, and what it means for each verdict that it could overturn. */
export function benchmarkText(assessment: Assessment, benchmark: Benchmark): string {
  const [gamma, delta] = [
    `Γ = ${formatFactor(benchmark.gamma.yardstick)}`,
    `Δ = ${formatFactor(benchmark.delta.yardstick)}`,
  ];
  const strength = `For comparison, ${benchmark.column} shifts the odds of an action by up to ${gamma}, and ${deltaMeaning(assessment)} by up to ${delta}.`;
  const outcomes = assessment.verdicts
    .filter(({ verdict }) => verdict !== 'undecided')
    .map(
      ({ policy, verdict }) =>
        `The verdict that ${policy} is ${verdict} ${survivalText(assessment, fateOf(benchmark, policy), delta)}.`,
    );
  return [strength, ...outcomes].join(' ');
}
