// A Vega-Lite spec as SVG, in Node or a browser. Vega is slow to load, so import this only when there is something to draw.
import * as vega from 'vega';
import { compile } from 'vega-lite';

import type { Spec } from './theme.js';

export type TextWidth = (text: string, fontSize: number, isBold: boolean) => number;

/** Takes each character for a digit of DejaVu Sans. That suits numbers and plain words, and is the same everywhere. */
const digitsWidth: TextWidth = (text, fontSize, isBold) => text.length * fontSize * (isBold ? 0.7 : 0.64);

const { textMetrics } = vega as unknown as {
  textMetrics: { width(item: Partial<vega.SceneText>, text?: string | number): number };
};

let lastDrawing: Promise<unknown> = Promise.resolve();

/** The same spec gives the same bytes, and any warning is an error. */
export function svgOf(spec: Spec, widthOf: TextWidth = digitsWidth): Promise<string> {
  // One at a time, because Vega numbers clip paths and gradients from one global counter.
  const drawing = lastDrawing.then(() => draw(spec, widthOf));
  lastDrawing = drawing.catch(() => undefined);
  return drawing;
}

async function draw(spec: Spec, widthOf: TextWidth): Promise<string> {
  const problems: string[] = [];
  const logger = vega.logger(vega.Warn, undefined, (_method, _level, parts) => problems.push([...parts].join(' ')));
  textMetrics.width = ({ fontSize = 11, fontWeight }, text) =>
    widthOf(String(text ?? ''), fontSize, fontWeight === 'bold');
  vega.resetSVGDefIds();
  // Vega writes into the rows it is given, so it gets a copy.
  const view = new vega.View(vega.parse(compile(structuredClone(spec), { logger }).spec), { renderer: 'none', logger });
  const svg = await view.toSVG().finally(() => view.finalize());
  if (problems.length > 0) throw new Error(`The figure does not draw cleanly: ${problems.join('; ')}`);
  // XML has no way to write the control characters that a label may hold.
  return svg.replaceAll(/[\p{Cc}\ufffe\uffff]/gu, ' ');
}
