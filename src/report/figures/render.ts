import type { Spec } from './theme.js';

export const FORMATS = ['svg', 'png', 'pdf'] as const;
export type Format = (typeof FORMATS)[number];

export interface RenderedFigure {
  readonly svg: string;
  readonly png: Uint8Array;
  readonly pdf: Uint8Array;
}

/**
 * Draws a Vega-Lite spec as SVG and in the other formats asked for, by default all. The same spec gives the same
 * bytes, and any warning is an error. Each format's packages load only when it is first needed.
 */
export async function renderFigure<F extends Format = Format>(
  spec: Spec,
  formats?: readonly F[],
): Promise<Pick<RenderedFigure, F | 'svg'>> {
  const wanted: readonly Format[] = formats ?? FORMATS;
  const svg = await (await import('./svg.js')).drawSvg(spec);
  const [png, pdf] = await Promise.all([
    wanted.includes('png') && import('./png.js').then(({ svgToPng }) => svgToPng(svg)),
    wanted.includes('pdf') && import('./pdf.js').then(({ svgToPdf }) => svgToPdf(svg)),
  ]);
  return { svg, ...(png && { png }), ...(pdf && { pdf }) } as RenderedFigure;
}

/** Drawing as a task. The spec arrives as text because the order of its keys matters, and parameters have theirs sorted. */
export default function draw(specText: string): Promise<RenderedFigure> {
  return renderFigure(JSON.parse(specText) as Spec);
}
