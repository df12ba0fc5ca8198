import { extent, ticks as roundTicks } from 'd3-array';

import { numberText } from '../words/format.js';
import { type Encoding, PANEL_WIDTH, titleText } from './theme.js';

/** A number, or a name on a `point` axis. */
export type Position = number | string;

export interface PlotAxis {
  readonly title: string;
  /** A `point` axis spaces its ticks evenly, and has a place for nothing else. */
  readonly scale: 'linear' | 'log' | 'point';
  readonly ticks: readonly Position[];
  /** By default the ticks' own names or numbers. */
  readonly labels?: readonly string[];
  /** By default from the first tick to the last. */
  readonly domain?: readonly number[];
}

/** The width of a character of a label, in pixels. */
const CHARACTER = 6.5;

/** An axis through names or ascending numbers. Infinity, or a lone number, has no place on a scale. */
export function axisThrough(title: string, positions: readonly Position[]): PlotAxis {
  if (positions.length < 2 || !positions.every(Number.isFinite)) return { title, scale: 'point', ticks: positions };
  const values = positions.map(Number);
  const [first, last] = [values[0], values[values.length - 1]];
  const isWide = first > 0 && last >= 5 * first;
  const along = isWide ? Math.log : Number;
  const areApart = (from: number, to: number): boolean => along(to) - along(from) > (along(last) - along(first)) / 9;
  const ticks = [first];
  for (const value of values) if (areApart(ticks[ticks.length - 1], value) && areApart(value, last)) ticks.push(value);
  return { title, scale: isWide ? 'log' : 'linear', ticks: [...ticks, last] };
}

/** An axis that counts steps, and so is linear however far it runs. */
export function stepAxis(title: string, steps: readonly number[]): PlotAxis {
  const [first, last] = [steps[0], steps[steps.length - 1]];
  const isClear = (step: number): boolean => Math.min(step - first, last - step) > (last - first) / 10;
  const between = roundTicks(first, last, 5).filter(Number.isInteger).filter(isClear);
  return { title, scale: 'linear', ticks: [first, ...between, last] };
}

export function labelsOf({ ticks, labels }: PlotAxis): readonly string[] {
  const shorten = shortener(ticks.map(Number));
  return labels ?? ticks.map((tick) => (typeof tick === 'string' ? tick : numberText(shorten(tick), 12)));
}

/** Whether a `point` axis has labels that would not fit side by side. */
export function isSlanted(axis: PlotAxis): boolean {
  const room = PANEL_WIDTH / axis.ticks.length;
  const isTooLong = (label: string): boolean => (label.length + 1) * CHARACTER > room;
  return axis.scale === 'point' && axis.ticks.length > 1 && labelsOf(axis).some(isTooLong);
}

/** On a `point` axis the field holds a tick's label. */
export function axisEncoding(field: 'x' | 'y', axis: PlotAxis): Encoding['x'] {
  const [title, labels] = [titleText(axis.title), [...labelsOf(axis)]];
  if (axis.scale === 'point') {
    const slant = isSlanted(axis) ? { labelAngle: -50, labelLimit: 240 } : {};
    return { field, title, type: 'ordinal', scale: { type: 'point', domain: labels, padding: 0.5 }, axis: slant };
  }
  // A tick stands at the number that its label shows. Vega's own `format` would round labels to the ticks' mean step.
  const exact = axis.ticks.map(Number);
  const values = exact.map(shortener(exact));
  const labelExpr = `${JSON.stringify(labels)}[indexof(${JSON.stringify(values)}, datum.value)]`;
  return {
    field,
    title,
    type: 'quantitative',
    scale: { type: axis.scale, domain: extent(axis.domain ?? [...exact, ...values]) as number[], nice: false },
    axis: { values, tickCount: values.length, labelExpr, labelOverlap: 'greedy', labelSeparation: 4, grid: false },
  };
}

/** The range of the finite values with a margin, so that nothing sits on the frame. */
export function paddedExtent(values: readonly number[], margin = 0.05): [number, number] {
  const [low, high] = extent(values.filter(Number.isFinite));
  if (low === undefined) return [0, 1];
  const size = Math.max(-low, high);
  const pad = margin * (high - low > 1e-9 * size ? high - low : size || 1);
  return [Number((low - pad).toPrecision(10)), Number((high + pad).toPrecision(10))];
}

/** Rounds the long ones among these numbers, such as 57/13, to the fewest digits from four that keep them all apart. */
export function shortener(values: readonly number[]): (value: number) => number {
  const isShort = (value: number): boolean => Number.isInteger(value) || Number(value.toPrecision(6)) === value;
  const rounder = (digits: number) => (value: number) => (isShort(value) ? value : Number(value.toPrecision(digits)));
  const count = new Set(values).size;
  let digits = 4;
  while (digits < 12 && new Set(values.map(rounder(digits))).size < count) digits++;
  return rounder(digits);
}
