// A plot of the report, before it is drawn into the page or handed over as a Vega-Lite spec.
import { DOT_SIZE } from '../figures/marks.js';
import { type PlotPanel, plotSpec } from '../figures/plot.js';
import { type Strips, stripSpec } from '../figures/strip-spec.js';
import { DASHED, DISTINCT, INK, type Spec } from '../figures/theme.js';
import { type Content, Markup, markup } from '../html.js';
import { figure, PLOT_WIDTH } from './parts.js';
import { stripPlot } from './strips.js';

export interface Chart {
  /** What kind it is, in a word that suits a file's name. */
  readonly name: string;
  readonly title: string;
  /** A panel has no legend, so its curves are named where they end. */
  readonly plot: PlotPanel | Strips;
  /** Its sentences. */
  readonly caption: readonly Content[];
}

export function chart(name: string, title: string, plot: Chart['plot'], ...caption: Content[]): Chart {
  return { name, title, plot, caption };
}

export function specOf({ plot }: Chart): Spec {
  if ('rows' in plot) return stripSpec(plot);
  const dotSize = plot.curves?.every(({ points }) => points.length <= 20) ? DOT_SIZE : undefined;
  const series = [
    { label: 'solid', colour: DISTINCT[0], dotSize },
    { label: 'dashed', colour: INK, width: 1, dash: DASHED },
    { label: 'contour', colour: '#8f8f8f', width: 0.8 },
    { label: 'frontier', colour: DISTINCT[1], width: 2.2 },
    { label: 'baseline', colour: DISTINCT[1], dash: DASHED, dotSize },
  ];
  return plotSpec({ panels: [plot], series, width: PLOT_WIDTH });
}

export async function drawn(own: Chart): Promise<Markup> {
  const { title, plot, caption } = own;
  if ('rows' in plot) return figure(title, stripPlot(plot), ...caption);
  const { svgOf } = await import('../figures/svg.js');
  const svg = new Markup(await svgOf(specOf(own)));
  return figure(
    title,
    markup`<div role="img" aria-label="${title}"><div aria-hidden="true">${svg}</div></div>`,
    ...caption,
  );
}

/** Charts side by side, as far as the page is wide enough. */
export async function drawnTogether(charts: readonly Chart[]): Promise<Markup> {
  return markup`<div class="figures">${await Promise.all(charts.map(drawn))}</div>`;
}
