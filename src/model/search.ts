/** The first index in [from, to) of ascending `values` that holds at least `wanted`, or `to`. */
export function lowerBound(values: Int32Array | Float64Array, wanted: number, from: number, to: number): number {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (values[middle] < wanted) from = middle + 1;
    else to = middle;
  }
  return from;
}
