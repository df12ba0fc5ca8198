// The backward pass, kept for the forward one, with the sampling error of its laws. κ is concave, so taking its branch
// from the same rows that gave m biases the bound inward, and that error says by how much.
import { sum } from 'd3-array';

import { perObject } from '../../../model/memo.js';
import type { Model, OutcomeTable } from '../../../model/table.js';
import type { IndexedLog } from '../../../model/tabulate.js';
import { branchesOf, END_SLOT, STATE_OFFSET } from '../../tables/branches.js';
import { BandReader, Bands } from '../bands.js';
import type { Laws } from '../laws.js';
import type { Plan } from '../plan/plan.js';
import { type BackedUp, stepsBack } from '../recursion.js';
import { kinkOf, NO_TILT, type Strengths } from '../tilt.js';
import { rowsBehind } from '../../tables/effective-rows.js';

/** Past this many numbers, only every so many steps are kept, and the rest are worked out again. */
const MOST_KEPT = 2 ** 24;

export interface TrailStep extends BackedUp {
  /** The standard error of each value of `cdf`. */
  readonly error: Float64Array;
  /** How far this step's tilts are expected to have left each value too low. */
  readonly bias: Float64Array;
  /** m for each group, by band and then row. */
  readonly mixed: readonly Float64Array[];
}

export interface Trail {
  readonly plan: Plan;
  readonly first: Laws;
  /** From the first to the last. They can be read once. */
  readonly steps: Iterable<TrailStep>;
}

export function trailOf(log: IndexedLog, plan: Plan, strengths: Strengths, mostKept = MOST_KEPT): Trail {
  function* backFrom(later?: TrailStep): Generator<TrailStep> {
    for (const backedUp of stepsBack(plan, strengths, later))
      yield (later = withError(log, plan.model, backedUp, later));
  }
  const kept = plan.selections.map((): TrailStep | undefined => undefined);
  const stride = Math.ceil(Math.sqrt(kept.length));
  let size = 0;
  for (const taken of backFrom()) {
    size += 3 * taken.bias.length + sum(taken.mixed, ({ length }) => length);
    if (size <= mostKept || taken.input.step % stride === 0) kept[taken.input.step] = taken;
  }
  function* inOrder(): Generator<TrailStep> {
    for (let step = 0; step < kept.length; kept[step++] = undefined) {
      for (const taken of kept[step] ? [] : backFrom(kept.find(Boolean))) {
        kept[taken.input.step] = taken;
        if (kept[step]) break;
      }
      yield kept[step]!;
    }
  }
  return { plan, first: kept[0]!.laws, steps: inOrder() };
}

/**
 * The variance of m is that of the pair's own rows, plus what it inherits from the later laws. The second part is all
 * there is when an action leads to one state, whose outcome comes later. Different states' errors count as independent.
 */
function withError(log: IndexedLog, model: Model, { input, laws }: BackedUp, later?: TrailStep): TrailStep {
  const { nodes, slots } = laws;
  const bands = new Bands(nodes, input.later, input.discount);
  const [error, bias] = [0, 1].map(() => new Float64Array((nodes.length + 1) * slots));
  const mixed = input.groups.map((group) => {
    const { table, pair, state, weight } = group;
    const { pairStart, probability, move } = group.levelled;
    const { a, b, pivot } = kinkOf(group.isChosen ? input.tilt : NO_TILT);
    const [rows, concentration] = [rowsBehind(log, model, table), concentrations(table)];
    const reader = new BandReader(bands, group);
    // An ending's return is known exactly, and so is the last step's future.
    const errorAfter = new Float64Array(group.moveCount);
    const ofGroup = new Float64Array(nodes.length * pair.length);
    for (let band = 1 + laws.lowest; band < nodes.length; band++) {
      const after = reader.read(band);
      if (later) reader.average(later.error, errorAfter);
      for (let row = 0; row < pair.length; row++) {
        const own = pair[row];
        let m = 0;
        let squares = 0;
        let inherited = 0;
        for (let i = pairStart[own], end = pairStart[own + 1]; i < end; i++) {
          const term = probability[i] * after[move[i]];
          m += term;
          squares += term * after[move[i]];
          inherited += probability[i] * errorAfter[move[i]];
        }
        ofGroup[band * pair.length + row] = m;
        const ofRows = Math.max(0, squares - m * m) / Math.max(1, rows[own] - 1);
        // No chance has a greater variance than m(1 − m), however steep the tilts that it came through.
        const variance = Math.min(ofRows + concentration[own] * inherited * inherited, Math.max(0, m * (1 - m)));
        const untaken = 1 - table.propensity[own];
        const at = band * slots + STATE_OFFSET + state[row];
        const slope = weight[row] * (1 + untaken * ((m <= pivot ? b : a) - 1));
        error[at] += slope * slope * variance;
        if (b > a) bias[at] += weight[row] * untaken * (b - a) * kinkBias(m - pivot, variance);
      }
    }
    return ofGroup;
  });
  for (let at = 0; at < error.length; at++) error[at] = Math.sqrt(error[at]);
  return { input, laws, error, bias, mixed };
}

/**
 * What taking each row's branch of κ from the other rows would add to κ(m), per unit of the kink b − a. Leaving a row out
 * changes the branch only within one row of the pivot, and then by a lot. This spreads the same total, the variance of m,
 * over a triangle of two standard errors on each side.
 */
function kinkBias(pastPivot: number, variance: number): number {
  return pastPivot * pastPivot < 4 * variance ? Math.sqrt(variance) / 2 - Math.abs(pastPivot) / 4 : 0;
}

/** For each pair, the chance that two of its rows that go on reach the same state. */
const concentrations = perObject((table: OutcomeTable): Float64Array => {
  const { pairStart, slot, mass } = branchesOf(table);
  return table.count.map((_, pair) => {
    let [total, squares] = [0, 0];
    for (let branch = pairStart[pair]; branch < pairStart[pair + 1]; branch++) {
      if (slot[branch] === END_SLOT) continue;
      total += mass[branch];
      squares += mass[branch] ** 2;
    }
    return total > 0 ? squares / total ** 2 : 0;
  });
});
