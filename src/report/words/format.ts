// Numbers as they appear in sentences, tables and figures.
import type { Assessment } from '../../inference/evaluation.js';
import { grouped } from '../../input/wording.js';

/** A root found at 2.999997 is 3. */
const ROOT_ERROR = 2e-6;

/** Four significant digits, and never fewer than the whole number. */
export function formatValue(value: number): string {
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  return withSeparators(String(Math.abs(value) >= 1e4 ? Math.round(value) : Number(value.toPrecision(4))));
}

/** Rounded down, so that a verdict never claims to survive more than it does. */
export function formatFactor(factor: number): string {
  if (factor === Infinity) return '∞';
  const digits = factor < 1.01 ? 3 : factor < 10 ? 2 : factor < 100 ? 1 : 0;
  return `${withSeparators((Math.floor(factor * (1 + ROOT_ERROR) * 10 ** digits) / 10 ** digits).toFixed(digits))}×`;
}

export function tippingText(gamma: number): string {
  return gamma < Infinity ? formatFactor(gamma) : 'never';
}

export function formatLevel(level: number): string {
  return `${Number((100 * level).toPrecision(12))}%`;
}

export function pValueText(pValue: number): string {
  return pValue < 0.001 ? 'p < 0.001' : `p = ${pValue.toPrecision(2)}`;
}

export function formatShare(share: number): string {
  if (share > 1e-12 && share < 0.001) return 'under 0.1%';
  if (share > 0.999 && share < 1 - 1e-9) return 'over 99.9%';
  return `${Number((100 * share).toFixed(share < 0.1 || share > 0.99 ? 1 : 0))}%`;
}

/** Writes a value, or a range of them. */
export type Writer = (from: number, to?: number) => string;

/** How a sentence writes numbers, so that they are in the unit of the tables around it. */
export interface Writers {
  readonly value: Writer;
  /** A difference between values, or a width. */
  readonly amount: Writer;
}

/** In the reward's own unit, as the terminal and the JSON have it. */
export function plainWriters(assessment: Assessment): Writers {
  return { value: rangeFormat(assessment), amount: ranged(formatValue) };
}

/** One number of decimals throughout an evaluation. */
export function rangeFormat(evaluation: Assessment): Writer {
  const decimals = decimalsOf(evaluation);
  return ranged((value) => (decimals === undefined ? value.toExponential(4) : fixed(value, decimals)));
}

/** The decimals that give the largest value four or five significant digits, unless it needs an exponent. */
export function decimalsOf({ logged, bounds }: Assessment): number | undefined {
  const largest = [logged, ...bounds].reduce((size, { lower, upper }) => Math.max(size, -lower, upper), 0) || 1;
  if (largest < 1e-6 || largest >= 1e15) return undefined;
  return Math.max(0, (largest < 1 ? 3 : 4) - Math.floor(Math.log10(largest)));
}

export function ranged(format: (value: number) => string): Writer {
  return (from, to = from) => [...new Set([format(from), format(to)])].join(' to ');
}

/** With thousands separators, and no sign on a zero. */
export function fixed(value: number, decimals: number): string {
  return withSeparators(value.toFixed(decimals).replace(/^-(?=[0.]*$)/, ''));
}

function withSeparators(number: string): string {
  return number.replace(/\d+/, (whole) => grouped(Number(whole)));
}

/** Making a format costs far more than using it. */
const formats = new Map<string, Intl.NumberFormat>();

/** A number in a figure: a true minus sign, ∞, and at most `digits` significant digits. */
export function numberText(value: number, digits = 6): string {
  const size = Math.abs(value);
  const notation = size > 0 && size < 1e-5 ? 'scientific' : 'standard';
  const key = `${notation} ${digits}`;
  if (!formats.has(key))
    formats.set(key, new Intl.NumberFormat('en-US', { maximumSignificantDigits: digits, notation }));
  const text = formats.get(key)!.format(size);
  return value < 0 ? `−${text}` : text;
}
