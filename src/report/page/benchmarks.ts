import type { Benchmark, Evaluation } from '../../inference/evaluation.js';
import type { Strength } from '../../methods/diagnosis.js';
import { type Content, markup } from '../figures/page.js';
import { formatFactor } from '../words/format.js';
import { capitalised, gainName, intervalName } from '../words/terms.js';
import { section, sideBySide, table } from './parts.js';
import { unitsOf } from './values.js';

export function benchmarksSection(evaluation: Evaluation): Content {
  return (
    evaluation.benchmarks.length > 0 &&
    section(
      'How strong might a hidden factor be?',
      markup`<p>These columns were recorded. The strength that each would have if it were hidden is a yardstick for a factor
that was not recorded at all. Chance in small groups of rows inflates the largest shift. So the yardstick is the largest
that chance cannot explain, and at least the one that 90% of rows stay within.</p>`,
      evaluation.benchmarks.map((benchmark) => sideBySide(survival(evaluation, benchmark), strengths(benchmark))),
    )
  );
}

const factor = (value: number): string => (value < Infinity ? formatFactor(value) : '∞');

function survival(evaluation: Evaluation, { column, delta, atYardstick }: Benchmark): Content {
  const { gain: write, gainUnit } = unitsOf(evaluation);
  const fate = ({ policy, verdictHolds, holdsAtAnyDelta }: Benchmark['atYardstick'][number]): string => {
    const { verdict } = evaluation.verdicts.find((own) => own.policy === policy)!;
    if (verdict === 'undecided') return 'still undecided';
    if (!verdictHolds) return `no longer surely ${verdict}`;
    return `still ${verdict}, ${holdsAtAnyDelta ? 'at any Δ' : `if Δ ≤ ${factor(delta.yardstick)}`}`;
  };
  return table(`Under a hidden factor as strong as ${column}`, atYardstick, [
    ['Policy', ({ policy }) => policy],
    ['Verdict', (at) => markup`<div>${fate(at)}</div>`],
    [
      [capitalised(gainName(evaluation.outcome)), intervalName(evaluation)].filter(Boolean).join(', '),
      ({ gain }) => write(gain.ciLower ?? gain.lower, gain.ciUpper ?? gain.upper) + gainUnit,
    ],
  ]);
}

function strengths({ column, gamma, delta }: Benchmark): Content {
  return table<Strength & { name: string }>(
    `The strength of ${column}`,
    [
      { name: 'Γ', ...gamma },
      { name: 'Δ', ...delta },
    ],
    [
      ['Shift', ({ name }) => name],
      ['Yardstick', ({ yardstick }) => factor(yardstick)],
      ['Half of rows', ({ median }) => factor(median)],
      ['90%', ({ q90 }) => factor(q90)],
      ['99%', ({ q99 }) => factor(q99)],
      ['All', ({ max }) => factor(max)],
    ],
  );
}
