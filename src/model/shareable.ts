/** A smaller array costs little to copy. */
const LEAST_SHARED = 2 ** 20;

/**
 * A zeroed array that lasts as long as its log. A large one is put where threads can read it without a copy. Such
 * memory does not prompt the garbage collector, so it is not for working arrays.
 */
export function shareable<T>(
  Type: { new (buffer: ArrayBufferLike): T; readonly BYTES_PER_ELEMENT: number },
  length: number,
): T {
  // A page opened from a file has no shared memory.
  const Buffer = length < LEAST_SHARED ? ArrayBuffer : (globalThis.SharedArrayBuffer ?? ArrayBuffer);
  return new Type(new Buffer(length * Type.BYTES_PER_ELEMENT));
}
