import { distributions } from '../model/distributions.js';

/** Past this shape the library's series converge slowly, and the limiting law is as good. */
const LARGE_SHAPE = 1e5;
/** Stands in for a shape of 0, which is a law on two points. */
const LEAST_SHAPE = 0.01;

/**
 * A quantile of the law with mean 0, variance 1 and this skewness and excess kurtosis. It is a beta law stretched to
 * fit (Pearson's type I) or, where the tails are too heavy for one, the gamma law that those tend to.
 */
export function pearsonQuantile(probability: number, skewness: number, kurtosis: number): number {
  if (skewness < 0) return -pearsonQuantile(1 - probability, -skewness, kurtosis);
  const lightness = 1.5 * skewness ** 2 - kurtosis;
  const total = Math.max(2 * LEAST_SHAPE, (3 * (kurtosis - skewness ** 2 + 2)) / lightness);
  if (!(lightness > 0 && total < LARGE_SHAPE)) return gammaQuantile(probability, skewness);

  const tilt = (total + 2) * skewness;
  const a = Math.max(LEAST_SHAPE, (total / 2) * (1 - tilt / Math.sqrt(tilt ** 2 + 16 * (total + 1))));
  const b = total - a;
  return (distributions.beta.inv(probability, a, b) * total - a) / Math.sqrt((a * b) / (total + 1));
}

function gammaQuantile(probability: number, skewness: number): number {
  const shape = 4 / skewness ** 2;
  if (shape < LARGE_SHAPE) return (distributions.gamma.inv(probability, shape, 1) - shape) / Math.sqrt(shape);
  const normal = distributions.normal.inv(probability, 0, 1);
  return normal + (skewness / 6) * (normal ** 2 - 1);
}
