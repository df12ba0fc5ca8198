import { perObject } from '../../../model/memo.js';
import type { OutcomeTable } from '../../../model/table.js';
import type { OutcomeLimits } from './knapsack.js';

/** Past this many outcomes, only every second, fourth, eighth or sixteenth sum is kept, to spare memory. */
const MOST_KEPT = 2 ** 19;
const MOST_BLOCK_BITS = 4;

/**
 * Running sums within each pair of a mass for each outcome, and of that mass times the reward. The mass is the room
 * between the outcome's `limits`, which must be tilted for the pair in hand, or else its logged probability.
 */
export class RunningSums {
  /** The sums up to the outcome last added or sought. */
  mass = 0;
  rewardSum = 0;
  private readonly blockBits: number;
  /** The two sums at the start of each block of outcomes. */
  private readonly kept: Float64Array;
  private firstBlock = 0;
  private added = 0;

  constructor(
    private readonly table: OutcomeTable,
    allocate: (length: number) => Float64Array,
    private readonly limits?: OutcomeLimits,
  ) {
    const size = table.reward.length;
    this.blockBits = Math.max(0, Math.min(MOST_BLOCK_BITS, Math.ceil(Math.log2(size / MOST_KEPT))));
    this.kept = allocate(2 * ((size >> this.blockBits) + table.action.length));
  }

  /** Each of the pair's outcomes must then be added, in order. */
  begin(pair: number): void {
    this.firstBlock = this.firstBlockOf(pair);
    this.mass = this.rewardSum = this.added = 0;
  }

  add(mass: number, reward: number): void {
    this.mass += mass;
    this.rewardSum += mass * reward;
    const block = ++this.added >> this.blockBits;
    if (block << this.blockBits !== this.added) return;
    this.kept[2 * (this.firstBlock + block)] = this.mass;
    this.kept[2 * (this.firstBlock + block) + 1] = this.rewardSum;
  }

  /** Sets the sums to those of the pair's outcomes before `outcome`. */
  seek(pair: number, outcome: number): this {
    const { kept, limits, blockBits } = this;
    const { pairStart, probability, reward } = this.table;
    const block = (outcome - pairStart[pair]) >> blockBits;
    const at = 2 * (this.firstBlockOf(pair) + block);
    let mass = kept[at];
    let rewardSum = kept[at + 1];
    for (let i = pairStart[pair] + (block << blockBits); i < outcome; i++) {
      const own = limits ? limits.high(probability[i]) - limits.low(probability[i]) : probability[i];
      mass += own;
      rewardSum += own * reward[i];
    }
    this.mass = mass;
    this.rewardSum = rewardSum;
    return this;
  }

  private firstBlockOf(pair: number): number {
    return (this.table.pairStart[pair] >> this.blockBits) + pair;
  }
}

export const loggedSums = perObject((table: OutcomeTable): RunningSums => {
  const { pairStart, probability, reward } = table;
  const sums = new RunningSums(table, (length) => new Float64Array(length));
  for (let pair = 0; pair < table.action.length; pair++) {
    sums.begin(pair);
    for (let i = pairStart[pair], end = pairStart[pair + 1]; i < end; i++) sums.add(probability[i], reward[i]);
  }
  return sums;
});
