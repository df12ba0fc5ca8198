// One backward step of the recursion in reference.ts, on shared nodes.
import { CENSORED_SLOT, type ValuedOutcome, STATE_OFFSET } from '../tables/branches.js';
import type { Selection } from '../tables/selection.js';
import { BandReader, Bands, mix } from './bands.js';
import type { Laws } from './laws.js';
import type { ImaginedRow, RowGroup } from './plan/plan.js';
import { NO_TILT, type Tilt, tiltedChance } from './tilt.js';

/** Earlier steps can magnify the least chance, so one that is positive is never allowed to underflow. */
export const LEAST_CHANCE = 1e-290;
/** Mass this small at the top of every law is moved down, which is safe. */
const TOP_TAIL = 1e-12;

export interface StepInput {
  readonly step: number;
  readonly selection: Selection;
  readonly groups: readonly RowGroup[];
  readonly later: Laws;
  readonly discount: number;
  readonly tilt: Tilt;
  /** The value of having no data. Absent if no step needs it. */
  readonly worst?: number;
  readonly imagined?: ImaginedRow & { readonly outcome: ValuedOutcome };
  /** Nodes that span every atom of the step. */
  readonly candidates: Float64Array;
  /** The worst return that the rewards allow. */
  readonly floor: number;
  /** Mass this small at the bottom of every law stays below rounding, however the earlier steps magnify it. */
  readonly negligible: number;
}

/** The laws at a step, on those of the candidates that get any mass. */
export function backUpLaws(input: StepInput): Laws {
  const { selection, groups, later, worst, imagined, candidates, floor } = input;
  const { slots } = later;
  const bands = new Bands(candidates, later, input.discount);
  const readers = groups.map((group) => new BandReader(bands, group));
  const afterImagined = imagined && bands.after(imagined.outcome);
  const nodes = new Float64Array(1 + candidates.length).fill(floor, 0, 1);
  const cdf = new Float64Array((nodes.length + 1) * slots);
  let kept = 1;
  let band = 1;
  for (; band < candidates.length; band++) {
    // A band is written after the kept ones, and stays there only if it differs from the last of them.
    const at = (kept + 1) * slots;
    for (let index = 0; index < groups.length; index++)
      addTilted(input, groups[index], readers[index].read(band), afterImagined?.[band] ?? 0, cdf, at);
    if (worst !== undefined) addNoData(selection, bands.certain(band, worst), cdf, at);
    if (allAbove(selection, cdf, at, 1 - TOP_TAIL, worst !== undefined)) break;
    if (kept === 1 ? allBelow(cdf, at, slots, input.negligible) : repeats(cdf, at, slots)) cdf.fill(0, at, at + slots);
    else nodes[kept++] = candidates[band - 1];
  }
  nodes[kept++] = candidates[band - 1];
  cdf.fill(1, kept * slots, (kept + 1) * slots);
  // The scores need the bands down to the floor, where an imagined row could put mass.
  return floor < nodes[1] - bands.rounding
    ? { nodes: nodes.subarray(0, kept), slots, cdf, lowest: 1 }
    : { nodes: nodes.subarray(1, kept), slots, cdf: cdf.subarray(slots), lowest: 0 };
}

/** F += π_e·(π·m + (1 − π)·κ(m)) */
function addTilted(
  { tilt, imagined }: StepInput,
  { table, pair, state, weight, levelled, isChosen }: RowGroup,
  after: Float64Array,
  afterImagined: number,
  cdf: Float64Array,
  at: number,
): void {
  const { a, b } = isChosen ? tilt : NO_TILT;
  const imaginedPair = imagined?.table === table ? imagined.pair : -1;
  for (let row = 0; row < pair.length; row++) {
    let m = mix(levelled, pair[row], after);
    if (pair[row] === imaginedPair) m += imagined!.share * (afterImagined - m);
    if (m === 0) continue;
    cdf[at + STATE_OFFSET + state[row]] +=
      weight[row] * tiltedChance(Math.max(m, LEAST_CHANCE), table.propensity[pair[row]], a, b);
  }
}

function addNoData({ states, unseen, meetsNoData }: Selection, below: number, cdf: Float64Array, at: number): void {
  cdf[at + CENSORED_SLOT] = below;
  if (below === 0 || !meetsNoData) return;
  for (let index = 0; index < states.length; index++) cdf[at + STATE_OFFSET + states[index]] += unseen[index] * below;
}

function allAbove({ states }: Selection, cdf: Float64Array, at: number, least: number, hasWorst: boolean): boolean {
  for (let index = 0; index < states.length; index++) if (cdf[at + STATE_OFFSET + states[index]] < least) return false;
  return !hasWorst || cdf[at + CENSORED_SLOT] >= least;
}

function allBelow(cdf: Float64Array, at: number, slots: number, most: number): boolean {
  for (let index = at; index < at + slots; index++) if (cdf[index] > most) return false;
  return true;
}

function repeats(cdf: Float64Array, at: number, slots: number): boolean {
  for (let index = at; index < at + slots; index++) if (cdf[index] !== cdf[index - slots]) return false;
  return true;
}
