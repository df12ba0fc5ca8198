import jStat from 'jstat';

interface Distribution<Shape extends number[]> {
  cdf(x: number, ...shape: Shape): number;
  /** The quantile. */
  inv(probability: number, ...shape: Shape): number;
}

interface Distributions {
  readonly normal: Distribution<[mean: number, deviation: number]>;
  readonly studentt: Distribution<[freedom: number]>;
  readonly chisquare: Distribution<[freedom: number]>;
  readonly beta: Distribution<[alpha: number, beta: number]>;
  readonly gamma: Distribution<[shape: number, scale: number]>;
}

/** jStat ships no types. It is one file, where @stdlib's t and χ² alone add 0.2 s to every start. */
export const distributions = jStat as Distributions;
