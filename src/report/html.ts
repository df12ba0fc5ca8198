import { INK, MUTED } from './figures/theme.js';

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

/** What a reader would see of it. */
export function textOf(content: Content): string {
  return sourceOf(content)
    .replaceAll('</span><', '; <')
    .replaceAll(/<[^>]*>/g, '')
    .replaceAll(/&#(\d+);/g, (_, code: string) => String.fromCharCode(Number(code)));
}

/** The style sheet of every page: one column that fits a phone, a screen or a sheet of paper. */
const STYLE = `
body { margin: 0; background: #fff; color: ${INK}; font: 16px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
main { max-width: 52rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; }
h1 { font-size: 1.7rem; line-height: 1.2; }
h2 { font-size: 1.2rem; margin: 2.2rem 0 0.6rem; padding-top: 0.8rem; border-top: 1px solid #ddd; }
h1, h2, h3 { break-after: avoid; }
a { color: #005a8e; }
nav { display: flex; flex-wrap: wrap; gap: 0.2rem 1rem; }
figure { margin: 1rem 0; break-inside: avoid; }
img, svg { max-width: 100%; height: auto; }
figcaption { color: ${MUTED}; font-size: 0.9rem; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
@media print { body { font-size: 10pt; } main { max-width: none; padding: 0; } nav { display: none; } }
`;

const NOTHING_RUNS = markup`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">`;

/** A whole page in the project's style. Unless it is given `scripts`, its policy lets it run none and fetch nothing. */
export function htmlDocument(title: string, style: string, body: Content, scripts?: Markup): string {
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${!scripts && NOTHING_RUNS}
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Markup(STYLE + style)}</style>
</head>
<body>
<main>
${body}
</main>${scripts}
</body>
</html>
`.source;
}
