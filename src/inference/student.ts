/** Stands in for the normal law. Its 97.5% quantile is within 0.1% of the normal's. */
const MANY = 2000;

const known = new Map<string, number>();

/**
 * How much wider an interval must be for resting on few independent units (Hesterberg, 2015): resampling understates
 * their variance by (n − 1)/n, and takes no account of the error in that variance.
 */
export function smallSampleFactor(units: number, level: number): number {
  // A single unit has no spread to widen.
  if (units < 2 || units >= MANY) return 1;
  const key = `${units} ${level}`;
  if (!known.has(key)) {
    known.set(key, (Math.sqrt(units / (units - 1)) * studentQuantile(level, units - 1)) / studentQuantile(level, MANY));
  }
  return known.get(key)!;
}

/** The t with P(|T| ≤ t) = `level`, by bisection on the angle of Abramowitz and Stegun's 26.7.3 and 26.7.4. */
export function studentQuantile(level: number, freedom: number): number {
  const isOdd = freedom % 2 === 1;
  let [low, high] = [0, Math.PI / 2];
  for (let round = 0; round < 50; round++) {
    const angle = (low + high) / 2;
    const cosine = Math.cos(angle);
    let series = 0;
    for (let power = isOdd ? 1 : 0, term = isOdd ? cosine : 1; power <= freedom - 2; power += 2) {
      series += term;
      term *= (cosine * cosine * (power + 1)) / (power + 2);
    }
    const within = isOdd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series;
    if (within < level) low = angle;
    else high = angle;
  }
  return Math.sqrt(freedom) * Math.tan(low);
}
