import { CENSORED, type Transitions } from './episodes.js';
import { lowerBound } from './search.js';

/** The distinct (layer, state, action, next, reward) among some rows, sorted in that order. */
export interface Cells extends Transitions {
  /** Layer `l`, a step or all of them pooled, owns the cells from `layerStart[l]` up to `layerStart[l + 1]`. */
  readonly layerStart: Int32Array;
  readonly cellOfRow: Int32Array;
}

/** Groups rows once, so that any reweighting of them afterwards is a single pass. Without `layer` there is one. */
export function groupRows(rows: Transitions, layer?: Int32Array, layerCount = 1): Cells {
  const { stateCount, actionCount } = rows;
  const cellOfRow = new Int32Array(rows.state.length);
  let firstRows = internRows(rows, layer, cellOfRow);
  firstRows = sortByKey(firstRows, rows.next, stateCount - CENSORED, CENSORED).sorted;
  firstRows = sortByKey(firstRows, rows.action, actionCount).sorted;
  firstRows = sortByKey(firstRows, rows.state, stateCount).sorted;
  const { sorted, keyStart: layerStart } = layer
    ? sortByKey(firstRows, layer, layerCount)
    : { sorted: firstRows, keyStart: Int32Array.of(0, firstRows.length) };

  const state = sorted.map((row) => rows.state[row]);
  const action = sorted.map((row) => rows.action[row]);
  const next = sorted.map((row) => rows.next[row]);
  const reward = new Float64Array(sorted.length);
  const rank = new Int32Array(sorted.length);
  const differOnlyInReward = (a: number, b: number): boolean =>
    next[a] === next[b] &&
    action[a] === action[b] &&
    state[a] === state[b] &&
    layer?.[sorted[a]] === layer?.[sorted[b]];
  for (let from = 0, to = 0; from < sorted.length; from = to) {
    for (; to < sorted.length && differOnlyInReward(from, to); to++) reward[to] = rows.reward[sorted[to]] + 0;
    // Sorting bare numbers and looking each one up is several times faster than sorting with a comparator.
    if (to - from > 1) reward.subarray(from, to).sort();
    for (let cell = from; cell < to; cell++) {
      rank[cellOfRow[sorted[cell]]] = lowerBound(reward, rows.reward[sorted[cell]], from, to);
    }
  }
  for (let row = 0; row < cellOfRow.length; row++) cellOfRow[row] = rank[cellOfRow[row]];
  return { stateCount, actionCount, state, action, next, reward, layerStart, cellOfRow };
}

/** Numbers equal rows alike and returns the first row of each. A `Map` cannot hold ten million keys cheaply. */
function internRows(rows: Transitions, layer: Int32Array | undefined, cellOfRow: Int32Array): Int32Array {
  const { state, action, next, reward } = rows;
  const rewardBits = new Float64Array(1);
  const rewardWords = new Int32Array(rewardBits.buffer);
  const mask = 2 ** Math.ceil(Math.log2(1.5 * state.length + 2)) - 1;
  const rowAfterInSlot = new Int32Array(mask + 1);
  const firstRows = new Int32Array(state.length);
  let cellCount = 0;
  for (let row = 0; row < state.length; row++) {
    rewardBits[0] = reward[row] + 0; // −0 becomes 0
    let hash = mix(mix(mix(mix(mix(0, rewardWords[0]), rewardWords[1]), state[row]), action[row]), next[row]);
    if (layer) hash = mix(hash, layer[row]);
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const seen = rowAfterInSlot[slot] - 1;
      if (seen < 0) {
        rowAfterInSlot[slot] = row + 1;
        firstRows[cellCount] = row;
        cellOfRow[row] = cellCount++;
        break;
      }
      const samePair = state[seen] === state[row] && action[seen] === action[row];
      const sameOutcome = next[seen] === next[row] && reward[seen] === reward[row];
      if (samePair && sameOutcome && (!layer || layer[seen] === layer[row])) {
        cellOfRow[row] = cellOfRow[seen];
        break;
      }
    }
  }
  return firstRows.subarray(0, cellCount);
}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word ^ (word >>> 16), 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** A stable counting sort of `items` by `key[item]`, which takes `keyCount` values from `firstKey` up. */
export function sortByKey(
  items: Int32Array,
  key: Int32Array,
  keyCount: number,
  firstKey = 0,
): { sorted: Int32Array; keyStart: Int32Array } {
  const keyStart = new Int32Array(keyCount + 1);
  for (let i = 0; i < items.length; i++) keyStart[key[items[i]] - firstKey + 1]++;
  for (let k = 0; k < keyCount; k++) keyStart[k + 1] += keyStart[k];
  const place = keyStart.slice();
  const sorted = new Int32Array(items.length);
  for (let i = 0; i < items.length; i++) sorted[place[key[items[i]] - firstKey]++] = items[i];
  return { sorted, keyStart };
}
