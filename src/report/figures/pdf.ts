import { buffer } from 'node:stream/consumers';
import PDFDocument from 'pdfkit';
import drawOnPdf from 'svg-to-pdfkit';
import { FONT_FILES } from './fonts.js';

const POINTS_PER_PIXEL = 0.75;

/** One page the size of the figure, as vectors, with its fonts embedded. */
export function svgToPdf(svg: string): Promise<Uint8Array> {
  const size = ['width', 'height'].map((side) => POINTS_PER_PIXEL * Number(svg.match(` ${side}="([\\d.]+)"`)?.[1]));
  // The date also seeds the file's identifier, so fixing it fixes every byte.
  const document = new PDFDocument({ size, margin: 0, font: FONT_FILES.regular, info: { CreationDate: new Date(0) } });
  document.registerFont('regular', FONT_FILES.regular).registerFont('bold', FONT_FILES.bold);
  drawOnPdf(document, svg, 0, 0, {
    fontCallback: (_family, bold) => (bold ? 'bold' : 'regular'),
    warningCallback: (warning) => {
      throw new Error(`The figure does not convert to PDF cleanly: ${warning}`);
    },
  });
  document.end();
  return buffer(document);
}
