import type { Sign } from '../../../model/objective.js';

/**
 * For each outcome, a sum of terms weight·(level − direction·reward)₊. A branch's rewards are sorted, so a term costs a
 * search and not a pass: a kink between two rewards is a mix of kinks at both, and `total` adds those up at the end.
 */
export class Hinges {
  /** The weight of the kink at each outcome. A branch's lowest needs none, and holds what all its outcomes share. */
  readonly values: Float64Array;

  constructor(
    private readonly reward: Float64Array,
    private readonly direction: Sign,
  ) {
    this.values = new Float64Array(reward.length);
  }

  /** Adds a term to the branch of outcomes from `from` up to `to`. */
  add(from: number, to: number, level: number, weight: number): void {
    const { values, reward, direction } = this;
    const lowest = direction > 0 ? from : to - 1;
    if (level <= direction * reward[lowest]) return;
    let [below, above] = [lowest, from + to - 1 - lowest];
    if (level >= direction * reward[above]) {
      values[lowest] += weight * (level - direction * reward[above]);
      if (above !== lowest) values[above] += weight;
      return;
    }
    while (above - below !== direction) {
      const middle = (below + above) >>> 1;
      if (direction * reward[middle] < level) below = middle;
      else above = middle;
    }
    const share = (direction * level - reward[below]) / (reward[above] - reward[below]);
    values[above] += weight * share;
    if (below !== lowest) values[below] += weight * (1 - share);
  }

  /** Turns a branch's `values` into its outcomes' sums. Nothing can be added to it after that. */
  total(from: number, to: number): void {
    const { values, reward, direction } = this;
    const lowest = direction > 0 ? from : to - 1;
    let sum = values[lowest];
    let slope = 0;
    for (let i = from + to - 1 - lowest; i !== lowest; i -= direction) {
      slope += values[i];
      values[i] = sum;
      sum += slope * direction * (reward[i] - reward[i - direction]);
    }
    values[lowest] = sum;
  }
}
