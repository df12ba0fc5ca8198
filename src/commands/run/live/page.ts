import { readFile } from 'node:fs/promises';

import { GALLERY_STYLE, vegaScripts } from '../../../report/gallery.js';
import { htmlDocument, Markup, markup } from '../../../report/html.js';

export async function livePage(
  title: string,
  figures: readonly { name: string; caption: string }[],
  layout: string,
): Promise<string> {
  const client = await readFile(new URL('./client.js', import.meta.url), 'utf8');
  const sections = figures.map(
    ({ name, caption }) => markup`
<section>
<h2>${name}</h2>
<p><output>Waiting for the first results</output></p>
<figure><div class="chart scroll" tabindex="0"></div><figcaption>${caption}</figcaption></figure>
</section>`,
  );
  const body = markup`<h1>${title}</h1>
<p id="state" role="status" data-layout="${layout}">Connecting.</p>
<p><progress aria-label="Cells done" value="0"></progress> <span id="cells"></span></p>
<div class="failures" hidden><ul></ul></div>
${sections}`;
  const scripts = new Markup(`${await vegaScripts()}\n<script type="module">${client}</script>`);
  return htmlDocument(title, GALLERY_STYLE, body, scripts);
}
