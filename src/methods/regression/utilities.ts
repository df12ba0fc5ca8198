import type { PhaseLaws } from './laws.js';

/** U and the flow at the nodes of the offer in hand. */
export interface AtNodes {
  readonly utility: Float64Array;
  readonly flow: Float64Array;
}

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
  /** For each row of the next phase, 1 more than the first slot that leads to it. */
  readonly firstInto: Int32Array;

  constructor(
    readonly laws: PhaseLaws,
    slots: number,
    readonly hasFlows: boolean,
  ) {
    this.offer = new Int32Array(slots);
    this.values = new Float64Array(slots * laws.size);
    this.flows = new Float64Array(hasFlows ? slots * laws.size : 0);
    this.firstInto = new Int32Array(laws.after?.phase.rows.length ?? 0);
  }

  /** One past the last slot of the row whose first is `slot`. */
  endOfRow(slot: number): number {
    const { rowOf } = this.laws.phase;
    return slot + 1 < this.count && rowOf[this.offer[slot + 1]] === rowOf[this.offer[slot]] ? slot + 2 : slot + 1;
  }

  /** Adds U′ and the flow, at the row's reward plus `rest`, to the first place of `utility` and `flow`. */
  addAt(into: AtNodes, slot: number, rest: number): void {
    const { byStratum, fit, size } = this.laws;
    const law = byStratum[fit.stratumOf[this.offer[slot]]];
    const x = this.position(slot, rest);
    const j = law.intervalOf(x);
    this.addBetween(into, slot * size + j, (x - law.nodes[j]) * law.density[j], 0);
  }

  /** The same at centre + scale · x, for each of the ascending `points` x and in its place. */
  addOver(into: AtNodes, slot: number, points: Float64Array, centre: number, scale: number): void {
    const { byStratum, fit, size } = this.laws;
    const { nodes, density } = byStratum[fit.stratumOf[this.offer[slot]]];
    const origin = this.position(slot, centre);
    const ratio = scale / fit.scale[this.offer[slot]];
    for (let k = 0, j = 0; k < points.length; k++) {
      const x = origin + ratio * points[k];
      while (j + 2 < size && x >= nodes[j + 1]) j++;
      this.addBetween(into, slot * size + j, (x - nodes[j]) * density[j], k);
    }
  }

  /** The row's reward plus `rest`, in its stratum's units. */
  private position(slot: number, rest: number): number {
    const { phase, fit, sign } = this.laws;
    const offer = this.offer[slot];
    return (sign * (phase.reward[phase.rowOf[offer]] - fit.centre[offer]) + rest) / fit.scale[offer];
  }

  /** Beyond the nodes, U′ goes straight on and the flow stays level. */
  private addBetween({ utility, flow }: AtNodes, at: number, fraction: number, place: number): void {
    const { values, flows } = this;
    utility[place] += values[at + 1] - (1 - fraction) * (values[at + 1] - values[at]);
    if (this.hasFlows) flow[place] += flows[at] + Math.max(0, Math.min(1, fraction)) * (flows[at + 1] - flows[at]);
  }
}
