import { type Content, Markup, markup } from '../figures/page.js';
import { renderFigure, type Spec } from '../figures/render.js';
import { numberText } from '../figures/text.js';

export function section(heading: string, ...content: Content[]): Markup {
  return markup`\n<section>\n<h2>${heading}</h2>\n${content}\n</section>`;
}

export async function figure(spec: Spec, name: string, caption: string): Promise<Markup> {
  const { svg } = await renderFigure(spec, []);
  return markup`\n<figure><div role="img" aria-label="${name}">${new Markup(svg)}</div><figcaption>${caption}</figcaption></figure>`;
}

/** A heading and how to fill its cells. `false` leaves the column out. */
export type Column<Row> = readonly [heading: string, cell: (row: Row) => string] | false;

export function table<Row>(caption: string, rows: readonly Row[], columns: readonly Column<Row>[]): Markup {
  const shown = columns.filter((column) => column !== false);
  const head = shown.map(([heading]) => markup`<th scope="col">${heading}</th>`);
  const body = rows.map((row) => markup`\n<tr>${shown.map(([, cell]) => markup`<td>${cell(row)}</td>`)}</tr>`);
  return markup`\n<div class="scroll"><table><caption>${caption}</caption><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

/** Tables in a row, as far as the page is wide enough. */
export function sideBySide(...tables: Content[]): Markup {
  return markup`<div class="tables">${tables}</div>`;
}

/** A value of Γ or Δ that the user chose. */
export function limitText(limit: number): string {
  return limit === Infinity ? 'no limit' : `${numberText(limit)}×`;
}
