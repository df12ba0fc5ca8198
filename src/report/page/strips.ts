// Plots with a named row for each thing. The browser lays them out, so a name of any length or script wraps.
import { ticks } from 'd3-array';

import type { Range } from '../../model/objective.js';
import { paddedExtent } from '../figures/axes.js';
import { type Content, type Markup, markup } from '../html.js';
import { numberText } from '../words/format.js';

/** A range drawn in the style of a class. With no width it is a dot. */
export interface Stroke extends Range {
  readonly kind: 'wide' | 'thin' | 'dot' | 'ring';
}

export interface Strip {
  readonly label: Content;
  readonly colour: string;
  readonly strokes: readonly Stroke[];
}

/** `rules` are values marked by a line through every row. */
export function stripPlot(title: string, strips: readonly Strip[], rules: readonly number[]): Markup {
  const ends = strips.flatMap(({ strokes }) => strokes.flatMap(({ lower, upper }) => [lower, upper]));
  const [low, high] = paddedExtent([...ends, ...rules], 0.08);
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
