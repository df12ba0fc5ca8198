import PDFDocument from 'pdfkit';
import * as vega from 'vega';
import { compile } from 'vega-lite';
import { FONT_FILES } from './fonts.js';
import type { Spec } from './theme.js';

interface TextItem {
  fontSize?: number;
  fontWeight?: string;
}

// Without a canvas Vega guesses widths from the count of characters, which spaces legends and margins unevenly.
const ruler = new PDFDocument({ autoFirstPage: false, font: FONT_FILES.regular }).registerFont('bold', FONT_FILES.bold);
ruler.registerFont('regular', FONT_FILES.regular);
const { textMetrics } = vega as unknown as { textMetrics: { width(item: TextItem, text?: string | number): number } };
textMetrics.width = ({ fontSize = 11, fontWeight }, text) =>
  ruler
    .font(fontWeight === 'bold' ? 'bold' : 'regular')
    .fontSize(fontSize)
    .widthOfString(String(text ?? ''));

let lastDrawing: Promise<unknown> = Promise.resolve();

/** Figures are drawn one at a time, because Vega numbers clip paths and gradients from one global counter. */
export function drawSvg(spec: Spec): Promise<string> {
  const drawing = lastDrawing.then(() => draw(spec));
  lastDrawing = drawing.catch(() => undefined);
  return drawing;
}

async function draw(spec: Spec): Promise<string> {
  const problems: string[] = [];
  const logger = vega.logger(vega.Warn, undefined, (_method, _level, parts) => problems.push([...parts].join(' ')));
  vega.resetSVGDefIds();
  // Vega writes into the rows it is given, so it gets a copy.
  const view = new vega.View(vega.parse(compile(structuredClone(spec), { logger }).spec), { renderer: 'none', logger });
  const svg = await view.toSVG().finally(() => view.finalize());
  if (problems.length > 0) throw new Error(`The figure does not draw cleanly: ${problems.join('; ')}`);
  // XML has no way to write the control characters that a label may hold.
  return svg.replaceAll(/[\p{Cc}\ufffe\uffff]/gu, ' ');
}
