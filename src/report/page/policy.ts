import { group } from 'd3-array';

import type { BoundRow, Evaluation, Verdict } from '../../inference/evaluation.js';
import { type Content, type Markup, markup } from '../figures/page.js';
import { boundsColumns, gapText, limitText } from '../words/bounds-table.js';
import { formatFactor } from '../words/format.js';
import { gainName } from '../words/terms.js';
import { contourFigure } from './contour-figure.js';
import { gainFigure, horizonFigure, valueFigure, withDelta } from './gain-figures.js';
import { section, sideBySide, table } from './parts.js';
import { unitsOf } from './values.js';

/** One policy's figures, at the Δ of its verdict, and the numbers at every Δ. */
export async function policySection(evaluation: Evaluation, verdict: Verdict): Promise<Markup> {
  const rows = evaluation.bounds
    .filter(({ policy }) => policy === verdict.policy)
    .sort((a, b) => a.delta - b.delta || a.gamma - b.gamma || 0);
  const byDelta = [...group(rows, ({ delta }) => delta).values()];
  const figures = [
    await valueFigure(evaluation, byDelta.at(-1)!),
    await gainFigure(evaluation, verdict, byDelta.at(-1)!),
    await contourFigure(evaluation, verdict),
    await horizonFigure(evaluation, verdict),
  ];
  const gap = gapText(rows, unitsOf(evaluation).value);
  return section(
    `Bounds on “${verdict.policy}”`,
    markup`<div class="figures">${figures}</div>`,
    sideBySide(
      byDelta.map((own) => boundsTable(evaluation, own)),
      frontierTable(verdict),
    ),
    gap && markup`<p>${gap}</p>`,
  );
}

function boundsTable(evaluation: Evaluation, rows: readonly BoundRow[]): Markup {
  const { value, gain, gainUnit } = unitsOf(evaluation);
  const [{ policy, delta }] = rows;
  return table(
    `The value of ${policy}${withDelta(evaluation, delta)}, and its ${gainName(evaluation.outcome)}${gainUnit && ` in${gainUnit}`}`,
    rows,
    boundsColumns(evaluation, value, gain),
  );
}

function frontierTable({ policy, frontier }: Verdict): Content {
  return (
    frontier.some(({ gamma }) => gamma < Infinity) &&
    table(`Where ${policy} tips`, frontier, [
      ['Δ', ({ delta }) => limitText(delta)],
      ['Γ, before sampling error', ({ gamma }) => (gamma < Infinity ? formatFactor(gamma) : 'never')],
    ])
  );
}
