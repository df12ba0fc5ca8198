import type { Benchmark, Compared, Evaluation } from '../../inference/evaluation.js';
import { type Content, markup } from '../html.js';
import { formatFactor } from '../words/format.js';
import { verdictIn } from '../words/parts.js';
import { fateOf, yardstickTexts } from '../words/sentence.js';
import { gainHeading, gainIntervalName, widestText } from '../words/terms.js';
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

function survival(evaluation: Evaluation, benchmark: Benchmark): Content {
  const { column, delta, atYardstick } = benchmark;
  const [gammaText, deltaText] = yardstickTexts(benchmark);
  const { gain: write, gainUnit } = unitsOf(evaluation);
  const fate = (policy: string): string => {
    const { verdict } = verdictIn(evaluation, policy);
    if (verdict === 'undecided') return 'still undecided';
    return {
      fails: `no longer surely ${verdict}`,
      'needs delta': `still ${verdict}, if Δ ≤ ${formatFactor(delta.yardstick)}`,
      holds: `still ${verdict}, at any Δ`,
    }[fateOf(benchmark, policy)];
  };
  const heading = (limit: string): string =>
    [`${gainHeading(evaluation.outcome)} at ${limit}`, gainIntervalName(evaluation)].filter(Boolean).join(', ');
  const entry = ({ gain }: Compared): string => widestText(gain, write) + gainUnit;
  return table(`Under a hidden factor as strong as ${column} (${gammaText})`, atYardstick, [
    ['Policy', ({ policy }) => policy],
    ['Verdict', ({ policy }) => markup`<div>${fate(policy)}</div>`],
    delta.yardstick < Infinity && [heading(deltaText), entry],
    (delta.yardstick === Infinity || atYardstick[0].atAnyDelta !== undefined) && [
      heading('any Δ'),
      (row) => entry(row.atAnyDelta ?? row),
    ],
  ]);
}

const FIGURES = [
  ['Yardstick', 'yardstick'],
  ['Median', 'median'],
  ['90%', 'q90'],
  ['99%', 'q99'],
  ['All', 'max'],
] as const;

function strengths({ column, gamma, delta }: Benchmark): Content {
  return table(`The strength of ${column}`, FIGURES, [
    ['Shift', ([name]) => name],
    ['Γ', ([, figure]) => formatFactor(gamma[figure])],
    ['Δ', ([, figure]) => formatFactor(delta[figure])],
  ]);
}
