/** Making a format costs far more than using it. */
const formats = new Map<string, Intl.NumberFormat>();

/** A number for people: a true minus sign, ∞, and at most `digits` significant digits. */
export function numberText(value: number, digits = 6): string {
  const size = Math.abs(value);
  const notation = size > 0 && size < 1e-5 ? 'scientific' : 'standard';
  const key = `${notation} ${digits}`;
  if (!formats.has(key))
    formats.set(key, new Intl.NumberFormat('en-US', { maximumSignificantDigits: digits, notation }));
  const text = formats.get(key)!.format(size);
  return value < 0 ? `−${text}` : text;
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
