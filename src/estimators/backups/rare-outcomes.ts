import { perObject } from '../../model/memo.js';
import { randomStream, type SeedPath } from '../../model/random.js';
import type { Model, OutcomeTable } from '../../model/table.js';
import type { Confounding, Sign } from '../problem.js';
import { runsOf, SLOT } from '../runs.js';
import type { Rows } from '../selection.js';
import type { Backup } from './backup.js';
import { PlainBackup } from './plain.js';

// These three were set by the coverage study in docs/intervals.md.
/** How many imagined rows a pair gets in a replicate, on average. */
const IMAGINED_ROWS = 0.35;
/** What one of them weighs without confounding, and for each unit that the confounder could add to its weight. */
const PLAIN_WEIGHT = 0.5;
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
export function withRareOutcomes(
  backup: Backup,
  rows: Rows,
  imagined: Uint8Array,
  sign: Sign,
  { gamma, delta }: Required<Confounding>,
): Backup {
  const { table, pair, state } = rows;
  const { stateStart, slot, least, greatest } = stateOutcomes(table);
  const reward = sign > 0 ? least : greatest;
  // The most that any confounder can add to a rare outcome's probability, per unit of 1 − π.
  const inflation = gamma === 1 || delta === 1 ? 0 : (1 - 1 / gamma) * Math.min(delta - 1, gamma * (1 - 1 / delta));
  const unlucky = pair.map((_, row) => row).filter((row) => imagined[pair[row]] > 0);
  // Imagined rows first displace the part of the law that every outcome keeps, α of it, and only then the worst case's
  // own. That keeps the backup monotone, so that an endless horizon still converges.
  const ofMean = new Float64Array(unlucky.length);
  const kept = new Float64Array(unlucky.length);
  unlucky.forEach((row, index) => {
    const others = 1 - table.propensity[pair[row]];
    const weight = PLAIN_WEIGHT + (others > 0 ? CONFOUNDED_WEIGHT * others * inflation : 0);
    const share = Math.min(1, (imagined[pair[row]] * weight) / table.count[pair[row]]);
    const alpha = 1 - others * (1 - 1 / gamma);
    ofMean[index] = Math.min(share, alpha);
    kept[index] = share > alpha ? (1 - share) / (1 - alpha) : 1;
  });
  const plain = new PlainBackup({ table, pair: unlucky.map((row) => pair[row]) }, sign);
  const mean = new Float64Array(unlucky.length);
  return {
    run(future, q) {
      const gap = backup.run(future, q);
      plain.run(future, mean);
      for (let index = 0, current = -1, worst = 0; index < unlucky.length; index++) {
        const row = unlucky[index];
        if (state[row] !== current) {
          current = state[row];
          worst = Infinity;
          for (let i = stateStart[current], end = stateStart[current + 1]; i < end; i++) {
            const value = sign * reward[i] + future[slot[i]];
            if (value < worst) worst = value;
          }
        }
        q[row] = worst + kept[index] * (q[row] - worst - ofMean[index] * (mean[index] - worst));
      }
      return gap;
    },
    tilts: () => backup.tilts(),
  };
}

/** For each state, the distinct slots that its actions led to, with the least and greatest reward on the way. */
const stateOutcomes = perObject((table: OutcomeTable) => {
  const runs = runsOf(table);
  const stateStart = new Int32Array(table.stateStart.length);
  const slot = new Int32Array(runs.slot.length);
  const least = new Float64Array(slot.length).fill(Infinity);
  const greatest = new Float64Array(slot.length).fill(-Infinity);
  const placeOf = new Int32Array(stateStart.length + SLOT).fill(-1);
  for (let state = 0, size = 0; state + 1 < stateStart.length; stateStart[++state] = size) {
    const end = runs.pairStart[table.stateStart[state + 1]];
    for (let run = runs.pairStart[table.stateStart[state]]; run < end; run++) {
      if (placeOf[runs.slot[run]] < stateStart[state]) slot[(placeOf[runs.slot[run]] = size++)] = runs.slot[run];
      const place = placeOf[runs.slot[run]];
      least[place] = Math.min(least[place], table.reward[runs.runStart[run]]);
      greatest[place] = Math.max(greatest[place], table.reward[runs.runStart[run + 1] - 1]);
    }
  }
  return { stateStart, slot, least, greatest };
});
