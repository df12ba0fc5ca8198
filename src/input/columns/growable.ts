export type Numbers = Uint8Array | Int32Array | Float64Array;

/** In a column of codes, a row that has none. A column of numbers has NaN. */
export const MISSING = -1;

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

  /** Rows that are passed over are missing. */
  set(row: number, value: number): void {
    if (this.length < row) this.padTo(row);
    this.push(value);
  }

  view(rows = this.length): T {
    this.padTo(rows);
    return this.data.subarray(0, rows) as T;
  }

  private padTo(rows: number): void {
    const missing = this.data instanceof Float64Array ? NaN : MISSING;
    while (this.length < rows) this.push(missing);
  }

  private grow(): void {
    const larger = new this.Type(this.length * 4);
    larger.set(this.data);
    this.data = larger;
  }
}
