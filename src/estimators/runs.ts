import { CENSORED, END } from '../model/episodes.js';
import { perObject } from '../model/memo.js';
import type { OutcomeTable } from '../model/table.js';
import type { Sign } from './problem.js';

/** Value vectors hold `CENSORED`, `END` and then the states, so a next state indexes them at `next + SLOT`. */
export const SLOT = -CENSORED;

/** A table with each pair's outcomes gathered into runs that share a next state and differ in reward. */
export interface Runs {
  /** Pair `k` owns the runs from `pairStart[k]` up to `pairStart[k + 1]`. */
  readonly pairStart: Int32Array;
  /** Run `g` owns the table's outcomes from `runStart[g]` up to `runStart[g + 1]`. */
  readonly runStart: Int32Array;
  readonly slot: Int32Array;
  readonly mass: Float64Array;
  readonly meanReward: Float64Array;
  readonly hasEnding: boolean;
}

export const runsOf = perObject((table: OutcomeTable): Runs => {
  const { next, probability, reward } = table;
  const pairs = table.action.length;
  const runLimit = Math.min(next.length, pairs * (table.stateStart.length + SLOT));
  const pairStart = new Int32Array(pairs + 1);
  const runStart = new Int32Array(runLimit + 1);
  const slot = new Int32Array(runLimit);
  const mass = new Float64Array(runLimit);
  const meanReward = new Float64Array(pairs);
  let runs = 0;
  for (let pair = 0, i = 0; pair < pairs; pair++) {
    let mean = 0;
    for (const end = table.pairStart[pair + 1]; i < end; runStart[++runs] = i) {
      const shared = next[i];
      let total = 0;
      for (; i < end && next[i] === shared; i++) {
        total += probability[i];
        mean += probability[i] * reward[i];
      }
      slot[runs] = shared + SLOT;
      mass[runs] = total;
    }
    meanReward[pair] = mean;
    pairStart[pair + 1] = runs;
  }
  return { pairStart, runStart, slot: slot.subarray(0, runs), mass, meanReward, hasEnding: next.includes(END) };
});

/** The least and greatest reward seen on entering each slot; infinite where nothing enters. */
const rewardRanges = perObject((table: OutcomeTable) => {
  const { runStart, slot } = runsOf(table);
  const least = new Float64Array(table.stateStart.length - 1 + SLOT).fill(Infinity);
  const greatest = least.map(() => -Infinity);
  for (let run = 0; run < slot.length; run++) {
    least[slot[run]] = Math.min(least[slot[run]], table.reward[runStart[run]]);
    greatest[slot[run]] = Math.max(greatest[slot[run]], table.reward[runStart[run + 1] - 1]);
  }
  return { least, greatest };
});

/** What stands in for no data: the worst outcome seen anywhere in the table or, if `mayEnd`, its reward alone. */
export function worstOutcome(table: OutcomeTable, sign: Sign, future: Float64Array, mayEnd: boolean): number {
  const { least, greatest } = rewardRanges(table);
  const reward = sign > 0 ? least : greatest;
  let worst = Infinity;
  for (let slot = 0; slot < reward.length; slot++) {
    const value = sign * reward[slot] + (mayEnd && future[slot] > 0 ? 0 : future[slot]);
    if (value < worst) worst = value;
  }
  return worst;
}
