import { CENSORED, type Episodes, type Transitions } from './episodes.js';
import { Numbering } from './numbering.js';
import { shareable } from './shareable.js';
import { gathered, indices, keyStarts, sortByKey, sortByValue } from './sort.js';

/** In place of a pattern's next state: its rows' whole outcome is unknown. */
export const LOST = CENSORED - 1;

/** Hashing finds the patterns faster than sorting does only while each has about this many rows. */
const ROWS_TO_HASH = 16;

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
  /** `LOST`, `CENSORED`, `END` or a state. */
  readonly next: Int32Array;
  readonly reward: Float64Array;
}

/** Groups rows once, so that any reweighting of them afterwards is a single pass. Without `layer` there is one. */
export function groupRows(
  logged: Transitions & Pick<Episodes, 'lost'>,
  layer?: Int32Array,
  layerCount = 1,
): { patterns: Patterns; patternOfRow: Int32Array } {
  const { stateCount, actionCount, state, action, lost } = logged;
  const rows = lost ? { ...logged, next: logged.next.map((next, row) => (lost[row] ? LOST : next)) } : logged;
  const patternOfRow = shareable(Int32Array, state.length);
  const firstAlike = firstRowsAlike(rows, layer, patternOfRow);
  let sorted = sortByKey(firstAlike ?? indices(state.length), rows.next, stateCount - LOST, LOST).sorted;
  sorted = sortByKey(sorted, action, actionCount).sorted;
  sorted = sortByKey(sorted, state, stateCount).sorted;
  if (layer) sorted = sortByKey(sorted, layer, layerCount).sorted;

  const pairFrom = pairBoundaries(rows, layer, sorted);
  const pairRows = gathered(sorted, pairFrom.subarray(0, -1));
  const next = gathered(rows.next, sorted, shareable(Int32Array, sorted.length));
  const reward = shareable(Float64Array, sorted.length);
  for (let i = 0; i < sorted.length; i++) reward[i] = rows.reward[sorted[i]] + 0;

  // Sort the rewards that share a next state, and move each distinct one up to its final place.
  const pairStart = new Int32Array(pairFrom.length);
  const rank = firstAlike && new Int32Array(sorted.length);
  let count = 0;
  for (let pair = 0, from = 0, to = 0; pair < pairRows.length; pairStart[++pair] = count) {
    for (; from < pairFrom[pair + 1]; from = to) {
      while (to < pairFrom[pair + 1] && next[to] === next[from]) to++;
      sortByValue(reward, sorted, from, to);
      for (let i = from; i < to; i++) {
        if (i === from || reward[i] !== reward[count - 1]) {
          next[count] = next[i];
          reward[count++] = reward[i];
        }
        if (rank) rank[patternOfRow[sorted[i]]] = count - 1;
        else patternOfRow[sorted[i]] = count - 1;
      }
    }
  }
  if (rank) gathered(rank, patternOfRow, patternOfRow);

  const patterns = {
    stateCount,
    actionCount,
    layerStart: layer ? keyStarts(pairRows, layer, layerCount) : Int32Array.of(0, pairRows.length),
    pairState: gathered(state, pairRows),
    pairAction: gathered(action, pairRows),
    pairStart,
    next: next.subarray(0, count),
    reward: reward.subarray(0, count),
  };
  return { patterns, patternOfRow };
}

/** Numbers equal rows alike and gives the first row of each, unless too few are alike for that to save time. */
function firstRowsAlike(rows: Transitions, layer: Int32Array | undefined, number: Int32Array): Int32Array | undefined {
  const { state, action, next, reward } = rows;
  const firstRows = new Int32Array(Math.ceil(state.length / ROWS_TO_HASH));
  const numbering = new Numbering(layer ? 6 : 5);
  const { key } = numbering;
  for (let row = 0; row < state.length; row++) {
    numbering.setFloat(reward[row]);
    key[2] = state[row];
    key[3] = action[row];
    key[4] = next[row];
    if (layer) key[5] = layer[row];
    const known = numbering.count;
    number[row] = numbering.numberOfKey();
    if (number[row] === firstRows.length) return undefined;
    if (number[row] === known) firstRows[known] = row;
  }
  return firstRows.subarray(0, numbering.count);
}

/** Where each pair begins among the sorted rows, and then where the last one ends. */
function pairBoundaries({ state, action }: Transitions, layer: Int32Array | undefined, sorted: Int32Array): Int32Array {
  const starts = [0];
  for (let i = 1; i < sorted.length; i++) {
    const row = sorted[i];
    const before = sorted[i - 1];
    if (state[row] !== state[before] || action[row] !== action[before] || layer?.[row] !== layer?.[before])
      starts.push(i);
  }
  starts.push(sorted.length);
  return Int32Array.from(starts);
}
