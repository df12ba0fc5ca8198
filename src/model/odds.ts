// box(q, k) holds the probabilities whose odds are within a factor k of q's. 0 and 1 stay fixed, even at k = ∞.

/** The distance from `q` to the lower end of box(q, k). */
export function roomBelow(q: number, k: number): number {
  return q < 1 ? (q * (1 - q) * (1 - 1 / k)) / (q / k + (1 - q)) : 0;
}

/** The distance from `q` to the upper end of box(q, k). */
export function roomAbove(q: number, k: number): number {
  return q > 0 ? (q * (1 - q) * (1 - 1 / k)) / (q + (1 - q) / k) : 0;
}

/** The smallest k for which box(q, k) holds `p`. */
export function oddsRatio(p: number, q: number): number {
  // Sums of probabilities can miss 1 by rounding, and the odds there are all rounding.
  if (p === q || Math.min(p, q) > 1 - 1e-12) return 1;
  const ratio = (p * Math.max(0, 1 - q)) / (q * Math.max(0, 1 - p));
  return Math.max(ratio, 1 / ratio);
}
