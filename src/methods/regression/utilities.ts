import type { PhaseLaws } from './laws.js';

/**
 * For each offer taken in one phase, in a slot of its own, the concave function U′ of the remaining return whose slope is
 * the episode's weight. The slots are in order of row, and a row has at most two: its action, and "as logged".
 */
export class Utilities {
  count = 0;
  readonly offer: Int32Array;
  /** At `slot * size + node`: U′'s rise over each interval while it is being built, and then U′, which is 0 at the top. */
  readonly values: Float64Array;
  /** For a fresh factor, the weight that goes on from an outcome at each node. */
  readonly flows: Float64Array;
  /** 0 where U′ is 0. */
  readonly isLive: Uint8Array;
  /** For each row of the next phase, 1 more than the first live slot that leads to it. */
  readonly firstInto: Int32Array;

  constructor(
    readonly laws: PhaseLaws,
    slots: number,
    readonly hasFlows: boolean,
  ) {
    this.offer = new Int32Array(slots);
    this.values = new Float64Array(slots * laws.set.size);
    this.flows = new Float64Array(hasFlows ? slots * laws.set.size : 0);
    this.isLive = new Uint8Array(slots);
    this.firstInto = new Int32Array(laws.after?.phase.rows.length ?? 0);
  }

  /** One past the last slot of the row whose first is `slot`. */
  endOfRow(slot: number): number {
    const { rowOf } = this.laws.phase;
    return slot + 1 < this.count && rowOf[this.offer[slot + 1]] === rowOf[this.offer[slot]] ? slot + 2 : slot + 1;
  }

  /** Adds U′ and the flow, at the row's reward plus `rest`, to the first place of `utility` and `flow`. */
  addAt(slot: number, rest: number, utility: Float64Array, flow: Float64Array): void {
    const { set, fit } = this.laws;
    const law = fit.stratumOf[this.offer[slot]];
    const x = this.position(slot, rest);
    const j = set.intervalOf(law, x);
    const at = j + (slot - law) * set.size;
    const fraction = (x - set.nodes[j]) * set.density[j];
    utility[0] += this.values[at + 1] - (1 - fraction) * (this.values[at + 1] - this.values[at]);
    if (this.hasFlows) flow[0] += this.flowAt(at, fraction);
  }

  /** The same at centre + scale · x, for each node x of a law of the next phase. */
  addOver(
    slot: number,
    source: number,
    centre: number,
    scale: number,
    utility: Float64Array,
    flow: Float64Array,
  ): void {
    const { values, hasFlows } = this;
    const { set, fit, after } = this.laws;
    const { nodes, density } = set;
    const { nodes: points, size } = after!.set;
    const law = fit.stratumOf[this.offer[slot]];
    const origin = this.position(slot, centre);
    const stretch = scale / fit.scale[this.offer[slot]];
    const offset = (slot - law) * set.size;
    const last = (law + 1) * set.size - 2;
    for (let k = 0, j = law * set.size; k < size; k++) {
      const x = origin + stretch * points[source * size + k];
      while (j < last && x >= nodes[j + 1]) j++;
      const fraction = (x - nodes[j]) * density[j];
      const above = values[j + offset + 1];
      utility[k] += above - (1 - fraction) * (above - values[j + offset]);
      if (hasFlows) flow[k] += this.flowAt(j + offset, fraction);
    }
  }

  /** The row's reward plus `rest`, in its stratum's units. */
  private position(slot: number, rest: number): number {
    const { phase, fit, sign } = this.laws;
    const offer = this.offer[slot];
    return (sign * (phase.reward[phase.rowOf[offer]] - fit.centre[offer]) + rest) / fit.scale[offer];
  }

  private flowAt(at: number, fraction: number): number {
    return this.flows[at] + Math.max(0, Math.min(1, fraction)) * (this.flows[at + 1] - this.flows[at]);
  }
}
