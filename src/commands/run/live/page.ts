import { readFile } from 'node:fs/promises';

import { Markup, markup, vegaScripts } from '../../../report/figures/page.js';
import { GALLERY_STYLE, STYLE } from '../../../report/figures/style.js';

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
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Markup(STYLE + GALLERY_STYLE)}</style>
</head>
<body data-layout="${layout}">
<main>
<h1>${title}</h1>
<p id="state" role="status">Connecting.</p>
<p><progress aria-label="Cells done" value="0"></progress> <span id="cells"></span></p>
<div class="failures" hidden><ul></ul></div>
${sections}
</main>
${new Markup(await vegaScripts())}
<script type="module">${new Markup(client)}</script>
</body>
</html>
`.source;
}
