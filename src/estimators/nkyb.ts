import { type Cells, groupRows } from '../model/cells.js';
import { copiesOf, discountedReturns, END, type Episodes } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { perObject } from '../model/memo.js';
import { AS_LOGGED, type DecisionRule, type Policy, ruleAt } from '../model/policy.js';
import type { Range } from './bounds.js';
import { type Objective, type Side, type Sign, signOf } from './problem.js';

// Namkoong, Keramati, Yadlowsky and Brunskill (2020). Only the first decision is confounded, by a factor that may last
// the episode, and Γ bounds the odds ratio between two of its values. Later decisions are importance-weighted.

/** The lower and upper NKYB bounds. With `counts`, episode `e` occurs `counts[e]` times. */
export function nkyb(
  episodes: Episodes,
  policy: Policy,
  objective: Objective,
  gamma: number,
  counts?: Int32Array,
): Range {
  return {
    lower: nkybBound(episodes, policy, objective, gamma, 'lower', counts),
    upper: nkybBound(episodes, policy, objective, gamma, 'upper', counts),
  };
}

export function nkybBound(
  episodes: Episodes,
  policy: Policy,
  { horizon, discount }: Objective,
  gamma: number,
  side: Side,
  counts?: Int32Array,
): number {
  const memo = latest(counts ?? episodes);
  if (memo.policy !== policy || memo.horizon !== horizon || memo.discount !== discount) {
    const returns = weightedReturns(episodes, policy, horizon, discount, counts);
    Object.assign(memo, { policy, horizon, discount, returns });
  }
  const { firstPairs, unseenAtStart, least, greatest } = memo.returns!;
  const sign = signOf(side);
  const worst = sign > 0 ? least : -greatest;
  let value = unseenAtStart * worst;
  for (const { chosen, logged, propensity, ...sample } of firstPairs) {
    const mean = expectile(sample, sign, worst, 1);
    const hidden = chosen > 0 ? expectile(sample, sign, worst, gamma) : 0;
    value += logged * mean + chosen * (propensity * mean + (1 - propensity) * hidden);
  }
  return sign * value;
}

/** Episodes' weighted returns. `unseen` is the weight that leaves the data, which is paid the worst return seen. */
interface Sample {
  readonly count: number[];
  readonly known: number[];
  readonly unseen: number[];
}

interface FirstPair extends Sample {
  /** The chance of starting in its state and picking its action, or of leaving that to current practice. */
  readonly chosen: number;
  readonly logged: number;
  readonly propensity: number;
}

interface WeightedReturns {
  readonly firstPairs: readonly FirstPair[];
  readonly unseenAtStart: number;
  readonly least: number;
  readonly greatest: number;
}

/** A grid of Γ shares its weighted returns. */
const latest = perObject(
  (_sample: object): { policy?: Policy; horizon?: number; discount?: number; returns?: WeightedReturns } => ({}),
);

/** The (state, action) pairs of the first step, as layer 0, and of all later steps, as layer 1. Each has one cell. */
const pairsOf = perObject((episodes: Episodes): ReturnType<typeof groupRows> => {
  const rows = episodes.state.length;
  const layer = episodes.step.map((step) => Math.min(step, 1));
  return groupRows({ ...episodes, next: new Int32Array(rows), reward: new Float64Array(rows) }, layer, 2);
});

function weightedReturns(
  episodes: Episodes,
  policy: Policy,
  horizon: number,
  discount: number,
  counts: Int32Array = copiesOf(episodes),
): WeightedReturns {
  const { episodeStart } = episodes;
  const { cells: pairs, cellOfRow } = pairsOf(episodes);
  const pairCount = new Float64Array(pairs.pairState.length);
  for (let episode = 0; episode < counts.length; episode++) {
    requireWhole(episodes, episode, horizon);
    const end = Math.min(episodeStart[episode + 1], episodeStart[episode] + horizon);
    for (let row = episodeStart[episode]; row < end; row++) pairCount[cellOfRow[row]] += counts[episode];
  }
  const chancesUnder = perObject((rule: DecisionRule) => pairChances(pairs, pairCount, rule));
  const byStep = policy.rules.map((_, step) => chancesUnder(ruleAt(policy, step)));
  const [first] = byStep;
  const total = counts.reduce((sum, count) => sum + count, 0);

  let unseenAtStart = 0;
  const firstPairs = Array.from({ length: pairs.layerStart[1] }, (_, pair): FirstPair => {
    const propensity = first.propensity[pair];
    const share = pairCount[pair] / total;
    unseenAtStart += share * first.unseen[pair];
    const chosen = share > 0 ? (share / propensity) * first.chosen[pair] : 0;
    return { chosen, logged: share * first.logged[pair], propensity, count: [], known: [], unseen: [] };
  });
  const returns = discountedReturns(episodes, discount, horizon);
  let [least, greatest] = [Infinity, -Infinity];
  for (let episode = 0; episode < counts.length; episode++) {
    if (counts[episode] === 0) continue;
    const start = episodeStart[episode];
    let weight = 1;
    let unseen = 0;
    for (let row = start + 1, end = Math.min(episodeStart[episode + 1], start + horizon); row < end; row++) {
      const chances = byStep[Math.min(row - start, byStep.length - 1)];
      unseen += weight * chances.unseen[cellOfRow[row]];
      weight *= chances.ratio[cellOfRow[row]];
    }
    const sample = firstPairs[cellOfRow[start]];
    sample.count.push(counts[episode]);
    sample.known.push(weight * returns[episode]);
    sample.unseen.push(unseen);
    least = Math.min(least, returns[episode]);
    greatest = Math.max(greatest, returns[episode]);
  }
  return { firstPairs: firstPairs.filter(({ count }) => count.length > 0), unseenAtStart, least, greatest };
}

function requireWhole({ episodeStart, step, next }: Episodes, episode: number, horizon: number): void {
  const length = Math.min(episodeStart[episode + 1] - episodeStart[episode], horizon);
  const last = episodeStart[episode] + length - 1;
  if (step[last] === length - 1 && (length === horizon || next[last] === END)) return;
  throw new InputError(
    'NKYB weights whole returns, but some episodes skip a step or are cut off before the horizon. ' +
      'Shorten --horizon to what every episode covers, or use the default method, which allows for censoring.',
  );
}

/** For each pair: what the rule does in its state, beside what the log did. */
function pairChances(
  { pairState: state, pairAction: action, layerStart }: Cells,
  pairCount: Float64Array,
  rule: DecisionRule,
): Record<'propensity' | 'chosen' | 'logged' | 'unseen' | 'ratio', Float64Array> {
  const [propensity, chosen, logged, unseen] = Array.from({ length: 4 }, () => new Float64Array(state.length));
  for (let from = 0, to = 0; from < state.length; from = to) {
    const layerEnd = layerStart[from < layerStart[1] ? 1 : 2];
    let total = 0;
    for (; to < layerEnd && state[to] === state[from]; to++) total += pairCount[to];
    let missing = Number(rule.stateStart[state[from]] === rule.stateStart[state[from] + 1]);
    for (let entry = rule.stateStart[state[from]]; entry < rule.stateStart[state[from] + 1]; entry++) {
      const place = action.subarray(from, to).indexOf(rule.action[entry]);
      if (rule.action[entry] === AS_LOGGED) logged.fill(rule.probability[entry], from, to);
      else if (place >= 0 && pairCount[from + place] > 0) chosen[from + place] = rule.probability[entry];
      else missing += rule.probability[entry];
    }
    unseen.fill(missing, from, to);
    for (let pair = from; pair < to; pair++) propensity[pair] = pairCount[pair] / total;
  }
  const ratio = chosen.map((chance, pair) => logged[pair] + chance / propensity[pair]);
  return { propensity, chosen, logged, unseen, ratio };
}

/**
 * The κ with Σ(W − κ)₊ = Γ·Σ(κ − W)₊. That equation is piecewise linear, so Newton's method from the mean descends to
 * the exact root in a few passes.
 */
function expectile({ count, known, unseen }: Sample, sign: Sign, worst: number, gamma: number): number {
  const weightAbove = Math.max(1 / gamma, 1e-300);
  for (let kappa = Infinity; ;) {
    let [belowMass, belowSum, aboveMass, aboveSum] = [0, 0, 0, 0];
    for (let i = 0; i < count.length; i++) {
      const value = sign * known[i] + unseen[i] * worst;
      const below = count[i] * +(value <= kappa);
      belowMass += below;
      belowSum += below * value;
      aboveMass += count[i] - below;
      aboveSum += (count[i] - below) * value;
    }
    const root = (belowSum + weightAbove * aboveSum) / (belowMass + weightAbove * aboveMass);
    if (gamma === 1) return root;
    if (!(root < kappa)) return kappa;
    kappa = root;
  }
}
