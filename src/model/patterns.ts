import { CENSORED, type Transitions } from './episodes.js';
import { lowerBound } from './search.js';
import { shareable } from './shareable.js';
import { gathered, sortByKey } from './sort.js';

/** The distinct (layer, state, action, next, reward) among some rows, sorted in that order. */
export interface Patterns {
  readonly stateCount: number;
  readonly actionCount: number;
  /** Layer `l`, a step or all of them pooled, owns the pairs from `layerStart[l]` up to `layerStart[l + 1]`. */
  readonly layerStart: Int32Array;
  readonly pairState: Int32Array;
  readonly pairAction: Int32Array;
  /** Pair `k` owns the patterns from `pairStart[k]` up to `pairStart[k + 1]`. */
  readonly pairStart: Int32Array;
  readonly next: Int32Array;
  readonly reward: Float64Array;
}

/** Groups rows once, so that any reweighting of them afterwards is a single pass. Without `layer` there is one. */
export function groupRows(
  rows: Transitions,
  layer?: Int32Array,
  layerCount = 1,
): { patterns: Patterns; patternOfRow: Int32Array } {
  const { stateCount, actionCount, state, action } = rows;
  const patternOfRow = new Int32Array(state.length);
  let sorted = internRows(rows, layer, patternOfRow);
  sorted = sortByKey(sorted, rows.next, stateCount - CENSORED, CENSORED).sorted;
  sorted = sortByKey(sorted, action, actionCount).sorted;
  sorted = sortByKey(sorted, state, stateCount).sorted;
  if (layer) sorted = sortByKey(sorted, layer, layerCount).sorted;

  const starts = [0];
  for (let pattern = 1; pattern < sorted.length; pattern++) {
    const row = sorted[pattern];
    const before = sorted[pattern - 1];
    if (state[row] !== state[before] || action[row] !== action[before] || layer?.[row] !== layer?.[before])
      starts.push(pattern);
  }
  const pairRows = gathered(sorted, Int32Array.from(starts));
  const pairLayer = layer ? gathered(layer, pairRows) : new Int32Array(pairRows.length);
  const patterns = {
    stateCount,
    actionCount,
    layerStart: new Int32Array(layerCount + 1).map((_, index) => lowerBound(pairLayer, index, 0, pairLayer.length)),
    pairState: gathered(state, pairRows),
    pairAction: gathered(action, pairRows),
    pairStart: Int32Array.from([...starts, sorted.length]),
    next: gathered(rows.next, sorted, shareable(Int32Array, sorted.length)),
    reward: shareable(Float64Array, sorted.length),
  };
  const rank = sortRewards(patterns, rows.reward, sorted, patternOfRow);
  for (let row = 0; row < patternOfRow.length; row++) patternOfRow[row] = rank[patternOfRow[row]];
  return { patterns, patternOfRow };
}

/** Fills in the patterns' rewards, ascending within each next state, and gives the final place of each interned pattern. */
function sortRewards(
  patterns: Patterns,
  rowReward: Float64Array,
  firstRows: Int32Array,
  patternOfRow: Int32Array,
): Int32Array {
  const { pairStart, next, reward } = patterns;
  const rank = new Int32Array(firstRows.length);
  for (let pair = 0, from = 0, to = 0; from < next.length; from = to) {
    if (from === pairStart[pair + 1]) pair++;
    for (; to < pairStart[pair + 1] && next[to] === next[from]; to++) reward[to] = rowReward[firstRows[to]] + 0;
    // Sorting bare numbers and looking each one up is several times faster than sorting with a comparator.
    if (to - from > 1) reward.subarray(from, to).sort();
    for (let pattern = from; pattern < to; pattern++) {
      rank[patternOfRow[firstRows[pattern]]] = lowerBound(reward, rowReward[firstRows[pattern]], from, to);
    }
  }
  return rank;
}

/** Numbers equal rows alike and returns the first row of each. A `Map` cannot hold ten million keys cheaply. */
function internRows(rows: Transitions, layer: Int32Array | undefined, patternOfRow: Int32Array): Int32Array {
  const { state, action, next, reward } = rows;
  const rewardBits = new Float64Array(1);
  const rewardWords = new Int32Array(rewardBits.buffer);
  const mask = 2 ** Math.ceil(Math.log2(1.5 * state.length + 2)) - 1;
  const rowAfterInSlot = new Int32Array(mask + 1);
  const firstRows = new Int32Array(state.length);
  let patternCount = 0;
  for (let row = 0; row < state.length; row++) {
    rewardBits[0] = reward[row] + 0; // −0 becomes 0
    let hash = mix(mix(mix(mix(mix(0, rewardWords[0]), rewardWords[1]), state[row]), action[row]), next[row]);
    if (layer) hash = mix(hash, layer[row]);
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const seen = rowAfterInSlot[slot] - 1;
      if (seen < 0) {
        rowAfterInSlot[slot] = row + 1;
        firstRows[patternCount] = row;
        patternOfRow[row] = patternCount++;
        break;
      }
      const samePair = state[seen] === state[row] && action[seen] === action[row];
      const sameOutcome = next[seen] === next[row] && reward[seen] === reward[row];
      if (samePair && sameOutcome && (!layer || layer[seen] === layer[row])) {
        patternOfRow[row] = patternOfRow[seen];
        break;
      }
    }
  }
  return firstRows.subarray(0, patternCount);
}

export function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word ^ (word >>> 16), 0x9e3779b1);
  return product ^ (product >>> 15);
}
