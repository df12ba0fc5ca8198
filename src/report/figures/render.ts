// A Vega-Lite spec as SVG, PNG and PDF. Vega is slow to load, so import this file only when there is something to draw.
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import PDFDocument from 'pdfkit';

import { svgOf, type TextWidth } from './svg.js';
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
const fontWidth: TextWidth = (text, fontSize, isBold) =>
  ruler.font(fontOf(isBold)).fontSize(fontSize).widthOfString(text);

/** Laid out for the font that the PNG and the PDF embed. */
export function drawSvg(spec: Spec): Promise<string> {
  return svgOf(spec, fontWidth);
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
