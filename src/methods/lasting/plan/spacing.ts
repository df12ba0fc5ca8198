/** Where values lie: from `least` to `greatest`, and mostly within `scale` of `centre`. */
export interface Extent {
  readonly least: number;
  readonly greatest: number;
  readonly centre: number;
  readonly scale: number;
}

/** Values that span more scales than this have a heavy tail. */
const LIGHT_TAILS = 24;

export function hasLightTails({ least, greatest, scale }: Extent): boolean {
  return greatest - least <= LIGHT_TAILS * scale;
}

/**
 * About `count` nodes that span an extent. They are even if its tails are light, and otherwise spread out from the centre
 * as sinh does. 0 is always among them, since much mass tends to lie exactly there.
 */
export function spacedNodes(extent: Extent, count: number, required: readonly number[] = []): Float64Array {
  const { least, greatest, centre, scale } = extent;
  if (least === greatest) return Float64Array.of(least);
  const span = greatest - least;
  const unit = Math.max(1e-9 * span, scale / 2);
  const [from, to] = [Math.asinh((least - centre) / unit), Math.asinh((greatest - centre) / unit)];
  const nodes = new Float64Array(count + 1 + required.length);
  for (let node = 1; node < count - 1; node++) {
    const share = node / (count - 1);
    const value = hasLightTails(extent) ? least + share * span : centre + unit * Math.sinh(from + share * (to - from));
    nodes[node] = Math.max(least, Math.min(greatest, value));
  }
  nodes[0] = least;
  nodes[count - 1] = greatest;
  nodes.set(
    [0, ...required].map((value) => Math.max(least, Math.min(greatest, value))),
    count,
  );
  return sortedDistinct(nodes);
}

/** Sorts `values` in place, and keeps the least of each group that lies within `rounding` of it. */
export function sortedDistinct(values: Float64Array, rounding = 0): Float64Array {
  values.sort();
  let kept = Math.min(1, values.length);
  for (let index = 1; index < values.length; index++) {
    if (values[index] > values[kept - 1] + rounding) values[kept++] = values[index];
  }
  return values.subarray(0, kept);
}
