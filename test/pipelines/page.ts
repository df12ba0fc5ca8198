import { readFileSync } from 'node:fs';

export const ENVIRONMENTS = ['toy', 'ope-graph', 'ope-mc', 'ope-gridworld'];

const page = readFileSync('docs/paper.md', 'utf8');

export const fixed = (value, decimals = 4) => value.toFixed(decimals).replace('-', '−');

/** The rows, each as one line of text, of the first table under a heading of docs/paper.md. */
export function tableUnder(heading) {
  const [table] = page.slice(page.indexOf(`# ${heading}\n`)).match(/(?:^\|.*\n)+/m);
  return table.trim().split('\n').slice(2);
}

export const tableRow = (...cells) => `| ${cells.flat().join(' | ')} |`;
