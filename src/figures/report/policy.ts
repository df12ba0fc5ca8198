import type { BoundRow, Evaluation, Verdict } from '../../analysis/evaluation.js';
import { formatFactor, formatShare, formatValue } from '../../analysis/format.js';
import { type Markup, markup } from '../page.js';
import { distinct } from '../rows.js';
import { boundsFigure } from './bounds-figure.js';
import { contourFigure } from './contour-figure.js';
import { figure, limitText, section, table } from './parts.js';
import { valueWriter } from './values.js';

/** One policy's figures, and the numbers behind them. */
export async function policySection(evaluation: Evaluation, verdict: Verdict): Promise<Markup> {
  const { policy, frontier, surface } = verdict;
  const rows = evaluation.bounds.filter((row) => row.policy === policy);
  const figures = [
    await figure(boundsFigure(evaluation, verdict, rows), `Bounds on ${policy} against Γ`, boundsCaption(evaluation)),
    surface &&
      (await figure(
        contourFigure(evaluation, verdict, surface),
        `Contours for ${policy} over Γ and Δ`,
        contourCaption(evaluation, verdict),
      )),
  ];
  const gap = Math.max(...rows.map((row) => row.gap ?? 0));
  const write = valueWriter(evaluation);
  return section(
    `Bounds on ${policy}`,
    markup`<div class="figures">${figures}</div>`,
    boundsTable(evaluation, rows),
    write(gap) !== write(0) &&
      markup`<p>The search stopped early: the exact bounds may be up to ${formatValue(gap)} tighter.</p>`,
    frontier.length > 0 &&
      table(
        'Where the verdict tips, before sampling error',
        [frontier],
        [
          ['Δ', () => 'Γ'],
          ...frontier.map(
            ({ delta, gamma }) =>
              [limitText(delta), () => (gamma === Infinity ? 'never' : formatFactor(gamma))] as const,
          ),
        ],
      ),
  );
}

function boundsTable(evaluation: Evaluation, rows: readonly BoundRow[]): Markup {
  const { bootstrap } = evaluation;
  const write = valueWriter(evaluation);
  const deltas = distinct(rows.map(({ delta }) => delta));
  // With no hidden factor every Δ gives the same row.
  const shown = rows.filter(({ gamma, delta }) => gamma > 1 || delta === deltas[0]);
  return table('Its value', shown, [
    ['Γ', ({ gamma }) => limitText(gamma)],
    deltas.some(Number.isFinite) && ['Δ', ({ gamma, delta }) => (gamma === 1 ? 'any' : limitText(delta))],
    ['Worst case', ({ lower }) => write(lower)],
    ['Best case', ({ upper }) => write(upper)],
    bootstrap !== undefined && [`${formatShare(bootstrap.level)} interval`, (row) => write(row.ciLower!, row.ciUpper)],
  ]);
}

function boundsCaption({ bootstrap }: Evaluation): string {
  const bands = bootstrap ? ` Shading adds sampling error, out to the ${formatShare(bootstrap.level)} interval.` : '';
  return `The policy’s value lies between the best and the worst case, which part as the hidden factor grows.${bands}`;
}

function contourCaption({ benchmarks }: Evaluation, { verdict }: Verdict): string {
  return [
    `Each line joins hidden factors that give the same ${verdict === 'worse' ? 'best' : 'worst'} case.`,
    verdict !== 'undecided' && 'Any that could overturn the verdict are shaded.',
    benchmarks.length > 0 && 'A diamond marks the strength of a recorded column, for comparison.',
  ]
    .filter(Boolean)
    .join(' ');
}
