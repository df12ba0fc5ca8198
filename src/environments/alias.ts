import { sum } from 'd3-array';

/** Several discrete laws, each sampled from one uniform draw in constant time (Walker, 1977). */
export class AliasTables {
  private readonly lawStart: Int32Array;
  private readonly threshold: Float64Array;
  /** For each slot, its own item and then its alias. */
  private readonly items: Int32Array;

  /** Items are numbered through all the laws in order. Weights need not add up to 1. */
  constructor(laws: readonly (readonly number[])[]) {
    this.lawStart = new Int32Array(laws.length + 1);
    laws.forEach((law, index) => (this.lawStart[index + 1] = this.lawStart[index] + law.length));
    this.threshold = new Float64Array(this.lawStart[laws.length]).fill(1);
    this.items = Int32Array.from({ length: 2 * this.threshold.length }, (_, index) => index >> 1);
    laws.forEach((law, index) => this.pairUp(law, this.lawStart[index]));
  }

  sample(law: number, uniform: number): number {
    const first = this.lawStart[law];
    const position = uniform * (this.lawStart[law + 1] - first);
    const offset = position | 0;
    // Indexing by the comparison avoids a branch that the processor cannot predict.
    return this.items[2 * (first + offset) + +(position - offset >= this.threshold[first + offset])];
  }

  private pairUp(law: readonly number[], first: number): void {
    const total = sum(law);
    const share = law.map((weight) => (weight * law.length) / total);
    const short = [...share.keys()].filter((item) => share[item] < 1);
    const tall = [...share.keys()].filter((item) => share[item] >= 1);
    while (short.length > 0 && tall.length > 0) {
      const taker = short.pop()!;
      const giver = tall.pop()!;
      this.threshold[first + taker] = share[taker];
      this.items[2 * (first + taker) + 1] = first + giver;
      share[giver] -= 1 - share[taker];
      (share[giver] < 1 ? short : tall).push(giver);
    }
  }
}
