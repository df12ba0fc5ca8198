import { renderAsync } from '@resvg/resvg-js';
import { FONT_FILES } from './fonts.js';

/** At three pixels to a CSS pixel, a page-wide figure prints at 300 dpi. */
export async function svgToPng(svg: string): Promise<Uint8Array> {
  const image = await renderAsync(svg, {
    fitTo: { mode: 'zoom', value: 3 },
    font: { fontFiles: Object.values(FONT_FILES), loadSystemFonts: false, defaultFontFamily: 'DejaVu Sans' },
  });
  return image.asPng();
}
