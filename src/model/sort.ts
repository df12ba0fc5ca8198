/** A stable counting sort of `items` by `key[item]`, which takes `keyCount` values from `firstKey` up. */
export function sortByKey(
  items: Int32Array,
  key: Int32Array,
  keyCount: number,
  firstKey = 0,
): { sorted: Int32Array; keyStart: Int32Array } {
  const keyStart = keyStarts(items, key, keyCount, firstKey);
  const place = keyStart.slice();
  const sorted = new Int32Array(items.length);
  for (let i = 0; i < items.length; i++) sorted[place[key[items[i]] - firstKey]++] = items[i];
  return { sorted, keyStart };
}

/** Where each key's items begin once they are sorted, and then where the last end. */
export function keyStarts(items: Int32Array, key: Int32Array, keyCount: number, firstKey = 0): Int32Array {
  const keyStart = new Int32Array(keyCount + 1);
  for (let i = 0; i < items.length; i++) keyStart[key[items[i]] - firstKey + 1]++;
  for (let k = 0; k < keyCount; k++) keyStart[k + 1] += keyStart[k];
  return keyStart;
}

/** 0, 1, 2 and so on. A typed array's own `map` and `from` are many times slower than a loop. */
export function indices(length: number): Int32Array {
  const all = new Int32Array(length);
  for (let index = 0; index < length; index++) all[index] = index;
  return all;
}

/** `values[index]` for each of `at`, in an array of the same type. */
export function gathered<T extends Uint8Array | Int32Array | Float32Array | Float64Array>(
  values: T,
  at: Int32Array,
  picked: T = new (values.constructor as new (length: number) => T)(at.length),
): T {
  for (let index = 0; index < at.length; index++) picked[index] = values[at[index]];
  return picked;
}

/** Up to this many items, insertion sort is fastest. */
const FEW_ITEMS = 24;

/**
 * Sorts finite `values` from `from` up to `to`, and `items` along with them. It deals them into buckets of equal width
 * and sorts each in turn, which is several times faster than a sort with a comparator. Up to `few` get an insertion sort.
 */
export function sortByValue(values: Float64Array, items: Int32Array, from: number, to: number, few = FEW_ITEMS): void {
  if (to - from <= few) return insertionSort(values, items, from, to);
  let [least, greatest] = [Infinity, -Infinity];
  for (let i = from; i < to; i++) {
    if (values[i] < least) least = values[i];
    if (values[i] > greatest) greatest = values[i];
  }
  if (least === greatest) return;
  // More buckets than this would not stay in the processor's cache.
  const last = Math.min(4096, (to - from) >> 2);
  const bucketOf = (value: number): number => (((value - least) / (greatest - least)) * last) | 0;
  const end = new Int32Array(last + 2).fill(from, 0, 1);
  for (let i = from; i < to; i++) end[bucketOf(values[i]) + 1]++;
  for (let bucket = 0; bucket <= last; bucket++) end[bucket + 1] += end[bucket];
  const [oldValues, oldItems] = [values.slice(from, to), items.slice(from, to)];
  for (let i = 0; i < oldValues.length; i++) {
    const place = end[bucketOf(oldValues[i])]++;
    values[place] = oldValues[i];
    items[place] = oldItems[i];
  }
  for (let bucket = 0; bucket <= last; from = end[bucket++]) sortByValue(values, items, from, end[bucket]);
}

/** For finite values, several times faster than a typed array's own `sort`. */
export function sortInPlace(values: Float64Array): Float64Array {
  sortByValue(values, new Int32Array(values.length), 0, values.length);
  return values;
}

function insertionSort(values: Float64Array, items: Int32Array, from: number, to: number): void {
  for (let i = from + 1; i < to; i++) {
    const value = values[i];
    const item = items[i];
    let place = i;
    for (; place > from && values[place - 1] > value; place--) {
      values[place] = values[place - 1];
      items[place] = items[place - 1];
    }
    values[place] = value;
    items[place] = item;
  }
}
