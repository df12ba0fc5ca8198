/** A stable counting sort of `items` by `key[item]`, which takes `keyCount` values from `firstKey` up. */
export function sortByKey(
  items: Int32Array,
  key: Int32Array,
  keyCount: number,
  firstKey = 0,
): { sorted: Int32Array; keyStart: Int32Array } {
  const keyStart = new Int32Array(keyCount + 1);
  for (let i = 0; i < items.length; i++) keyStart[key[items[i]] - firstKey + 1]++;
  for (let k = 0; k < keyCount; k++) keyStart[k + 1] += keyStart[k];
  const place = keyStart.slice();
  const sorted = new Int32Array(items.length);
  for (let i = 0; i < items.length; i++) sorted[place[key[items[i]] - firstKey]++] = items[i];
  return { sorted, keyStart };
}

/** 0, 1, 2 and so on. A typed array's own `map` and `from` are many times slower than a loop. */
export function indices(length: number): Int32Array {
  const all = new Int32Array(length);
  for (let index = 0; index < length; index++) all[index] = index;
  return all;
}

/** `values[index]` for each of `at`. */
export function gathered(
  values: Int32Array,
  at: Int32Array,
  picked: Int32Array = new Int32Array(at.length),
): Int32Array {
  for (let index = 0; index < at.length; index++) picked[index] = values[at[index]];
  return picked;
}
