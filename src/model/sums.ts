// A long loop that is called often has a function to itself, with nothing after it. V8 compiles it in the middle of the
// first call, and would then fall back to the interpreter at the end of every call.

export function sumOf(values: Float64Array): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export function sumOfSquares(values: Float64Array): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i] * values[i];
  return total;
}

/** The sum with each value counted so many `times`, or once. */
export function weightedSum(values: Float64Array, times?: ArrayLike<number>): number {
  if (!times) return sumOf(values);
  let total = 0;
  for (let i = 0; i < values.length; i++) total += times[i] * values[i];
  return total;
}

export function largestSize(values: ArrayLike<number>): number {
  let largest = 0;
  for (let i = 0; i < values.length; i++) if (Math.abs(values[i]) > largest) largest = Math.abs(values[i]);
  return largest;
}

export function meanSquare(values: Float64Array): number {
  return sumOfSquares(values) / values.length;
}

/** Of values whose mean is 0. */
export function kurtosisOf(residual: Float64Array): number {
  return meanSquare(residual.map((own) => own * own)) / meanSquare(residual) ** 2;
}
