import type { Patterns } from './patterns.js';
import { CENSORED, END } from './episodes.js';
import type { Model, OutcomeTable, Time } from './table.js';

/** The model that weighted patterns give. `weight` is overwritten with its probabilities. */
export function modelOfPatterns(
  patterns: Patterns,
  weight: Float64Array,
  startWeight: Float64Array,
  time: Time,
): Model {
  const { stateCount, actionCount, layerStart } = patterns;
  const total = startWeight.reduce((sum, part) => sum + part, 0);
  const tables = Array.from({ length: layerStart.length - 1 }, (_, layer) =>
    tableOfPairs(patterns, weight, layerStart[layer], layerStart[layer + 1]),
  );
  return { stateCount, actionCount, start: startWeight.map((part) => part / total), time, tables };
}

function tableOfPairs(patterns: Patterns, weight: Float64Array, from: number, to: number): OutcomeTable {
  const stateStart = new Int32Array(patterns.stateCount + 1);
  const action = new Int32Array(to - from);
  const count = new Float64Array(to - from);
  const pairStart = new Int32Array(to - from + 1);
  let pairs = 0;
  for (let pair = from; pair < to; pair++) {
    count[pairs] = normalise(weight, patterns.next, patterns.pairStart[pair], patterns.pairStart[pair + 1]);
    if (count[pairs] === 0) continue;
    stateStart[patterns.pairState[pair] + 1]++;
    action[pairs] = patterns.pairAction[pair];
    pairStart[pairs + 1] =
      pairStart[pairs] + countPositive(weight, patterns.pairStart[pair], patterns.pairStart[pair + 1]);
    pairs++;
  }
  for (let state = 0; state < patterns.stateCount; state++) stateStart[state + 1] += stateStart[state];
  const { probability, reward, next } = possibleOutcomes(
    patterns,
    weight,
    patterns.pairStart[from],
    patterns.pairStart[to],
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
  // A pair's patterns come in this order: censored, ended, went on.
  let censored = 0;
  let ended = 0;
  let wentOn = 0;
  let pattern = from;
  for (; pattern < to && next[pattern] === CENSORED; pattern++) censored += weight[pattern];
  const firstKnown = pattern;
  for (; pattern < to && next[pattern] === END; pattern++) ended += weight[pattern];
  const firstWentOn = pattern;
  for (; pattern < to; pattern++) wentOn += weight[pattern];
  const total = censored + ended + wentOn;
  if (total === 0) return 0;

  // Censored rows did not end, so their weight goes to rows that went on: dropping it would inflate endings.
  for (pattern = from; pattern < firstWentOn; pattern++)
    weight[pattern] = pattern < firstKnown && wentOn > 0 ? 0 : weight[pattern] / total;
  const divisor = wentOn * (total / (wentOn + censored));
  if (wentOn > 0) for (; pattern < to; pattern++) weight[pattern] /= divisor;
  return total;
}

function countPositive(values: Float64Array, from: number, to: number): number {
  let count = 0;
  for (let index = from; index < to; index++) count += +(values[index] > 0);
  return count;
}

/** The `size` patterns that have any probability. */
function possibleOutcomes(
  patterns: Patterns,
  weight: Float64Array,
  from: number,
  to: number,
  size: number,
): Pick<OutcomeTable, 'probability' | 'reward' | 'next'> {
  const probability = weight.subarray(from, from + size);
  const { reward: patternReward, next: patternNext } = patterns;
  if (size === to - from)
    return { probability, reward: patternReward.subarray(from, to), next: patternNext.subarray(from, to) };
  const reward = new Float64Array(size);
  const next = new Int32Array(size);
  // Every pattern is written and only a possible one is kept, since a branch on that cannot be predicted.
  for (let pattern = from, kept = 0; kept < size; pattern++) {
    const chance = weight[pattern];
    probability[kept] = chance;
    reward[kept] = patternReward[pattern];
    next[kept] = patternNext[pattern];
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
