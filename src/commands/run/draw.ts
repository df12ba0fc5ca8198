import { type RenderedFigure, renderFigure, type Spec } from '../../report/figures/render.js';

/** The spec arrives as text because the order of its keys matters, and parameters have theirs sorted. */
export default function draw(specText: string): Promise<RenderedFigure> {
  return renderFigure(JSON.parse(specText) as Spec);
}
