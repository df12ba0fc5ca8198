import { perObject } from '../../model/memo.js';
import type { OutcomeTable } from '../../model/table.js';
import type { Confounding, Sign } from '../problem.js';
import { runsOf, SLOT } from '../runs.js';
import type { Rows } from '../selection.js';
import type { Backup } from './backup.js';

/** The rows' worth of probability allowed for an outcome that a pair has not shown. Set by the coverage study. */
const UNSEEN_ROWS = 0.5;

/**
 * For bootstrap replicates. A worst case rests on the tail of each pair's law, a pair with n rows easily misses an
 * outcome of probability 1/n, and no resample can put it back. So each Q gives that much weight, as far as the
 * confounder could inflate it, to the worst outcome that any action had in the same state.
 */
export function withRareOutcomes(
  backup: Backup,
  rows: Rows,
  sign: Sign,
  { gamma, delta }: Required<Confounding>,
): Backup {
  const { table, pair, state } = rows;
  const { stateStart, slot, least, greatest } = stateOutcomes(table);
  const reward = sign > 0 ? least : greatest;
  // The most that any confounder can add to a rare outcome's probability, per unit of 1 − π.
  const inflation = gamma === 1 || delta === 1 ? 0 : (1 - 1 / gamma) * Math.min(delta - 1, gamma * (1 - 1 / delta));
  const share = new Float64Array(pair.length);
  for (let row = 0; row < pair.length; row++) {
    const others = 1 - table.propensity[pair[row]];
    share[row] = Math.min(1, (UNSEEN_ROWS * (1 + (others > 0 ? others * inflation : 0))) / table.count[pair[row]]);
  }
  return {
    run(future, q) {
      const gap = backup.run(future, q);
      for (let row = 0; row < pair.length;) {
        const current = state[row];
        let worst = Infinity;
        for (let i = stateStart[current], end = stateStart[current + 1]; i < end; i++) {
          const value = sign * reward[i] + future[slot[i]];
          if (value < worst) worst = value;
        }
        for (; row < pair.length && state[row] === current; row++) q[row] += share[row] * (worst - q[row]);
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
