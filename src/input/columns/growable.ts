export type Numbers = Uint8Array | Int32Array | Float64Array;

/** A typed array that is filled from the front. Spare capacity is never touched, so it takes no real memory. */
export class Growable<T extends Numbers> {
  length = 0;
  data: T;

  constructor(private readonly Type: new (length: number) => T) {
    this.data = new Type(256);
  }

  push(value: number): void {
    if (this.length === this.data.length) this.grow();
    this.data[this.length++] = value;
  }

  view(): T {
    return this.data.subarray(0, this.length) as T;
  }

  private grow(): void {
    const larger = new this.Type(this.length * 4);
    larger.set(this.data);
    this.data = larger;
  }
}
