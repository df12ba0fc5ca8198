/** A table with its numbers rounded, so that its bytes do not hang on the last bit of `Math.pow`. */
export function rounded(rows: readonly object[], decimals = 6): object[] {
  const round = (value: unknown): unknown =>
    value === Infinity ? 'inf' : typeof value === 'number' ? Number(value.toFixed(decimals)) : value;
  return rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, round(value)])));
}
