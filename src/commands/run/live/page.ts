import { readFile } from 'node:fs/promises';

import { GALLERY_STYLE } from '../../../report/gallery.js';
import { htmlDocument, Markup, markup } from '../../../report/html.js';

/** The script adds a section for each figure of the run that it is following. */
export async function livePage(title: string): Promise<string> {
  const client = await readFile(new URL('./client.js', import.meta.url), 'utf8');
  const body = markup`<h1>${title}</h1>
<p id="state" role="status">Connecting.</p>
<p><progress aria-label="Cells done" value="0"></progress> <span id="cells"></span></p>
<div class="failures" hidden><ul></ul></div>
<div id="figures"></div>
<template><section>
<h2></h2>
<p><output>Waiting for the first results</output></p>
<figure><div class="chart scroll" tabindex="0"></div><figcaption></figcaption></figure>
</section></template>`;
  const scripts = new Markup(`${await vegaScripts()}\n<script type="module">${client}</script>`);
  return htmlDocument(title, GALLERY_STYLE, body, scripts);
}

/** `<script>` elements that define `vega`, `vegaLite` and `vegaEmbed`. They contain `$&`: never pass them to `replace`. */
async function vegaScripts(): Promise<string> {
  const bundles = await Promise.all(
    ['vega', 'vega-lite', 'vega-embed'].map((name) =>
      readFile(new URL(`${name}.min.js`, import.meta.resolve(name)), 'utf8'),
    ),
  );
  return bundles.map((code) => `<script>${code.replace(/^\/\/# sourceMappingURL=.*$/m, '')}</script>`).join('\n');
}
