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
