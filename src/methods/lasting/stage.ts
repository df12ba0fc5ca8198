// One step of a policy, laid out so that each band of the return costs about one plain backup.
import type { Sign } from '../../model/objective.js';
import type { Rows, Selection } from '../tables/selection.js';
import { END_SLOT, type Overlap } from './laws.js';
import { type Moves, movesOf } from './rewards.js';

/** What follows one level of reward, among some rows. */
export interface Shift {
  /** Negated for an upper bound. */
  readonly reward: number;
  /** Its moves are this plus a slot. */
  readonly base: number;
  readonly ends: boolean;
  readonly slots: Int32Array;
}

/** The pairs that a policy chooses, or those that it leaves to current practice. */
export interface Part {
  readonly rows: Rows;
  readonly isChosen: boolean;
  readonly moves: Moves;
  readonly shifts: readonly Shift[];
}

export interface Stage {
  readonly selection: Selection;
  readonly parts: readonly Part[];
  /** The operations that one band takes, roughly. */
  readonly size: number;
}

/** A band and a shift cost about as much as this many outcomes, before their slots. */
const [BAND_COST, SHIFT_COST] = [60, 8];

export function stageOf(selection: Selection, sign: Sign, mostLevels: number): Stage {
  const parts = [selection.chosen, selection.logged]
    .filter((rows) => rows.pair.length > 0)
    .map((rows) => partOf(rows, rows === selection.chosen, sign, mostLevels));
  let size = BAND_COST + selection.states.length;
  for (const { rows, moves, shifts } of parts) {
    for (const pair of rows.pair) size += moves.pairStart[pair + 1] - moves.pairStart[pair];
    for (const { slots } of shifts) size += SHIFT_COST + slots.length;
  }
  return { selection, parts, size };
}

function partOf(rows: Rows, isChosen: boolean, sign: Sign, mostLevels: number): Part {
  const moves = movesOf(rows.table, mostLevels);
  const { levels, slots, pairStart, move } = moves;
  const isUsed = new Uint8Array(levels.length * slots);
  for (const pair of rows.pair) for (let i = pairStart[pair]; i < pairStart[pair + 1]; i++) isUsed[move[i]] = 1;
  const shifts: Shift[] = [];
  const used = new Int32Array(slots);
  for (let level = 0, base = 0; level < levels.length; level++, base += slots) {
    let count = 0;
    for (let slot = 0; slot < slots; slot++) if (isUsed[base + slot] && slot !== END_SLOT) used[count++] = slot;
    const ends = isUsed[base + END_SLOT] === 1;
    if (ends || count > 0) shifts.push({ reward: sign * levels[level], base, ends, slots: used.slice(0, count) });
  }
  return { rows, isChosen, moves, shifts };
}

const spare = [new Float64Array(0), new Float64Array(0)];

/** Reads a part's laws band by band, in ascending order. Readers with the same `buffer` overwrite each other's `after`. */
export class BandReader {
  /** Y: the distribution function of the return after each move. */
  readonly after: Float64Array;
  /** m: the same for each row, which is the mean of Y under its logged law. */
  readonly mixed: Float64Array;
  /** For each shift, the first band of the later laws that it reached. */
  readonly reached: Int32Array;

  constructor(
    readonly part: Part,
    private readonly overlap: Overlap,
    buffer: 0 | 1 = 0,
  ) {
    const size = part.moves.levels.length * part.moves.slots;
    this.after = spare[buffer].length < size ? (spare[buffer] = new Float64Array(size)) : spare[buffer];
    this.mixed = new Float64Array(part.rows.pair.length);
    this.reached = new Int32Array(part.shifts.length);
  }

  read(band: number): Float64Array {
    this.shift(band);
    const { after, mixed } = this;
    const { pair } = this.part.rows;
    const { pairStart, probability, move } = this.part.moves;
    for (let row = 0; row < pair.length; row++) {
      let m = 0;
      for (let i = pairStart[pair[row]], end = pairStart[pair[row] + 1]; i < end; i++)
        m += probability[i] * after[move[i]];
      mixed[row] = m;
    }
    return mixed;
  }

  /** Fills in `after` alone. */
  shift(band: number): void {
    const { after, reached, overlap } = this;
    const { cdf, slots: width } = overlap.later;
    const { shifts } = this.part;
    for (let index = 0; index < shifts.length; index++) {
      const { reward, base, ends, slots } = shifts[index];
      if (ends) after[base + END_SLOT] = overlap.point(band, reward);
      if (slots.length === 0) continue;
      overlap.find(band, reward, reached[index]);
      reached[index] = overlap.first;
      const from = overlap.first * width;
      if (overlap.count === 1) {
        for (let at = 0; at < slots.length; at++) after[base + slots[at]] = cdf[from + slots[at]];
      } else {
        for (let at = 0; at < slots.length; at++) after[base + slots[at]] = overlap.average(slots[at]);
      }
    }
  }
}
