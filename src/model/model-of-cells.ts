import type { Cells } from './cells.js';
import { CENSORED, END } from './episodes.js';
import type { Model, OutcomeTable, Time } from './table.js';

/** The model that weighted cells give. `weight` is overwritten with its probabilities. */
export function modelOfCells(cells: Cells, weight: Float64Array, startWeight: Float64Array, time: Time): Model {
  const { stateCount, actionCount, layerStart } = cells;
  const total = startWeight.reduce((sum, part) => sum + part, 0);
  const tables = Array.from({ length: layerStart.length - 1 }, (_, layer) =>
    tableOfPairs(cells, weight, layerStart[layer], layerStart[layer + 1]),
  );
  return { stateCount, actionCount, start: startWeight.map((part) => part / total), time, tables };
}

function tableOfPairs(cells: Cells, weight: Float64Array, from: number, to: number): OutcomeTable {
  const stateStart = new Int32Array(cells.stateCount + 1);
  const action = new Int32Array(to - from);
  const count = new Float64Array(to - from);
  const pairStart = new Int32Array(to - from + 1);
  let pairs = 0;
  for (let pair = from; pair < to; pair++) {
    count[pairs] = normalise(weight, cells.next, cells.pairStart[pair], cells.pairStart[pair + 1]);
    if (count[pairs] === 0) continue;
    stateStart[cells.pairState[pair] + 1]++;
    action[pairs] = cells.pairAction[pair];
    pairStart[pairs + 1] = pairStart[pairs] + countPositive(weight, cells.pairStart[pair], cells.pairStart[pair + 1]);
    pairs++;
  }
  for (let state = 0; state < cells.stateCount; state++) stateStart[state + 1] += stateStart[state];
  const { probability, reward, next } = possibleOutcomes(
    cells,
    weight,
    cells.pairStart[from],
    cells.pairStart[to],
    pairStart[pairs],
  );
  return {
    stateStart,
    action: action.subarray(0, pairs),
    propensity: propensities(stateStart, count),
    count: count.subarray(0, pairs),
    pairStart: pairStart.subarray(0, pairs + 1),
    probability,
    reward,
    next,
  };
}

/** Turns one pair's weights into probabilities, and returns their total. */
function normalise(weight: Float64Array, next: Int32Array, from: number, to: number): number {
  // A pair's cells come in this order: censored, ended, went on.
  let censored = 0;
  let ended = 0;
  let wentOn = 0;
  let cell = from;
  for (; cell < to && next[cell] === CENSORED; cell++) censored += weight[cell];
  const firstKnown = cell;
  for (; cell < to && next[cell] === END; cell++) ended += weight[cell];
  const firstWentOn = cell;
  for (; cell < to; cell++) wentOn += weight[cell];
  const total = censored + ended + wentOn;
  if (total === 0) return 0;

  // Censored rows did not end, so their weight goes to rows that went on: dropping it would inflate endings.
  for (cell = from; cell < firstWentOn; cell++)
    weight[cell] = cell < firstKnown && wentOn > 0 ? 0 : weight[cell] / total;
  const divisor = wentOn * (total / (wentOn + censored));
  if (wentOn > 0) for (; cell < to; cell++) weight[cell] /= divisor;
  return total;
}

function countPositive(values: Float64Array, from: number, to: number): number {
  let count = 0;
  for (let index = from; index < to; index++) count += +(values[index] > 0);
  return count;
}

/** The `size` cells that have any probability. */
function possibleOutcomes(
  cells: Cells,
  weight: Float64Array,
  from: number,
  to: number,
  size: number,
): Pick<OutcomeTable, 'probability' | 'reward' | 'next'> {
  const probability = weight.subarray(from, from + size);
  const { reward: cellReward, next: cellNext } = cells;
  if (size === to - from)
    return { probability, reward: cellReward.subarray(from, to), next: cellNext.subarray(from, to) };
  const reward = new Float64Array(size);
  const next = new Int32Array(size);
  // Every cell is written and only a possible one is kept, since a branch on that cannot be predicted.
  for (let cell = from, kept = 0; kept < size; cell++) {
    const chance = weight[cell];
    probability[kept] = chance;
    reward[kept] = cellReward[cell];
    next[kept] = cellNext[cell];
    kept += +(chance > 0);
  }
  return { probability, reward, next };
}

function propensities(stateStart: Int32Array, count: Float64Array): Float64Array {
  const propensity = new Float64Array(stateStart[stateStart.length - 1]);
  for (let state = 0; state + 1 < stateStart.length; state++) {
    let total = 0;
    for (let pair = stateStart[state]; pair < stateStart[state + 1]; pair++) total += count[pair];
    for (let pair = stateStart[state]; pair < stateStart[state + 1]; pair++) propensity[pair] = count[pair] / total;
  }
  return propensity;
}
