import type { Strength } from '../../methods/diagnosis.js';
import type { Benchmark, Evaluation } from '../../inference/evaluation.js';
import { formatFactor } from '../words/format.js';
import { type Content, markup } from '../figures/page.js';
import { section, sideBySide, table } from './parts.js';
import { valueWriter } from './values.js';

export function benchmarksSection(evaluation: Evaluation): Content {
  return (
    evaluation.benchmarks.length > 0 &&
    section(
      'How strong might a hidden factor be?',
      markup`<p>These columns were recorded but left out of the state. Their strength is a yardstick for a factor that was
not recorded at all. Chance in small groups of rows inflates the largest shift. So the yardstick is the largest
that chance cannot explain, and at least the one that 90% of rows stay within.</p>`,
      evaluation.benchmarks.map((benchmark) => benchmarkTables(evaluation, benchmark)),
    )
  );
}

function benchmarkTables(evaluation: Evaluation, { column, gamma, delta, atYardstick }: Benchmark): Content {
  const write = valueWriter(evaluation);
  const shift =
    (part: keyof Strength) =>
    ([, strength]: readonly [string, Strength]) =>
      formatFactor(strength[part]).replace('inf', '∞');
  const isUndecided = (name: string): boolean =>
    evaluation.verdicts.some(({ policy, verdict }) => policy === name && verdict === 'undecided');
  return [
    markup`<h3>${column}</h3>`,
    sideBySide(
      table<readonly [string, Strength]>(
        'How far it shifts the odds',
        [
          ['of an action (Γ)', gamma],
          ['of an outcome (Δ)', delta],
        ],
        [
          ['Odds', ([name]) => name],
          ['Yardstick', shift('yardstick')],
          ['Half of rows', shift('median')],
          ['90%', shift('q90')],
          ['99%', shift('q99')],
          ['All', shift('max')],
        ],
      ),
      table('Under a hidden factor as strong as the yardstick', atYardstick, [
        ['Policy', ({ policy }) => policy],
        ['Value', ({ lower, upper }) => write(lower, upper)],
        [
          'Verdict',
          ({ policy, verdictHolds }) => (isUndecided(policy) ? 'undecided' : verdictHolds ? 'holds' : 'may not hold'),
        ],
      ]),
    ),
  ];
}
