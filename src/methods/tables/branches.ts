import { CENSORED, END } from '../../model/episodes.js';
import { perObject } from '../../model/memo.js';
import type { OutcomeTable } from '../../model/table.js';
import type { Sign } from '../../model/objective.js';

/** Value vectors hold `CENSORED`, `END` and then the states, so a next state indexes them at `next + STATE_OFFSET`. */
export const STATE_OFFSET = -CENSORED;
export const CENSORED_SLOT = CENSORED + STATE_OFFSET;
export const END_SLOT = END + STATE_OFFSET;

/** An outcome's reward, negated for an upper bound, plus the value of where it leads. */
export function outcomeValue(
  { reward, next }: OutcomeTable,
  outcome: number,
  sign: Sign,
  future: Float64Array,
): number {
  return sign * reward[outcome] + future[next[outcome] + STATE_OFFSET];
}

/** A table with each pair's outcomes gathered into branches that share a next state and differ in reward. */
export interface Branches {
  /** Pair `k` owns the branches from `pairStart[k]` up to `pairStart[k + 1]`. */
  readonly pairStart: Int32Array;
  /** Branch `g` owns the table's outcomes from `branchStart[g]` up to `branchStart[g + 1]`. */
  readonly branchStart: Int32Array;
  readonly slot: Int32Array;
  readonly mass: Float64Array;
  readonly meanReward: Float64Array;
  readonly hasEnding: boolean;
}

export const branchesOf = perObject((table: OutcomeTable): Branches => {
  const { next, probability, reward } = table;
  const pairs = table.action.length;
  const branchLimit = Math.min(next.length, pairs * (table.stateStart.length + STATE_OFFSET));
  const pairStart = new Int32Array(pairs + 1);
  const branchStart = new Int32Array(branchLimit + 1);
  const slot = new Int32Array(branchLimit);
  const mass = new Float64Array(branchLimit);
  const meanReward = new Float64Array(pairs);
  let branches = 0;
  for (let pair = 0, i = 0; pair < pairs; pair++) {
    let mean = 0;
    for (const end = table.pairStart[pair + 1]; i < end; branchStart[++branches] = i) {
      const shared = next[i];
      let total = 0;
      for (; i < end && next[i] === shared; i++) {
        total += probability[i];
        mean += probability[i] * reward[i];
      }
      slot[branches] = shared + STATE_OFFSET;
      mass[branches] = total;
    }
    meanReward[pair] = mean;
    pairStart[pair + 1] = branches;
  }
  return { pairStart, branchStart, slot: slot.subarray(0, branches), mass, meanReward, hasEnding: next.includes(END) };
});

/** The slots that a table enters, with the least and greatest reward seen on the way. */
export const rewardRanges = perObject((table: OutcomeTable) => {
  const { branchStart, slot } = branchesOf(table);
  const placeOf = new Int32Array(table.stateStart.length + STATE_OFFSET).fill(-1);
  const [entered, least, greatest]: number[][] = [[], [], []];
  for (let branch = 0; branch < slot.length; branch++) {
    if (placeOf[slot[branch]] < 0) placeOf[slot[branch]] = entered.push(slot[branch]) - 1;
    const place = placeOf[slot[branch]];
    least[place] = Math.min(least[place] ?? Infinity, table.reward[branchStart[branch]]);
    greatest[place] = Math.max(greatest[place] ?? -Infinity, table.reward[branchStart[branch + 1] - 1]);
  }
  return { entered, least, greatest };
});

/** A reward and where it leads. `reward` and `value`, which adds the slot's future, are negated for an upper bound. */
export interface ValuedOutcome {
  readonly reward: number;
  readonly slot: number;
  readonly value: number;
}

/** The worst outcome anywhere in the table, which stands in for no data. */
export function worstSeen(table: OutcomeTable, sign: Sign, future: Float64Array): ValuedOutcome {
  const { entered, least, greatest } = rewardRanges(table);
  const rewards = sign > 0 ? least : greatest;
  let worst = 0;
  let value = Infinity;
  for (let place = 0; place < entered.length; place++) {
    if (sign * rewards[place] + future[entered[place]] >= value) continue;
    value = sign * rewards[place] + future[entered[place]];
    worst = place;
  }
  return { reward: sign * rewards[worst], slot: entered[worst], value };
}
