import { type Content, htmlDocument, markup } from './html.js';
import { numberText } from './words/format.js';

/** A table can have a million rows, and its file is a click away. */
export const ROWS_SHOWN = 100;

export interface TablePreview {
  readonly columns: readonly string[];
  /** The first of its `rowCount` rows. */
  readonly rows: readonly Readonly<Record<string, unknown>>[];
  readonly rowCount: number;
}

/** A figure or a table. One that could not be made has no files. */
export interface Exhibit {
  readonly name: string;
  /** Each file's label, and its path from the page. */
  readonly files: readonly (readonly [label: string, path: readonly string[]])[];
  readonly isPartial?: boolean;
  readonly caption?: string;
  readonly svg?: string;
  readonly table?: TablePreview;
}

interface Gallery {
  readonly title: string;
  readonly figures: readonly Exhibit[];
  readonly tables: readonly Exhibit[];
  readonly failures: readonly string[];
}

/** One offline page of a study's figures and tables, with links to their files. */
export function galleryPage({ title, figures, tables, failures }: Gallery): string {
  const exhibits = [
    ...figures.map((figure) => ({ ...figure, id: figure.name })),
    ...tables.map((table) => ({ ...table, id: `${table.name}.csv` })),
  ];
  const contents = exhibits.map(({ id }) => markup`<a href="#${encodeURIComponent(id)}">${id}</a>`);
  const warning =
    failures.length > 0 &&
    markup`<div class="failures"><p><strong>Some of the work failed.</strong> Running again retries only that.</p>
<ul>${failures.map((failure) => markup`<li>${failure}</li>`)}</ul></div>`;
  const body = markup`<h1>${title}</h1>\n${warning}<nav>${contents}</nav>${exhibits.map(section)}`;
  return htmlDocument(title, GALLERY_STYLE, body);
}

/** Each figure is an image of its own, so that the ids inside different SVGs cannot clash. */
function section({ id, name, files, isPartial, caption, svg, table }: Exhibit & { id: string }): Content {
  const links = files.map(([label, path]) => markup` <a href="${path.map(encodeURIComponent).join('/')}">${label}</a>`);
  const figure =
    svg !== undefined &&
    markup`<figure>
<div class="scroll" tabindex="0"><img alt="${name}" src="data:image/svg+xml,${encodeURIComponent(svg)}"></div>
<figcaption>${caption}</figcaption>
</figure>`;
  return markup`
<h2 id="${id}">${id}${isPartial && ' (partial)'}</h2>
${files.length > 0 ? markup`<nav aria-label="Files of ${id}">${links}</nav>` : markup`<p>This could not be made.</p>`}
${figure}${table && tableOf(table, caption ?? name)}`;
}

function tableOf({ columns, rows, rowCount }: TablePreview, caption: string): Content {
  const kinds = columns.map((column) => (rows.some((row) => typeof row[column] === 'number') ? 'number' : 'text'));
  const line = (row: TablePreview['rows'][number]): Content =>
    markup`<tr>${columns.map((column, at) => markup`<td class="${kinds[at]}">${textOf(row[column])}</td>`)}</tr>\n`;
  return markup`<div class="scroll" tabindex="0"><table>
<caption><span>${caption}</span></caption>
<thead><tr>${columns.map((column, at) => markup`<th scope="col" class="${kinds[at]}">${column}</th>`)}</tr></thead>
<tbody>${rows.map(line)}</tbody>
</table></div>
${rowCount > rows.length && markup`<p>These are the first ${rows.length} of ${numberText(rowCount, 21)} rows.</p>`}`;
}

function textOf(value: unknown): string {
  if (typeof value === 'number') return numberText(value, Number.isInteger(value) ? 21 : 6);
  return String((value as string | undefined) ?? '');
}

/** For pages of figures and tables, which scroll sideways on a phone rather than shrink until they cannot be read. */
export const GALLERY_STYLE = `
main { max-width: 72rem; }
.scroll img, .scroll svg { max-width: none; }
.failures { margin: 1rem 0; padding: 0.1rem 1rem; border-left: 4px solid #b3261e; background: #fdf1f0; }
.failures ul { padding-left: 1rem; }
table { font-size: 0.85rem; white-space: nowrap; }
th, td { padding: 0.15rem 0.6rem; border-bottom: 1px solid #ddd; text-align: left; }
caption { text-align: left; white-space: normal; padding-bottom: 0.4rem; }
caption span { display: block; max-width: min(70rem, 88vw); }
.number { text-align: right; }
@media print { .scroll img { max-width: 100%; } }
`;
