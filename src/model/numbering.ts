/**
 * The one hash table. It numbers keys of a fixed count of 32-bit words from 0, in order of first appearance. A `Map`
 * would need a string for each such key, and cannot hold tens of millions.
 */
export class Numbering {
  /** The caller writes a key here, and then asks for its number. */
  readonly key: Int32Array;
  count = 0;
  /** The first two words of `key`, for a key that holds a number. */
  private readonly float: Float64Array;
  /** Each key's number plus 1, by open addressing. At most half are in use. */
  private slots = new Int32Array(256);
  private keys: Int32Array;

  constructor(private readonly width: number) {
    this.key = new Int32Array(width);
    this.float = new Float64Array(this.key.buffer, 0, width >> 1);
    this.keys = new Int32Array((width * this.slots.length) / 2);
  }

  /** Writes a number to the key's first two words, with −0 as 0. */
  setFloat(value: number): void {
    this.float[0] = value + 0;
  }

  numberOfKey(): number {
    const { key, keys, slots, width } = this;
    const mask = slots.length - 1;
    let slot = hash(key, 0, width) & mask;
    for (; slots[slot] > 0; slot = (slot + 1) & mask) {
      const at = (slots[slot] - 1) * width;
      let word = 0;
      while (word < width && keys[at + word] === key[word]) word++;
      if (word === width) return slots[slot] - 1;
    }
    for (let word = 0; word < width; word++) keys[this.count * width + word] = key[word];
    slots[slot] = ++this.count;
    if (2 * this.count === slots.length) this.grow();
    return this.count - 1;
  }

  private grow(): void {
    const { keys, width } = this;
    this.keys = new Int32Array(2 * keys.length);
    this.keys.set(keys);
    const slots = (this.slots = new Int32Array(2 * this.slots.length));
    const mask = slots.length - 1;
    for (let number = 0; number < this.count; number++) {
      let slot = hash(keys, number * width, width) & mask;
      while (slots[slot] > 0) slot = (slot + 1) & mask;
      slots[slot] = number + 1;
    }
  }
}

function hash(words: Int32Array, from: number, width: number): number {
  let mixed = 0;
  for (let at = from; at < from + width; at++) {
    mixed = Math.imul(mixed ^ words[at] ^ (words[at] >>> 16), 0x9e3779b1);
    mixed ^= mixed >>> 15;
  }
  return mixed;
}

/** Renumbers codes in place from 0, without holes. A negative one stays. */
export function inOrderOfAppearance(codes: Int32Array): { codes: Int32Array; count: number } {
  const renumbered = new Int32Array(codes.reduce((most, code) => Math.max(most, code + 1), 0));
  let count = 0;
  for (let at = 0; at < codes.length; at++) if (codes[at] >= 0) codes[at] = (renumbered[codes[at]] ||= ++count) - 1;
  return { codes, count };
}
