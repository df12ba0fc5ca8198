import type { Verdict } from '../../inference/evaluation.js';
import { type Content, Markup, markup } from '../figures/page.js';
import { renderFigure } from '../figures/render.js';
import { DISTINCT, MUTED, type Spec } from '../figures/theme.js';
import type { Column } from '../words/bounds-table.js';
import { capitalised } from '../words/terms.js';

/** Each verdict has its own sign and border as well as its own colour. */
export const LOOKS: Record<Verdict['verdict'], { sign: string; border: string; colour: string }> = {
  better: { sign: '✓', border: 'solid', colour: DISTINCT[0] },
  worse: { sign: '✗', border: 'double', colour: '#b34700' },
  undecided: { sign: '?', border: 'dashed', colour: MUTED },
};

export function badge({ verdict }: Verdict): Markup {
  return markup`<span class="badge ${verdict}"><span aria-hidden="true">${LOOKS[verdict].sign}</span> ${capitalised(verdict)}</span>`;
}

export function section(heading: string, ...content: Content[]): Markup {
  return markup`\n<section>\n<h2>${heading}</h2>\n${content}\n</section>`;
}

/** A plot, its title, and the sentences of its caption. */
export function figure(title: string, plot: Markup, ...caption: Content[]): Markup {
  const sentences = caption.filter(Boolean).map((sentence) => markup`${sentence} `);
  return markup`\n<figure><h3>${title}</h3>${plot}<figcaption>${sentences}</figcaption></figure>`;
}

export async function drawn(title: string, spec: Spec, ...caption: Content[]): Promise<Markup> {
  const { svg } = await renderFigure(spec, []);
  return figure(title, markup`<div role="img" aria-label="${title}">${new Markup(svg)}</div>`, ...caption);
}

export function table<Row>(caption: string, rows: readonly Row[], columns: readonly Column<Row, Content>[]): Markup {
  const shown = columns.filter((column) => column !== false);
  const head = shown.map(([heading]) => markup`<th scope="col">${heading}</th>`);
  const body = rows.map((row) => markup`\n<tr>${shown.map(([, entry]) => markup`<td>${entry(row)}</td>`)}</tr>`);
  return markup`\n<div class="table"><h3>${caption}</h3><div class="scroll"><table aria-label="${caption}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div></div>`;
}

/** Tables in a row, as far as the page is wide enough. */
export function sideBySide(...tables: Content[]): Markup {
  return markup`<div class="tables">${tables}</div>`;
}
