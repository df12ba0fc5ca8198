// A table's rewards on a limited number of levels. This is done once for a table, whatever the policy, side and Γ.
import { bisectLeft } from 'd3-array';

import { perObject, remembered } from '../../../model/memo.js';
import type { Sign } from '../../../model/objective.js';
import type { OutcomeTable } from '../../../model/table.js';
import { branchesOf, END_SLOT, STATE_OFFSET } from '../../tables/branches.js';
import { type Extent, spacedNodes } from './spacing.js';

/** A table with more distinct rewards than this is never solved exactly. */
const MOST_EXACT = 4096;
/** Levels times slots, which is the length of a working array. */
const MOST_MOVES = 2 ** 24;

interface RewardSummary extends Extent {
  /** The range of the rewards that end an episode, and of those that do not. Inside out if there are none. */
  readonly ending: readonly [least: number, greatest: number];
  readonly goingOn: readonly [least: number, greatest: number];
  /** The share of rows that do not end. */
  readonly shareGoingOn: number;
  /** Every distinct reward, ascending, unless there are very many. */
  readonly values?: Float64Array;
}

export const rewardSummary = perObject((table: OutcomeTable): RewardSummary => {
  const { reward, probability, weight } = table;
  const { pairStart, branchStart, slot, mass, meanReward } = branchesOf(table);
  const total = weight.reduce((sum, part) => sum + part, 0);
  const centre = meanReward.reduce((sum, mean, pair) => sum + (weight[pair] / total) * mean, 0);
  const ending: [number, number] = [Infinity, -Infinity];
  const goingOn: [number, number] = [Infinity, -Infinity];
  let [scale, shareGoingOn] = [0, 0];
  for (let pair = 0; pair < weight.length; pair++) {
    const share = weight[pair] / total;
    for (let branch = pairStart[pair]; branch < pairStart[pair + 1]; branch++) {
      const range = slot[branch] === END_SLOT ? ending : goingOn;
      range[0] = Math.min(range[0], reward[branchStart[branch]]);
      range[1] = Math.max(range[1], reward[branchStart[branch + 1] - 1]);
      if (range === goingOn) shareGoingOn += share * mass[branch];
    }
    for (let i = table.pairStart[pair], end = table.pairStart[pair + 1]; i < end; i++)
      scale += share * probability[i] * Math.abs(reward[i] - centre);
  }
  const seen = new Set<number>();
  for (let i = 0; i < reward.length && seen.size <= MOST_EXACT; i++) seen.add(reward[i]);
  const values = seen.size <= MOST_EXACT ? Float64Array.from(seen).sort() : undefined;
  const [least, greatest] = [Math.min(ending[0], goingOn[0]), Math.max(ending[1], goingOn[1])];
  return { least, greatest, centre, scale, ending, goingOn, shareGoingOn, values };
});

/** The least signed reward that ends an episode, and that does not. */
export function leastRewards(table: OutcomeTable, sign: Sign): { ending: number; goingOn: number } {
  const { ending, goingOn } = rewardSummary(table);
  return sign > 0 ? { ending: ending[0], goingOn: goingOn[0] } : { ending: -ending[1], goingOn: -goingOn[1] };
}

/** The least signed return that a table's rewards allow, if those that do not end the episode are followed by `later`. */
export function leastReturn(table: OutcomeTable, sign: Sign, later: number): number {
  const { ending, goingOn } = leastRewards(table, sign);
  return Math.min(ending, goingOn + later);
}

export function greatestReturn(table: OutcomeTable, sign: Sign, later: number): number {
  return -leastReturn(table, -sign as Sign, -later);
}

/** A table's pairs with their outcomes as moves. A move is a reward's level and a next slot: level·slots + slot. */
export interface LevelledTable {
  readonly levels: Float64Array;
  readonly slots: number;
  /** Pair `k` owns the entries from `pairStart[k]` up to `pairStart[k + 1]`, by slot and then level. */
  readonly pairStart: Int32Array;
  readonly probability: Float64Array;
  readonly move: Int32Array;
}

export function mostLevelsFor(table: OutcomeTable): number {
  return Math.floor(MOST_MOVES / slotsOf(table));
}

/** Whether each of its rewards can have a level of its own. */
export function hasFewRewards(table: OutcomeTable): boolean {
  return (rewardSummary(table).values?.length ?? Infinity) <= mostLevelsFor(table);
}

const slotsOf = ({ stateStart }: OutcomeTable): number => stateStart.length - 1 + STATE_OFFSET;

const knownLevels = perObject((_table: OutcomeTable) => new Map<number, LevelledTable>());

/** With more than `most` distinct rewards, each is split between two levels so that its mean stays. */
export function onLevels(table: OutcomeTable, most: number): LevelledTable {
  const summary = rewardSummary(table);
  const isExact = summary.values !== undefined && summary.values.length <= most;
  // With these among the levels, a split reward stays in the range from which a plan's nodes are worked out.
  const ends = [...summary.ending, ...summary.goingOn];
  return remembered(knownLevels(table), isExact ? Infinity : most, () =>
    isExact ? onOwnLevels(table, summary.values!) : splitOnLevels(table, spacedNodes(summary, most, ends)),
  );
}

function onOwnLevels(table: OutcomeTable, levels: Float64Array): LevelledTable {
  const { pairStart, probability, reward, next } = table;
  const slots = slotsOf(table);
  const move = new Int32Array(next.length);
  for (let i = 0; i < move.length; i++)
    move[i] = bisectLeft(levels, reward[i], 0, levels.length) * slots + next[i] + STATE_OFFSET;
  return { levels, slots, pairStart, probability, move };
}

function splitOnLevels(table: OutcomeTable, levels: Float64Array): LevelledTable {
  const { reward } = table;
  const branches = branchesOf(table);
  const slots = slotsOf(table);
  const capacity = Math.min(2 * reward.length, levels.length * branches.slot.length);
  const pairStart = new Int32Array(table.pairStart.length);
  const probability = new Float64Array(capacity);
  const move = new Int32Array(capacity);
  let size = 0;
  const add = (to: number, mass: number, pair: number): void => {
    if (mass <= 0) return;
    if (size === pairStart[pair] || move[size - 1] !== to) move[size++] = to;
    probability[size - 1] += mass;
  };
  for (let pair = 0; pair + 1 < pairStart.length; pairStart[++pair] = size) {
    for (let branch = branches.pairStart[pair]; branch < branches.pairStart[pair + 1]; branch++) {
      for (let i = branches.branchStart[branch], end = branches.branchStart[branch + 1]; i < end;) {
        const above = Math.max(1, bisectLeft(levels, reward[i], 0, levels.length));
        const [low, high] = [levels[above - 1], levels[above]];
        let [down, up] = [0, 0];
        for (; i < end && reward[i] <= high; i++) {
          down += table.probability[i] * (high - reward[i]);
          up += table.probability[i] * (reward[i] - low);
        }
        add((above - 1) * slots + branches.slot[branch], down / (high - low), pair);
        add(above * slots + branches.slot[branch], up / (high - low), pair);
      }
    }
  }
  return { levels, slots, pairStart, probability: probability.slice(0, size), move: move.slice(0, size) };
}

/** A quantity for each entry of `levelled`, as one for each of the table's outcomes: the transpose of the split. */
export function perOutcome(table: OutcomeTable, levelled: LevelledTable, ofEntry: Float64Array): Float64Array {
  if (levelled.pairStart === table.pairStart) return ofEntry;
  const { levels, slots, move } = levelled;
  const { reward } = table;
  const { pairStart, branchStart, slot } = branchesOf(table);
  const ofOutcome = new Float64Array(reward.length);
  const ofLevel = new Float64Array(levels.length);
  for (let pair = 0; pair + 1 < pairStart.length; pair++) {
    for (let branch = pairStart[pair], entry = levelled.pairStart[pair]; branch < pairStart[pair + 1]; branch++) {
      let isUsed = false;
      for (; entry < levelled.pairStart[pair + 1] && move[entry] % slots === slot[branch]; entry++) {
        ofLevel[(move[entry] - slot[branch]) / slots] = ofEntry[entry];
        isUsed ||= ofEntry[entry] !== 0;
      }
      for (let i = branchStart[branch], end = branchStart[branch + 1], above = 1; isUsed && i < end; i++) {
        if (reward[i] > levels[above]) above = bisectLeft(levels, reward[i], above, levels.length);
        const up = (reward[i] - levels[above - 1]) / (levels[above] - levels[above - 1]);
        ofOutcome[i] = (1 - up) * ofLevel[above - 1] + up * ofLevel[above];
      }
    }
  }
  return ofOutcome;
}
