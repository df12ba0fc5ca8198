import { readFile } from 'node:fs/promises';
import { STYLE } from './style.js';

/** Text that is already HTML, and so is not escaped again. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

function escapeHtml(text: string): string {
  return text.replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template tag that escapes everything put into it except other markup. `false` and `undefined` add nothing. */
export function markup(literals: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(String.raw({ raw: literals }, ...contents.map(sourceOf)));
}

function sourceOf(content: Content): string {
  if (content === false || content === undefined) return '';
  if (content instanceof Markup) return content.source;
  return typeof content === 'object' ? content.map(sourceOf).join('') : escapeHtml(String(content));
}

/** A whole page in the project's style. Its policy lets it run no script and fetch nothing. */
export function offlinePage(title: string, body: Content, style = ''): string {
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Markup(STYLE + style)}</style>
</head>
<body>
<main>
${body}
</main>
</body>
</html>
`.source;
}

/** `<script>` elements that define `vega`, `vegaLite` and `vegaEmbed`. They contain `$&`: never pass them to `replace`. */
export async function vegaScripts(): Promise<string> {
  const bundles = await Promise.all(
    ['vega', 'vega-lite', 'vega-embed'].map((name) =>
      readFile(new URL(`${name}.min.js`, import.meta.resolve(name)), 'utf8'),
    ),
  );
  return bundles.map((code) => `<script>${code.replace(/^\/\/# sourceMappingURL=.*$/m, '')}</script>`).join('\n');
}
