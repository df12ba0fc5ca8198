import type { BoundRow, Evaluation, Verdict } from '../../inference/evaluation.js';
import { formatFactor } from '../words/format.js';
import { boundPoint, curveFigure } from '../figures/curves.js';
import { axisThrough } from '../figures/panels.js';
import { distinct, groupBy } from '../figures/rows.js';
import { numberText } from '../figures/text.js';
import { DISTINCT, orderedColours, type Spec } from '../figures/theme.js';
import { valueWriter } from './values.js';

/** Two of these fit side by side on paper, and one on a phone. */
export const PANEL = { width: 245, height: 220 };
export const GAMMA_TITLE = 'Γ: shift in the odds of an action';

/** One policy's bounds against Γ, with current practice and the point where the verdict tips. */
export function boundsFigure(
  evaluation: Evaluation,
  { verdict, tippingGamma }: Verdict,
  rows: readonly BoundRow[],
): Spec {
  const ascending = rows.toSorted((a, b) => a.delta - b.delta || a.gamma - b.gamma || 0);
  const gammas = distinct(ascending.map(({ gamma }) => gamma));
  const x = axisThrough(GAMMA_TITLE, gammas);
  const byDelta = [...groupBy(ascending, ({ delta }) => `Δ = ${numberText(delta)}`)];
  const curves = byDelta.flatMap(([series, own]) =>
    (['lower', 'upper'] as const).map((side) => ({
      series,
      points: own.map((row) => boundPoint(x.place(row.gamma), side, row)),
    })),
  );
  const colours = byDelta.length > 1 ? orderedColours(byDelta.length) : DISTINCT;

  const { lower, upper } = evaluation.logged;
  const write = valueWriter(evaluation);
  const references =
    write(lower) === write(upper)
      ? [{ label: 'current practice', value: lower }]
      : [
          { label: 'current, at worst', value: lower },
          { label: 'current, at best', value: upper },
        ];
  const tips =
    verdict !== 'undecided' && x.scale !== 'point' && tippingGamma >= gammas[0] && tippingGamma <= gammas.at(-1)!;
  const threshold = tips ? { label: `tips at ${formatFactor(tippingGamma)}`, value: tippingGamma } : undefined;
  return curveFigure([{ x, yTitle: 'Value', curves, references, threshold }], {
    ...PANEL,
    series: byDelta.map(([label], i) => ({ label, colour: colours[i] })),
    legendColumns: 4,
    dots: true,
  });
}
