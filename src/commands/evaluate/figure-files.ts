import { join } from 'node:path';

import type { Evaluation } from '../../inference/evaluation.js';
import { reportFigures } from '../../report/page/figures.js';
import { checkOutputs, writeQuietly } from '../output-files.js';

/** Each plot of the report in every format, and their captions. None may replace one of the command's `other` files. */
export async function writeFigures(folder: string, evaluation: Evaluation, other: readonly unknown[]): Promise<void> {
  // It finds its fonts and its native code beside its own file, so it stays out of the command's bundle.
  const renderer = new URL('../../report/figures/render.js', import.meta.url).href;
  const { default: render } = (await import(renderer)) as typeof import('../../report/figures/render.js');
  const figures = reportFigures(evaluation);
  const files = new Map<string, string | Uint8Array>();
  for (const { name, spec } of figures) {
    const text = `${JSON.stringify(spec, null, 2)}\n`;
    for (const [extension, content] of Object.entries({ 'vl.json': text, ...(await render(text)) })) {
      files.set(join(folder, `${name}.${extension}`), content);
    }
  }
  const captions = figures.map(({ name, title, caption }) => `${name}: ${title}. ${caption}\n`);
  files.set(join(folder, 'captions.txt'), captions.join('\n'));
  for (const path of files.keys()) checkOutputs({ figures: path }, other);
  for (const [path, content] of files) await writeQuietly(path, content);
  process.stderr.write(`Wrote ${figures.length} figures to ${folder}, as SVG, PDF, PNG and Vega-Lite\n`);
}
