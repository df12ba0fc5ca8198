import type { Verdict } from '../../inference/evaluation.js';
import type { Range, Side } from '../../model/objective.js';
import type { Curve } from '../figures/marks.js';
import { DISTINCT, MUTED } from '../figures/theme.js';
import { type Content, type Markup, markup } from '../html.js';
import type { TableColumn } from '../words/bounds-table.js';
import { capitalised, isFragile } from '../words/terms.js';

/** Each verdict has its own sign and border as well as its own colour. */
export const LOOKS: Record<Verdict['verdict'], { sign: string; border: string; colour: string }> = {
  better: { sign: '✓', border: 'solid', colour: DISTINCT[0] },
  worse: { sign: '✗', border: 'double', colour: '#b34700' },
  undecided: { sign: '?', border: 'dashed', colour: MUTED },
};

export function badge(own: Verdict): Markup {
  const { verdict } = own;
  const fragile = isFragile(own) && markup` <span class="badge fragile">Fragile</span>`;
  return markup`<span class="badge ${verdict}"><span aria-hidden="true">${LOOKS[verdict].sign}</span> ${capitalised(verdict)}</span>${fragile}`;
}

export function warningItem(content: Content): Markup {
  return markup`\n<li class="warning"><strong>Warning.</strong> ${content}</li>`;
}

export function section(heading: string, ...content: Content[]): Markup {
  return markup`\n<section>\n<h2>${heading}</h2>\n${content}\n</section>`;
}

/** A plot, its title, and the sentences of its caption. */
export function figure(title: string, plot: Markup, ...caption: Content[]): Markup {
  const sentences = caption.filter(Boolean).map((sentence) => markup`${sentence} `);
  return markup`\n<figure><h3>${title}</h3>${plot}<figcaption>${sentences}</figcaption></figure>`;
}

/** Two of these fit side by side on paper, and one on a phone. */
export const PLOT_WIDTH = 235;
export const GAMMA_TITLE = 'Γ: shift in the odds of an action';

export const NO_DIFFERENCE = [{ label: 'no difference', value: 0 }];

interface Tracer {
  readonly line: (label: string, ranges: readonly Range[], side: Side, series?: 'solid' | 'dashed') => Curve;
  readonly band: (ranges: readonly Range[]) => Curve;
}

/** Makes curves of a range at each of `xs`, multiplied by `scale`. */
export function tracer(xs: readonly number[], scale = 1): Tracer {
  return {
    line: (label, ranges, side, series = 'solid') => ({
      label,
      series,
      points: ranges.map((range, i) => ({ x: xs[i], y: scale * range[side] })),
    }),
    band: (ranges) => ({
      series: 'solid',
      points: ranges.map(({ lower, upper }, i) => ({ x: xs[i], lower: scale * lower, upper: scale * upper })),
    }),
  };
}

export function table<Row>(
  caption: string,
  rows: readonly Row[],
  columns: readonly TableColumn<Row, Content>[],
): Markup {
  const shown = columns.filter((column) => column !== false);
  const head = shown.map(([heading]) => markup`<th scope="col">${heading}</th>`);
  const body = rows.map((row) => markup`\n<tr>${shown.map(([, entry]) => markup`<td>${entry(row)}</td>`)}</tr>`);
  return markup`\n<div class="table"><h3>${caption}</h3><div class="scroll" tabindex="0" role="group" aria-label="${caption}"><table aria-label="${caption}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div></div>`;
}

/** Tables in a row, as far as the page is wide enough. */
export function sideBySide(...tables: Content[]): Markup {
  return markup`<div class="tables">${tables}</div>`;
}
