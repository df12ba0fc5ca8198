import type { Evaluation } from '../../inference/evaluation.js';
import { decimalsOf, fixed, formatValue, ranged, rangeFormat, type Writer, type Writers } from '../words/format.js';
import { gainHeading, gainName } from '../words/terms.js';
import { findingsOf } from '../words/worded.js';

/** How the page shows values. Chances are percentages, and their differences are points. */
export interface Units extends Writers {
  /** With its sign, and without `gainUnit`. */
  readonly gain: Writer;
  readonly gainUnit: string;
  /** Ends the caption of a table whose gains are written without it. */
  readonly unitNote: string;
  /** What a plot multiplies values by, and the titles of its axes. */
  readonly scale: number;
  readonly valueTitle: string;
  readonly gainTitle: string;
}

/** The result with its findings in the page's units. They are stored in the reward's own, which differs for chances. */
export function inPageUnits(evaluation: Evaluation): Evaluation {
  if (!evaluation.outcome.isChance) return evaluation;
  const findings = findingsOf(evaluation, unitsOf(evaluation));
  return { ...evaluation, diagnostics: { ...evaluation.diagnostics, findings } };
}

export function unitsOf(evaluation: Evaluation): Units {
  const { outcome, logged, verdicts } = evaluation;
  const scale = outcome.isChance ? 100 : 1;
  const most = decimalsOf(evaluation);
  const differing = verdicts.filter(({ cause }) => cause !== 'no difference');
  // Digits finer than a hundredth of the narrowest interval are noise.
  const widths = [logged, ...differing.map(({ nominal }) => nominal?.gain ?? logged)]
    .map(({ ciLower = 0, ciUpper = 0 }) => ciUpper - ciLower)
    .filter((width) => width > 0);
  const needed = widths.length > 0 ? 1 - Math.floor(Math.log10(Math.min(...widths))) : Infinity;
  const number = (value: number): string =>
    (most === undefined
      ? rangeFormat(evaluation)(scale * value)
      : fixed(scale * value, Math.max(0, Math.min(most, needed) - Math.log10(scale)))
    ).replaceAll('-', '−');
  const gain = gainHeading(outcome);
  const gainUnit = outcome.isChance ? ' points' : '';
  return {
    amount: (from, to) => ranged((value) => formatValue(scale * value))(from, to) + gainUnit,
    value: ranged((value) => number(value) + (outcome.isChance ? '%' : '')),
    gain: ranged((value) => (value > 0 && number(value) !== number(0) ? '+' : '') + number(value)),
    gainUnit,
    unitNote: gainUnit && `, with its ${gainName(outcome)} in${gainUnit}`,
    scale,
    valueTitle: outcome.isChance ? 'Chance, %' : 'Value',
    gainTitle: outcome.isChance ? `${gain}, percentage points` : gain,
  };
}
