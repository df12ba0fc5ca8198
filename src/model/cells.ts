import type { Transitions } from './episodes.js';

/** The distinct (layer, state, action, next, reward) among some rows, sorted by layer, state and action. */
export interface Cells extends Transitions {
  /** Layer `l`, a step or all of them pooled, owns the cells from `layerStart[l]` up to `layerStart[l + 1]`. */
  readonly layerStart: Int32Array;
  readonly cellOfRow: Int32Array;
}

/** Groups rows once, so that any reweighting of them afterwards is a single pass. Without `layer` there is one. */
export function groupRows(rows: Transitions, layer?: Int32Array, layerCount = 1): Cells {
  const cellOfRow = new Int32Array(rows.state.length);
  let firstRows = internRows(rows, layer, cellOfRow);
  firstRows = sortByKey(firstRows, rows.action, rows.actionCount).sorted;
  firstRows = sortByKey(firstRows, rows.state, rows.stateCount).sorted;
  const { sorted, keyStart } = layer
    ? sortByKey(firstRows, layer, layerCount)
    : { sorted: firstRows, keyStart: Int32Array.of(0, firstRows.length) };

  const state = new Int32Array(sorted.length);
  const action = new Int32Array(sorted.length);
  const next = new Int32Array(sorted.length);
  const reward = new Float64Array(sorted.length);
  const rank = new Int32Array(sorted.length);
  for (let cell = 0; cell < sorted.length; cell++) {
    const row = sorted[cell];
    state[cell] = rows.state[row];
    action[cell] = rows.action[row];
    next[cell] = rows.next[row];
    reward[cell] = rows.reward[row];
    rank[cellOfRow[row]] = cell;
  }
  for (let row = 0; row < cellOfRow.length; row++) cellOfRow[row] = rank[cellOfRow[row]];
  const { stateCount, actionCount } = rows;
  return { stateCount, actionCount, state, action, next, reward, layerStart: keyStart, cellOfRow };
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

/** A stable counting sort of `items` by `key[item]`, which lies in [0, keyCount). */
export function sortByKey(
  items: Int32Array,
  key: Int32Array,
  keyCount: number,
): { sorted: Int32Array; keyStart: Int32Array } {
  const keyStart = new Int32Array(keyCount + 1);
  for (let i = 0; i < items.length; i++) keyStart[key[items[i]] + 1]++;
  for (let k = 0; k < keyCount; k++) keyStart[k + 1] += keyStart[k];
  const place = keyStart.slice();
  const sorted = new Int32Array(items.length);
  for (let i = 0; i < items.length; i++) sorted[place[key[items[i]]]++] = items[i];
  return { sorted, keyStart };
}
