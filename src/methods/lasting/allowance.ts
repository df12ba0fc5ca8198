// κ is concave, so taking its branch from the same rows that gave m biases the bound inward. This measures by how much.
import { perObject } from '../../model/memo.js';
import type { OutcomeTable } from '../../model/table.js';
import type { IndexedLog } from '../../model/tabulate.js';
import { branchesOf, STATE_OFFSET } from '../tables/branches.js';
import { rowsBehind } from '../tables/extremes.js';
import { END_SLOT, type Laws, Overlap } from './laws.js';
import type { Plan } from './plan.js';
import type { BackedUp } from './recursion.js';
import { BandReader } from './stage.js';
import { kinkOf, NO_TILT } from './tilt.js';

/** A step's laws, with what the forward pass needs of them. */
export interface NoisyLaws {
  readonly laws: Laws;
  /** The standard error of each value of `cdf`. */
  readonly error: Float64Array;
  /** How far this step's tilts are expected to have left each value too low. */
  readonly bias: Float64Array;
  /** m for each part, by band and then row. */
  readonly mixed: readonly Float64Array[];
}

export function withoutNoise(laws: Laws): NoisyLaws {
  return { laws, error: new Float64Array(laws.cdf.length), bias: new Float64Array(0), mixed: [] };
}

/** An ending's return is known exactly. */
class ErrorOverlap extends Overlap {
  override point(): number {
    return 0;
  }
}

/**
 * The variance of m is that of the pair's own rows, plus what it inherits from the later laws. The second part is all
 * there is when an action leads to one state, whose outcome comes later. Different states' errors count as independent.
 */
export function withNoise(log: IndexedLog, plan: Plan, { step, input, laws }: BackedUp, later: NoisyLaws): NoisyLaws {
  const { nodes, slots } = laws;
  const [error, bias] = [0, 1].map(() => new Float64Array((nodes.length + 1) * slots));
  const mixed = input.stage.parts.map(({ rows }) => new Float64Array(nodes.length * rows.pair.length));
  for (const [index, part] of input.stage.parts.entries()) {
    const mixedOfPart = mixed[index];
    const { table, pair, state, weight } = part.rows;
    const { pairStart, probability, move } = part.moves;
    const { a, b, pivot } = kinkOf(part.isChosen ? input.tilt : NO_TILT);
    const [rows, concentration] = [rowsBehind(log, plan.model, table, step), concentrations(table)];
    const lawReader = new BandReader(part, new Overlap(later.laws, nodes, plan.discount));
    const errorReader = new BandReader(
      part,
      new ErrorOverlap({ ...later.laws, cdf: later.error }, nodes, plan.discount),
      1,
    );
    const [after, errorAfter] = [lawReader.after, errorReader.after];
    for (let band = 1 + laws.lowest; band < nodes.length; band++) {
      errorReader.shift(band);
      lawReader.shift(band);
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
        mixedOfPart[band * pair.length + row] = m;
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
  }
  for (let at = 0; at < error.length; at++) error[at] = Math.sqrt(error[at]);
  return { laws, error, bias, mixed };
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
