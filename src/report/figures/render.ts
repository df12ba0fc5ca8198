// A Vega-Lite spec as SVG, PNG and PDF. Vega is slow to load, so import this file only when there is something to draw.
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import PDFDocument from 'pdfkit';
import * as vega from 'vega';
import { compile } from 'vega-lite';

import type { Spec } from './theme.js';

export interface RenderedFigure {
  readonly svg: string;
  readonly png: Uint8Array;
  readonly pdf: Uint8Array;
}

/** Drawing as a task. The spec arrives as text because the order of its keys matters, and parameters have theirs sorted. */
export default async function renderFigure(specText: string): Promise<RenderedFigure> {
  const svg = await drawSvg(JSON.parse(specText) as Spec);
  const [png, pdf] = await Promise.all([svgToPng(svg), svgToPdf(svg)]);
  return { svg, png, pdf };
}

const fontFile = (name: string): string => fileURLToPath(import.meta.resolve(`dejavu-fonts-ttf/ttf/${name}.ttf`));

/** Shipped with the package, so that figures do not depend on the machine's fonts. DejaVu has Γ, Δ, − and ∞. */
const FONT_FILES = { regular: fontFile('DejaVuSans'), bold: fontFile('DejaVuSans-Bold') };
// Fonts go by their paths: under a registered name, pdfkit opens the default one again for every text.
const fontOf = (isBold: boolean): string => (isBold ? FONT_FILES.bold : FONT_FILES.regular);

// Without a canvas Vega guesses widths from the count of characters, which spaces legends and margins unevenly.
const ruler = new PDFDocument({ autoFirstPage: false, font: FONT_FILES.regular });
const { textMetrics } = vega as unknown as {
  textMetrics: { width(item: Partial<vega.SceneText>, text?: string | number): number };
};
textMetrics.width = ({ fontSize = 11, fontWeight }, text) =>
  ruler
    .font(fontOf(fontWeight === 'bold'))
    .fontSize(fontSize)
    .widthOfString(String(text ?? ''));

let lastDrawing: Promise<unknown> = Promise.resolve();

/** The same spec gives the same bytes, and any warning is an error. */
export function drawSvg(spec: Spec): Promise<string> {
  // One at a time, because Vega numbers clip paths and gradients from one global counter.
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

/** At three pixels to a CSS pixel, a page-wide figure prints at 300 dpi. */
async function svgToPng(svg: string): Promise<Uint8Array> {
  const { renderAsync } = await import('@resvg/resvg-js');
  const image = await renderAsync(svg, {
    fitTo: { mode: 'zoom', value: 3 },
    font: { fontFiles: Object.values(FONT_FILES), loadSystemFonts: false, defaultFontFamily: 'DejaVu Sans' },
  });
  return image.asPng();
}

const POINTS_PER_PIXEL = 0.75;

/** One page the size of the figure, as vectors, with its fonts embedded. */
async function svgToPdf(svg: string): Promise<Uint8Array> {
  const { default: drawOnPdf } = await import('svg-to-pdfkit');
  const size = ['width', 'height'].map((side) => POINTS_PER_PIXEL * Number(svg.match(` ${side}="([\\d.]+)"`)?.[1]));
  // The date also seeds the file's identifier, so fixing it fixes every byte.
  const document = new PDFDocument({ size, margin: 0, font: FONT_FILES.regular, info: { CreationDate: new Date(0) } });
  drawOnPdf(document, svg, 0, 0, {
    fontCallback: (_family, bold) => fontOf(bold),
    warningCallback: (warning) => {
      throw new Error(`The figure does not convert to PDF cleanly: ${warning}`);
    },
  });
  document.end();
  return buffer(document);
}
