import { extent } from 'd3-array';

import type { Spec } from './theme.js';

/** One entry of a Vega-Lite `layer`. */
export type Layer = Extract<Spec, { layer: unknown }>['layer'][number];

/** Ten significant digits are more than a figure shows, and keep its bytes the same across Node versions. */
export function inlineData(rows: readonly object[]): { values: object[] } {
  const rounded = (value: unknown): unknown => (typeof value === 'number' ? Number(value.toPrecision(10)) : value);
  return { values: rows.map((row) => Object.fromEntries(Object.entries(row).map(([k, v]) => [k, rounded(v)]))) };
}

/** The range of the finite values with a margin, so that nothing sits on the frame. */
export function paddedExtent(values: readonly number[], margin = 0.05): [number, number] {
  const [low, high] = extent(values.filter(Number.isFinite));
  if (low === undefined) return [0, 1];
  const size = Math.max(-low, high);
  const pad = margin * (high - low > 1e-9 * size ? high - low : size || 1);
  return [Number((low - pad).toPrecision(10)), Number((high + pad).toPrecision(10))];
}

/**
 * Text fit for a title. Vega quotes a title into an expression, and its parser then takes "if" or "constructor" for
 * syntax and stops at a line separator. A trailing space, which is not drawn, prevents the first.
 */
export function literal(text: string): string {
  return text === 'if' || text in Object.prototype ? `${text} ` : text.replaceAll(/[\u2028\u2029]/g, ' ');
}

export function distinct<T>(values: readonly T[]): T[] {
  return [...new Set(values)];
}
