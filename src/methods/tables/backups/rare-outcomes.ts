import { perObject } from '../../../model/memo.js';
import { randomStream, type SeedPath } from '../../../model/random.js';
import type { Model, OutcomeTable } from '../../../model/table.js';
import type { Sign } from '../../../model/objective.js';
import type { Confounding } from '../problem.js';
import { branchesOf, STATE_OFFSET } from '../branches.js';
import type { Rows } from '../selection.js';
import type { Backup, Tilts } from './backup.js';
import { PlainBackup } from './plain.js';
import { floats, integers } from './scratch.js';

// These three were set by the coverage study in docs/intervals.md.
/** How many imagined rows a pair gets in a replicate, on average. */
const IMAGINED_ROWS = 0.35;
/** What one of them weighs without confounding, and for each unit that the confounder could add to its weight. */
const PLAIN_WEIGHT = 0.8;
const CONFOUNDED_WEIGHT = 1.5;

/**
 * A Poisson count for each pair of each table. Where one pair decides a bound, its interval then allows for about two
 * rows; where many share it, they do not all have bad luck at once.
 */
export function imaginedRows({ tables }: Model, seed: SeedPath): Uint8Array[] {
  const random = randomStream([...seed, 'imagined rows']);
  const none = Math.exp(-IMAGINED_ROWS);
  const draw = (): number => {
    let count = 0;
    for (let product = random.double(); product > none; product *= random.double()) count++;
    return count;
  };
  return tables.map(({ action }) => new Uint8Array(action.length).map(draw));
}

/**
 * For bootstrap replicates. A worst case rests on the tail of each pair's law, a pair with n rows easily misses an
 * outcome of probability 1/n, and no resample can put it back. So a pair's imagined rows have the worst outcome that
 * any action had in the same state, and weigh more as the confounder could inflate them.
 */
export class WithRareOutcomes implements Backup {
  /** The rows that have imagined rows. Every array below is indexed like this one. */
  private readonly unlucky: Int32Array;
  private readonly state: Int32Array;
  private readonly plain: Backup;
  private readonly mean: Float64Array;
  private readonly ofMean: Float64Array;
  private readonly kept: Float64Array;
  /** Where the worst outcome was last step. Starting there makes the search's comparisons predictable. */
  private readonly worstAt: Int32Array;
  private readonly outcomes: ReturnType<typeof stateOutcomes>;

  constructor(
    private readonly backup: Backup,
    { table, pair, state }: Rows,
    imagined: Uint8Array,
    private readonly sign: Sign,
    { gamma, delta }: Required<Confounding>,
  ) {
    const rows = integers(pair.length);
    let count = 0;
    for (let row = 0; row < pair.length; row++) if (imagined[pair[row]] > 0) rows[count++] = row;
    this.unlucky = rows.subarray(0, count);
    const pairs = integers(count);
    this.state = integers(count);
    this.worstAt = integers(count);
    this.mean = floats(count);
    this.ofMean = floats(count);
    this.kept = floats(count);
    this.outcomes = stateOutcomes(table);
    this.plain = new PlainBackup({ table, pair: pairs }, sign);

    // The most that any confounder can add to a rare outcome's probability, per unit of 1 − π.
    const inflation = gamma === 1 || delta === 1 ? 0 : (1 - 1 / gamma) * Math.min(delta - 1, gamma * (1 - 1 / delta));
    for (let index = 0; index < count; index++) {
      const own = (pairs[index] = pair[rows[index]]);
      this.worstAt[index] = this.outcomes.stateStart[(this.state[index] = state[rows[index]])];
      const others = 1 - table.propensity[own];
      const weight = PLAIN_WEIGHT + (others > 0 ? CONFOUNDED_WEIGHT * others * inflation : 0);
      const share = Math.min(1, (imagined[own] * weight) / table.count[own]);
      // Imagined rows first displace the part of the law that every outcome keeps, α of it, and only then the worst
      // case's own. That keeps the backup monotone, so that an endless horizon still converges.
      const alpha = 1 - others * (1 - 1 / gamma);
      this.ofMean[index] = Math.min(share, alpha);
      this.kept[index] = share > alpha ? (1 - share) / (1 - alpha) : 1;
    }
  }

  run(future: Float64Array, q: Float64Array): number {
    const { unlucky, state, mean, ofMean, kept, worstAt, sign } = this;
    const { stateStart, slot, least, greatest } = this.outcomes;
    const reward = sign > 0 ? least : greatest;
    const gap = this.backup.run(future, q);
    this.plain.run(future, mean);
    for (let index = 0; index < unlucky.length; index++) {
      const isKnown = index > 0 && state[index - 1] === state[index];
      let at = worstAt[isKnown ? index - 1 : index];
      let worst = sign * reward[at] + future[slot[at]];
      for (let i = stateStart[state[index]], end = isKnown ? i : stateStart[state[index] + 1]; i < end; i++) {
        const value = sign * reward[i] + future[slot[i]];
        if (value >= worst) continue;
        worst = value;
        at = i;
      }
      worstAt[index] = at;
      const row = unlucky[index];
      q[row] = worst + kept[index] * (q[row] - worst - ofMean[index] * (mean[index] - worst));
    }
    return gap;
  }

  tilts(): Tilts {
    return this.backup.tilts();
  }
}

/** For each state, the distinct slots that its actions led to, with the least and greatest reward on the way. */
const stateOutcomes = perObject((table: OutcomeTable) => {
  const branches = branchesOf(table);
  const stateStart = new Int32Array(table.stateStart.length);
  const slot = new Int32Array(branches.slot.length);
  const least = new Float64Array(slot.length).fill(Infinity);
  const greatest = new Float64Array(slot.length).fill(-Infinity);
  const placeOf = new Int32Array(stateStart.length + STATE_OFFSET).fill(-1);
  for (let state = 0, size = 0; state + 1 < stateStart.length; stateStart[++state] = size) {
    const end = branches.pairStart[table.stateStart[state + 1]];
    for (let branch = branches.pairStart[table.stateStart[state]]; branch < end; branch++) {
      if (placeOf[branches.slot[branch]] < stateStart[state])
        slot[(placeOf[branches.slot[branch]] = size++)] = branches.slot[branch];
      const place = placeOf[branches.slot[branch]];
      least[place] = Math.min(least[place], table.reward[branches.branchStart[branch]]);
      greatest[place] = Math.max(greatest[place], table.reward[branches.branchStart[branch + 1] - 1]);
    }
  }
  return { stateStart, slot, least, greatest };
});
