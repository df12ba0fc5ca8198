/** A number for people: a true minus sign, ∞, and at most `digits` significant digits. */
export function numberText(value: number, digits = 6): string {
  const size = Math.abs(value);
  const text =
    size === Infinity
      ? '∞'
      : size.toLocaleString('en-US', {
          maximumSignificantDigits: digits,
          notation: size > 0 && size < 1e-5 ? 'scientific' : 'standard',
        });
  return value < 0 ? `−${text}` : text;
}
