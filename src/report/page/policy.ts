import type { BoundRow, Evaluation, Verdict } from '../../inference/evaluation.js';
import { formatFactor, formatLevel, formatValue } from '../words/format.js';
import { type Content, type Markup, markup } from '../figures/page.js';
import { groupBy } from '../figures/rows.js';
import { boundsFigure } from './bounds-figure.js';
import { contourFigure } from './contour-figure.js';
import { figure, limitText, section, sideBySide, table } from './parts.js';
import { valueWriter } from './values.js';

/** One policy's figures, and the numbers behind them. */
export async function policySection(evaluation: Evaluation, verdict: Verdict): Promise<Markup> {
  const { policy } = verdict;
  const rows = evaluation.bounds.filter((row) => row.policy === policy);
  const contours = contourFigure(evaluation, verdict);
  const figures = [
    await figure(boundsFigure(evaluation, verdict, rows), `Bounds on ${policy} against Γ`, boundsCaption(evaluation)),
    contours &&
      (await figure(
        contours.spec,
        `Contours for ${policy} over Γ and Δ`,
        contourCaption(evaluation, verdict, contours.tips),
      )),
  ];
  const gap = Math.max(...rows.map((row) => row.gap ?? 0));
  const write = valueWriter(evaluation);
  return section(
    `Bounds on “${policy}”`,
    markup`<div class="figures">${figures}</div>`,
    sideBySide(boundsTables(evaluation, rows), frontierTable(verdict)),
    write(gap) !== write(0) &&
      markup`<p>The search stopped early: the exact bounds may be up to ${formatValue(gap)} tighter.</p>`,
  );
}

function boundsTables(evaluation: Evaluation, rows: readonly BoundRow[]): Markup[] {
  const { bootstrap, method } = evaluation;
  const write = valueWriter(evaluation);
  return [...groupBy(rows, ({ delta }) => delta)].map(([delta, own]) =>
    table(
      method === 'nkyb'
        ? 'Its value'
        : `Its value with ${delta < Infinity ? `Δ = ${limitText(delta)}` : 'no limit on Δ'}`,
      own,
      [
        ['Γ', ({ gamma }) => limitText(gamma)],
        ['Worst case', ({ lower }) => write(lower)],
        ['Best case', ({ upper }) => write(upper)],
        bootstrap !== undefined && [
          `${formatLevel(bootstrap.level)} interval`,
          (row) => write(row.ciLower!, row.ciUpper),
        ],
      ],
    ),
  );
}

function frontierTable({ frontier }: Verdict): Content {
  return (
    frontier.some(({ gamma }) => gamma < Infinity) &&
    table('Where the verdict tips', frontier, [
      ['Δ', ({ delta }) => limitText(delta)],
      ['Γ, before sampling error', ({ gamma }) => (gamma < Infinity ? formatFactor(gamma) : 'never')],
    ])
  );
}

function boundsCaption({ bootstrap }: Evaluation): string {
  const bands = bootstrap ? ` Shading adds sampling error, out to the ${formatLevel(bootstrap.level)} interval.` : '';
  return `The policy’s value lies between the best and the worst case, which are computed at the dots.${bands}`;
}

function contourCaption({ benchmarks }: Evaluation, { verdict }: Verdict, tips: boolean): string {
  return [
    `Each line joins hidden factors that give the same ${verdict === 'worse' ? 'best' : 'worst'} case.`,
    verdict !== 'undecided' &&
      (tips ? 'Those that could overturn the verdict are shaded.' : 'None in view could overturn the verdict.'),
    benchmarks.length > 0 && 'A diamond marks the strength of a recorded column, for comparison.',
  ]
    .filter(Boolean)
    .join(' ');
}
