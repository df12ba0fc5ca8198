/** A number at each item that sets it apart from others, in units in which a spread of 1 matters. */
export interface Axis {
  readonly values: Float64Array | Float32Array;
  readonly unit: number;
}

const MOST_STRATA = 32;
const FEWEST_ITEMS = 40;
/** A cut must remove this much variance along its axis. */
const LEAST_GAIN = 0.002;
const BINS = 32;

interface Group {
  readonly training: Int32Array;
  readonly all: Int32Array;
  readonly cut?: { readonly axis: Axis; readonly at: number; readonly gain: number };
}

/** Divides `all` into groups that are alike on every axis, each with enough of `training`, by repeated cuts in two. */
export function stratify(
  axes: readonly Axis[],
  training: Int32Array,
  all: Int32Array,
): Pick<Group, 'training' | 'all'>[] {
  const groupOf = (own: Int32Array, members: Int32Array): Group => ({
    training: own,
    all: members,
    cut: axes
      .map((axis) => bestCut(axis, own))
      .reduce((best, cut) => ((cut?.gain ?? 0) > (best?.gain ?? 0) ? cut : best)),
  });
  const groups = [groupOf(training, all)];
  while (groups.length < MOST_STRATA) {
    const gains = groups.map(({ cut }) => cut?.gain ?? 0);
    const index = gains.indexOf(Math.max(...gains));
    const { cut, ...group } = groups[index];
    if (!cut) break;
    const [own, members] = [group.training, group.all].map((items) => sidesOf(items, cut.axis.values, cut.at));
    groups.splice(index, 1, groupOf(own[0], members[0]), groupOf(own[1], members[1]));
  }
  return groups;
}

function bestCut(axis: Axis, items: Int32Array): Group['cut'] {
  const { values, unit } = axis;
  if (items.length < 2 * FEWEST_ITEMS) return undefined;
  let [least, greatest, total] = [Infinity, -Infinity, 0];
  for (let i = 0; i < items.length; i++) {
    least = Math.min(least, values[items[i]]);
    greatest = Math.max(greatest, values[items[i]]);
  }
  if (!(greatest - least > 1e-6 * unit)) return undefined;
  const width = (greatest - least) / BINS;
  const [counts, sums] = [new Int32Array(BINS), new Float64Array(BINS)];
  for (let i = 0; i < items.length; i++) {
    const position = (values[items[i]] - least) / width;
    const bin = Math.min(BINS - 1, Math.floor(position));
    counts[bin]++;
    sums[bin] += position;
    total += position;
  }
  let best: Group['cut'];
  for (let [bin, count, sum] = [0, 0, 0]; bin < BINS - 1; bin++) {
    count += counts[bin];
    sum += sums[bin];
    const others = items.length - count;
    if (Math.min(count, others) < FEWEST_ITEMS) continue;
    const gain = (((sum / count - (total - sum) / others) * (width / unit)) ** 2 * count * others) / items.length;
    // Off the bin's edge, where the round values of a discrete axis lie.
    if (gain > (best?.gain ?? LEAST_GAIN * items.length)) best = { axis, gain, at: least + (bin + 1 - 1e-6) * width };
  }
  return best;
}

function sidesOf(items: Int32Array, values: Axis['values'], at: number): [Int32Array, Int32Array] {
  const sides = new Int32Array(items.length);
  let [low, high] = [0, items.length];
  for (let i = 0; i < items.length; i++) sides[values[items[i]] < at ? low++ : --high] = items[i];
  return [sides.subarray(0, low), sides.subarray(low).reverse()];
}
