// Numbers as they appear in sentences and in the terminal.
import type { Evaluation } from '../../inference/evaluation.js';

/** A root found at 2.999997 is 3. */
const ROOT_ERROR = 2e-6;

/** Four significant digits, and never fewer than the whole number. */
export function formatValue(value: number): string {
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  return String(Math.abs(value) >= 1e4 ? Math.round(value) : Number(value.toPrecision(4)));
}

/** Rounded down, so that a verdict never claims to survive more than it does. */
export function formatFactor(factor: number): string {
  if (factor === Infinity) return 'inf';
  const digits = factor < 1.01 ? 3 : factor < 10 ? 2 : factor < 100 ? 1 : 0;
  return `${(Math.floor(factor * (1 + ROOT_ERROR) * 10 ** digits) / 10 ** digits).toFixed(digits)}×`;
}

export function formatLevel(level: number): string {
  return `${Number((100 * level).toPrecision(12))}%`;
}

export function formatShare(share: number): string {
  if (share > 1e-12 && share < 0.001) return 'under 0.1%';
  return `${Number((100 * share).toFixed(share < 0.1 || share > 0.99 ? 1 : 0))}%`;
}

/** Writes a value, or a range of them, to one number of decimals throughout an evaluation. */
export function rangeFormat({ logged, bounds }: Evaluation): (from: number, to?: number) => string {
  const format = valueFormat([logged, ...bounds].flatMap(({ lower, upper }) => [lower, upper]));
  return (from, to = from) => [...new Set([format(from), format(to)])].join(' to ');
}

/** One number of decimals for a whole table, giving its largest value four or five significant digits. */
function valueFormat(values: readonly number[]): (value: number) => string {
  const largest = values.reduce((size, value) => Math.max(size, Math.abs(value)), 0) || 1;
  if (largest < 1e-6 || largest >= 1e15) return (value) => value.toExponential(4);
  const decimals = Math.max(0, (largest < 1 ? 3 : 4) - Math.floor(Math.log10(largest)));
  return (value) => value.toFixed(decimals).replace(/^-(?=[0.]*$)/, '');
}
