import type { Evaluation } from '../../inference/evaluation.js';
import { toJson } from '../export.js';
import { type Content, type Markup, markup } from '../html.js';
import { section } from './parts.js';

const withListsOnOneLine = (json: string): string => json.replaceAll(/\n {4}|\n {2}(?=])/g, ' ');

/** All that is needed to get the same report again. It has no date, so that it then has the same bytes. */
export function provenanceSection({ data, method, seed }: Evaluation): Markup {
  const { description, files, release, command, analysis } = data;
  const entry = (term: string, detail: Content): Markup => markup`\n<dt>${term}</dt><dd>${detail}</dd>`;
  const entries = [
    entry('Data', description),
    files.map(({ name, sha256 }) => entry(name, markup`<code>SHA-256 ${sha256}</code>`)),
    entry('Method', method),
    entry('Seed', seed),
    release !== undefined && entry('Release', `policy-bounds ${release}`),
    command !== undefined && entry('Command', markup`<code id="command">${command}</code>`),
  ];
  return section(
    'How this was made',
    markup`<dl class="made">${entries}</dl>`,
    analysis &&
      markup`<p>To get this result again, save the following as <code>analysis.json</code> beside those files, and run
<code>policy-bounds evaluate --analysis analysis.json</code>.</p>\n<pre id="analysis">${withListsOnOneLine(toJson(analysis))}</pre>`,
  );
}
