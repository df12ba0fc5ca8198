import { CENSORED, type Episodes, type Transitions } from './episodes.js';
import { Numbering } from './numbering.js';
import { shareable } from './shareable.js';
import { gathered, keyStarts, sortByKey, sortByValue } from './sort.js';

/** In place of a pattern's next state: its rows' whole outcome is unknown. */
export const LOST = CENSORED - 1;

/** Hashing whole rows saves time only while each pattern has about this many. */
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
  const { state, lost } = logged;
  const rows = lost ? { ...logged, next: logged.next.map((next, row) => (lost[row] ? LOST : next)) } : logged;
  const patternOfRow = shareable(Int32Array, state.length);
  // Where few rows differ, only the first of each kind is sorted: four times as fast, in a quarter of the memory.
  const distinct = numberAlike(rows, layer, patternOfRow, { byReward: true, most: state.length / ROWS_TO_HASH });
  const items = distinct ? picked(rows, distinct) : rows;
  const itemLayer = layer && distinct ? gathered(layer, distinct) : layer;
  const patternOfItem = distinct ? new Int32Array(distinct.length) : patternOfRow;
  const patterns = sortedPatterns(items, itemLayer, layerCount, patternOfItem);
  if (distinct) gathered(patternOfItem, patternOfRow, patternOfRow);
  return { patterns, patternOfRow };
}

function picked({ stateCount, actionCount, state, action, next, reward }: Transitions, rows: Int32Array): Transitions {
  return {
    stateCount,
    actionCount,
    state: gathered(state, rows),
    action: gathered(action, rows),
    next: gathered(next, rows),
    reward: gathered(reward, rows),
  };
}

/** Sorts the rows' moves, which are their patterns but for the reward, and then the rewards within each move. */
function sortedPatterns(
  rows: Transitions,
  layer: Int32Array | undefined,
  layerCount: number,
  patternOfRow: Int32Array,
): Patterns {
  const { stateCount, actionCount, state, action } = rows;
  // Each row's move is kept where its pattern will be.
  const moveOfRow = patternOfRow;
  let firsts = numberAlike(rows, layer, moveOfRow, { byReward: false, most: Infinity })!;
  firsts = sortByKey(firsts, rows.next, stateCount - LOST, LOST).sorted;
  firsts = sortByKey(firsts, action, actionCount).sorted;
  firsts = sortByKey(firsts, state, stateCount).sorted;
  if (layer) firsts = sortByKey(firsts, layer, layerCount).sorted;
  const moves = gathered(moveOfRow, firsts);

  // Dealing the rows out reads them in order, which is several times faster than gathering them.
  const end = new Int32Array(moves.length);
  for (let row = 0; row < state.length; row++) end[moveOfRow[row]]++;
  for (let index = 0, start = 0; index < moves.length; index++) {
    const size = end[moves[index]];
    end[moves[index]] = start;
    start += size;
  }
  const sorted = new Int32Array(state.length);
  const reward = shareable(Float64Array, state.length);
  for (let row = 0; row < state.length; row++) {
    const place = end[moveOfRow[row]]++;
    sorted[place] = row;
    reward[place] = rows.reward[row] + 0;
  }

  const next = shareable(Int32Array, state.length);
  const pairFirsts: number[] = [];
  const pairStart: number[] = [];
  let count = 0;
  for (let index = 0, from = 0; index < moves.length; from = end[moves[index++]]) {
    const first = firsts[index];
    const before = firsts[Math.max(0, index - 1)];
    if (
      index === 0 ||
      state[first] !== state[before] ||
      action[first] !== action[before] ||
      layer?.[first] !== layer?.[before]
    ) {
      pairFirsts.push(first);
      pairStart.push(count);
    }
    const to = end[moves[index]];
    sortByValue(reward, sorted, from, to);
    for (let i = from; i < to; i++) {
      if (i === from || reward[i] !== reward[count - 1]) {
        next[count] = rows.next[first];
        reward[count++] = reward[i];
      }
      patternOfRow[sorted[i]] = count - 1;
    }
  }
  pairStart.push(count);
  const pairRows = Int32Array.from(pairFirsts);
  return {
    stateCount,
    actionCount,
    layerStart: layer ? keyStarts(pairRows, layer, layerCount) : Int32Array.of(0, pairRows.length),
    pairState: gathered(state, pairRows),
    pairAction: gathered(action, pairRows),
    pairStart: Int32Array.from(pairStart),
    next: next.subarray(0, count),
    reward: reward.subarray(0, count),
  };
}

/** Gives equal rows one number, and returns the first row with each, unless there are more than `most`. */
function numberAlike(
  { state, action, next, reward }: Transitions,
  layer: Int32Array | undefined,
  number: Int32Array,
  { byReward, most }: { byReward: boolean; most: number },
): Int32Array | undefined {
  const firstRows: number[] = [];
  const at = byReward ? 2 : 0;
  const numbering = new Numbering(at + (layer ? 4 : 3));
  const { key } = numbering;
  for (let row = 0; row < state.length; row++) {
    if (byReward) numbering.setFloat(reward[row]);
    key[at] = state[row];
    key[at + 1] = action[row];
    key[at + 2] = next[row];
    if (layer) key[at + 3] = layer[row];
    number[row] = numbering.numberOfKey();
    if (number[row] === firstRows.length && firstRows.push(row) > most) return undefined;
  }
  return Int32Array.from(firstRows);
}
