import { CENSORED, END } from './episodes.js';
import { LOST, type Patterns } from './patterns.js';
import type { OutcomeTable } from './table.js';

/** One layer's table, from each pattern's weight and rows. The layer's weights are overwritten with probabilities. */
export function tableOfPatterns(patterns: Patterns, layer: number, weight: Float64Array, rows = weight): OutcomeTable {
  const [from, to] = [patterns.layerStart[layer], patterns.layerStart[layer + 1]];
  const stateStart = new Int32Array(patterns.stateCount + 1);
  const action = new Int32Array(to - from);
  const count = new Float64Array(to - from);
  const pairWeight = new Float64Array(to - from);
  const pairStart = new Int32Array(to - from + 1);
  let pairs = 0;
  for (let pair = from; pair < to; pair++) {
    const [first, end] = [patterns.pairStart[pair], patterns.pairStart[pair + 1]];
    let known = 0;
    for (let pattern = first; pattern < end; pattern++) if (patterns.next[pattern] !== LOST) known += rows[pattern];
    count[pairs] = known;
    pairWeight[pairs] = normalise(weight, patterns.next, first, end);
    if (pairWeight[pairs] === 0) continue;
    stateStart[patterns.pairState[pair] + 1]++;
    action[pairs] = patterns.pairAction[pair];
    pairStart[pairs + 1] = pairStart[pairs] + countPositive(weight, first, end);
    pairs++;
  }
  for (let state = 0; state < patterns.stateCount; state++) stateStart[state + 1] += stateStart[state];
  return {
    stateStart,
    action: action.subarray(0, pairs),
    propensity: propensities(stateStart, pairWeight),
    count: count.subarray(0, pairs),
    weight: pairWeight.subarray(0, pairs),
    pairStart: pairStart.subarray(0, pairs + 1),
    ...possibleOutcomes(patterns, weight, patterns.pairStart[from], patterns.pairStart[to], pairStart[pairs]),
  };
}

/**
 * Turns one pair's weights into probabilities, and returns their total. A lost row may have had any outcome, so its
 * weight goes to all the others. A censored row did not end, so its weight goes only to rows that went on.
 */
function normalise(weight: Float64Array, next: Int32Array, from: number, to: number): number {
  let lost = 0;
  let censored = 0;
  let ended = 0;
  let wentOn = 0;
  let pattern = from;
  for (; pattern < to && next[pattern] === LOST; weight[pattern++] = 0) lost += weight[pattern];
  for (; pattern < to && next[pattern] === CENSORED; pattern++) censored += weight[pattern];
  const firstEnded = pattern;
  for (; pattern < to && next[pattern] === END; pattern++) ended += weight[pattern];
  const firstWentOn = pattern;
  for (; pattern < to; pattern++) wentOn += weight[pattern];
  const known = censored + ended + wentOn;
  if (known === 0) return lost;

  for (pattern = from; pattern < firstWentOn; pattern++)
    weight[pattern] = pattern < firstEnded && wentOn > 0 ? 0 : weight[pattern] / known;
  const divisor = wentOn * (known / (wentOn + censored));
  if (wentOn > 0) for (; pattern < to; pattern++) weight[pattern] /= divisor;
  return known + lost;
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

function propensities(stateStart: Int32Array, weight: Float64Array): Float64Array {
  const propensity = new Float64Array(stateStart[stateStart.length - 1]);
  for (let state = 0; state + 1 < stateStart.length; state++) {
    let total = 0;
    for (let pair = stateStart[state]; pair < stateStart[state + 1]; pair++) total += weight[pair];
    for (let pair = stateStart[state]; pair < stateStart[state + 1]; pair++) propensity[pair] = weight[pair] / total;
  }
  return propensity;
}
