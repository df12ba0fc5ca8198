// Each bound makes and drops working arrays as large as its tables. Inside `withScratch` they are cut from one buffer that
// is used again. Without it, `evaluate` of a fresh factor on a million rows with 10,000 states takes about 9% longer.

const MOST_BYTES = 2 ** 28;

let buffer = new ArrayBuffer(0);
let used = 0;
let depth = 0;

/** Runs `work`, which must be synchronous and must not keep any scratch array. */
export function withScratch<T>(work: () => T): T {
  depth++;
  try {
    return work();
  } finally {
    if (--depth === 0) {
      if (used > buffer.byteLength && buffer.byteLength < MOST_BYTES)
        buffer = new ArrayBuffer(Math.min(MOST_BYTES, 2 * used));
      used = 0;
    }
  }
}

/** The offset of room for this many bytes, or −1 if there is none. */
function reserve(bytes: number): number {
  if (depth === 0) return -1;
  const offset = used;
  used += 8 * Math.ceil(bytes / 8);
  return used <= buffer.byteLength ? offset : -1;
}

/** Zeroed, like a new array. */
export function floats(length: number): Float64Array {
  const offset = reserve(8 * length);
  return offset < 0 ? new Float64Array(length) : new Float64Array(buffer, offset, length).fill(0);
}

export function integers(length: number): Int32Array {
  const offset = reserve(4 * length);
  return offset < 0 ? new Int32Array(length) : new Int32Array(buffer, offset, length).fill(0);
}
