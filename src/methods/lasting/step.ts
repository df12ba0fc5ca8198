// One backward step of the recursion in reference.ts, on shared nodes.
import { CENSORED } from '../../model/episodes.js';
import type { OutcomeTable } from '../../model/table.js';
import { type Outcome, STATE_OFFSET } from '../tables/branches.js';
import type { Selection } from '../tables/selection.js';
import { type Laws, Overlap } from './laws.js';
import { BandReader, type Part, type Stage } from './stage.js';
import { NO_TILT, type Tilt, tilted } from './tilt.js';

export const CENSORED_SLOT = CENSORED + STATE_OFFSET;

/** Earlier steps can magnify the least chance, so one that is positive is never allowed to underflow. */
export const LEAST_CHANCE = 1e-290;
/** Mass this small at the top of every law is moved down, which is safe. */
const TOP_TAIL = 1e-12;

/** One more row, which makes up `share` of a pair. */
export interface ImaginedRow {
  readonly table: OutcomeTable;
  readonly pair: number;
  readonly share: number;
}

export interface StepInput {
  readonly stage: Stage;
  readonly later: Laws;
  readonly discount: number;
  readonly tilt: Tilt;
  /** The value of having no data. Absent if no step needs it. */
  readonly worst?: number;
  /** The worst return that the rewards allow. */
  readonly floor: number;
  /** Mass this small at the bottom of every law stays below rounding, however the earlier steps magnify it. */
  readonly negligible: number;
  readonly imagined?: ImaginedRow & { readonly outcome: Outcome };
}

/** The laws at a step, on those of `candidates` that get any mass. The candidates must span every atom. */
export function backUp(input: StepInput, candidates: Float64Array): Laws {
  const { stage, later, worst, floor } = input;
  const { slots } = later;
  const { selection } = stage;
  const overlap = new Overlap(later, candidates, input.discount);
  const readers = stage.parts.map((part) => new BandReader(part, overlap));
  const imagine = input.imagined && imagining(input.imagined, overlap);
  const nodes = new Float64Array(1 + candidates.length).fill(floor, 0, 1);
  const cdf = new Float64Array((nodes.length + 1) * slots);
  let kept = 1;
  let band = 1;
  for (; band < candidates.length; band++) {
    // A band is written after the kept ones, and stays there only if it differs from the last of them.
    const at = (kept + 1) * slots;
    for (const reader of readers) {
      const mixed = reader.read(band);
      imagine?.(reader, band);
      addTilted(reader.part, mixed, input.tilt, cdf, at);
    }
    if (worst !== undefined) addNoData(selection, overlap.point(band, worst), cdf, at);
    if (allAbove(selection, cdf, at, 1 - TOP_TAIL, worst !== undefined)) break;
    if (kept === 1 ? allBelow(cdf, at, slots, input.negligible) : repeats(cdf, at, slots)) cdf.fill(0, at, at + slots);
    else nodes[kept++] = candidates[band - 1];
  }
  nodes[kept++] = candidates[band - 1];
  cdf.fill(1, kept * slots, (kept + 1) * slots);
  return floor < nodes[1] - overlap.rounding
    ? { nodes: nodes.subarray(0, kept), slots, cdf, lowest: 1 }
    : { nodes: nodes.subarray(1, kept), slots, cdf: cdf.subarray(slots), lowest: 0 };
}

function imagining(
  { table, pair, share, outcome }: NonNullable<StepInput['imagined']>,
  overlap: Overlap,
): (reader: BandReader, band: number) => void {
  const after = overlap.after(outcome);
  return ({ part: { rows }, mixed }, band) => {
    const row = rows.table === table ? rows.pair.indexOf(pair) : -1;
    if (row >= 0) mixed[row] += share * (after(band) - mixed[row]);
  };
}

/** F += π_e·(π·m + (1 − π)·κ(m)) */
function addTilted({ rows, isChosen }: Part, mixed: Float64Array, tilt: Tilt, cdf: Float64Array, at: number): void {
  const { pair, state, weight } = rows;
  const { propensity } = rows.table;
  const { a, b } = isChosen ? tilt : NO_TILT;
  for (let row = 0; row < pair.length; row++) {
    if (mixed[row] === 0) continue;
    const m = Math.max(mixed[row], LEAST_CHANCE);
    cdf[at + STATE_OFFSET + state[row]] += weight[row] * tilted(m, propensity[pair[row]], a, b);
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
