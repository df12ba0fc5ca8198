// Plots with a named row for each thing. The browser lays them out, so a name of any length or script wraps.
import { ticks } from 'd3-array';

import { stripExtent, type Strips, type Stroke } from '../figures/strip-spec.js';
import { type Markup, markup } from '../html.js';
import { numberText } from '../words/format.js';

export function stripPlot(plot: Strips): Markup {
  const { axis: title, rows: strips, rules } = plot;
  const [low, high] = stripExtent(plot);
  const at = (value: number): string => `${((100 * (value - low)) / (high - low)).toFixed(2)}%`;
  const lines = rules.map((value) => markup`<line class="rule" x1="${at(value)}" x2="${at(value)}" y2="100%"/>`);
  const drawn = ({ kind, lower, upper }: Stroke): Markup =>
    kind === 'ring'
      ? markup`<circle class="ring" cx="${at(lower)}" cy="50%" r="5"/>`
      : markup`<line class="${kind}" x1="${at(lower)}" x2="${at(upper)}" y1="50%" y2="50%"/>`;
  const rows = strips.map(
    ({ label, colour, strokes }) =>
      markup`\n<div>${label}</div><div><svg aria-hidden="true" stroke="${colour}">${lines}${strokes.map(drawn)}</svg></div>`,
  );
  const labels = ticks(low, high, 4).map(
    (value) =>
      markup`<line x1="${at(value)}" x2="${at(value)}" y2="4"/><text x="${at(value)}" y="16">${numberText(value, 12)}</text>`,
  );
  return markup`<div class="strips">${rows}\n<div></div><div class="axis"><svg aria-hidden="true">${labels}</svg>${title}</div></div>`;
}
