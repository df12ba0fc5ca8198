import { type Patterns, groupRows } from '../../model/patterns.js';
import { discountedReturns, END, type Episodes } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { perObject } from '../../model/memo.js';
import { AS_LOGGED, type DecisionRule, isCurrentPractice, type Policy } from '../../model/policy.js';
import { episodeWeights } from '../../model/tabulate.js';
import { keyStarts } from '../../model/sort.js';
import { type Objective } from '../../model/objective.js';

/** Episodes' weighted returns. `unseen` is the weight that leaves the data, which counts as the worst return seen. */
export interface Returns {
  readonly weight: Float64Array;
  readonly known: Float64Array;
  readonly unseen: Float64Array;
}

interface FirstPair extends Returns {
  /** The chance of starting in its state and picking its action, or of leaving that to current practice. */
  readonly chosen: number;
  readonly logged: number;
  readonly propensity: number;
}

export interface WeightedReturns {
  readonly firstPairs: readonly FirstPair[];
  readonly unseenAtStart: number;
  readonly least: number;
  readonly greatest: number;
}

/**
 * The (state, action) pairs of the first step, as layer 0, and of all later steps, as layer 1. Each has one pattern.
 * `keyStart` leaves room for the episodes that start with each.
 */
const pairsOf = perObject((episodes: Episodes) => {
  const rows = episodes.state.length;
  const layer = episodes.step.map((step) => Math.min(step, 1));
  const decisions = { ...episodes, lost: undefined, next: new Int32Array(rows), reward: new Float64Array(rows) };
  const { patterns: pairs, patternOfRow: pairOfRow } = groupRows(decisions, layer, 2);
  return {
    pairs,
    pairOfRow,
    keyStart: keyStarts(episodes.episodeStart.subarray(0, -1), pairOfRow, pairs.layerStart[1]),
  };
});

/** For any policy: each episode's return times its importance ratios from the second step on, grouped by its first pair. */
export function returnWeigher(
  episodes: Episodes,
  returns: Float64Array,
  horizon: number,
  counts?: Int32Array,
): (policy: Policy) => WeightedReturns {
  const { episodeStart } = episodes;
  const { pairs, pairOfRow, keyStart } = pairsOf(episodes);
  const weights = episodeWeights(episodes, counts);
  const pairWeight = new Float64Array(pairs.pairState.length);
  let [total, least, greatest] = [0, Infinity, -Infinity];
  for (let episode = 0; episode < weights.length; episode++) {
    if (weights[episode] === 0) continue;
    const end = Math.min(episodeStart[episode + 1], episodeStart[episode] + horizon);
    for (let row = episodeStart[episode]; row < end; row++) pairWeight[pairOfRow[row]] += weights[episode];
    total += weights[episode];
    least = Math.min(least, returns[episode]);
    greatest = Math.max(greatest, returns[episode]);
  }

  const chancesUnder = perObject((rule: DecisionRule) => pairChances(pairs, pairWeight, rule));
  return perObject((policy: Policy) => {
    const byStep = policy.rules.map(chancesUnder);
    const [weight, known, unseen] = Array.from({ length: 3 }, () => new Float64Array(weights.length));
    // Current practice's ratios are all 1.
    const weighedSteps = isCurrentPractice(policy) ? 1 : horizon;
    const keyEnd = keyStart.slice();
    for (let episode = 0; episode < weights.length; episode++) {
      if (weights[episode] === 0) continue;
      const start = episodeStart[episode];
      const end = Math.min(episodeStart[episode + 1], start + weighedSteps);
      const place = keyEnd[pairOfRow[start]]++;
      let ratio = 1;
      for (let row = start + 1; row < end && ratio > 0; row++) {
        const chances = byStep[Math.min(row - start, byStep.length - 1)];
        unseen[place] += ratio * chances.unseen[pairOfRow[row]];
        ratio *= chances.ratio[pairOfRow[row]];
      }
      weight[place] = weights[episode];
      known[place] = ratio * returns[episode];
    }

    const [first] = byStep;
    const firstPairs: FirstPair[] = [];
    let unseenAtStart = 0;
    for (let pair = 0; pair < pairs.layerStart[1]; pair++) {
      const [share, propensity] = [pairWeight[pair] / total, first.propensity[pair]];
      if (share === 0) continue;
      const own = (values: Float64Array): Float64Array => values.subarray(keyStart[pair], keyEnd[pair]);
      unseenAtStart += share * first.unseen[pair];
      const [chosen, logged] = [(share / propensity) * first.chosen[pair], share * first.logged[pair]];
      firstPairs.push({ chosen, logged, propensity, weight: own(weight), known: own(known), unseen: own(unseen) });
    }
    return { firstPairs, unseenAtStart, least, greatest };
  });
}

/** Each episode's return, if NKYB can use the log. */
export function wholeReturns(episodes: Episodes, { horizon, discount }: Objective): Float64Array {
  const { episodeStart, step, next, lost, propensity } = episodes;
  if (propensity) {
    throw new InputError(
      'NKYB estimates propensities from the state, and cannot use logged ones. Use the default method.',
    );
  }
  for (let episode = 0; episode + 1 < episodeStart.length; episode++) {
    const length = Math.min(episodeStart[episode + 1] - episodeStart[episode], horizon);
    const last = episodeStart[episode] + length - 1;
    if (step[last] === length - 1 && !lost?.[last] && (length === horizon || next[last] === END)) continue;
    throw new InputError(
      'NKYB weights whole returns, but some episodes skip a step or are cut off before the horizon. ' +
        'Shorten the horizon to what every episode covers, or use the default method, which allows for censoring.',
    );
  }
  return discountedReturns(episodes, discount, horizon);
}

/** For each pair: what the rule does in its state, beside what the log did. */
function pairChances(
  { pairState: state, pairAction: action, layerStart }: Patterns,
  pairWeight: Float64Array,
  rule: DecisionRule,
): Record<'propensity' | 'chosen' | 'logged' | 'unseen' | 'ratio', Float64Array> {
  const [propensity, chosen, logged, unseen] = Array.from({ length: 4 }, () => new Float64Array(state.length));
  for (let from = 0, to = 0; from < state.length; from = to) {
    const layerEnd = layerStart[from < layerStart[1] ? 1 : 2];
    let total = 0;
    for (; to < layerEnd && state[to] === state[from]; to++) total += pairWeight[to];
    let missing = Number(rule.stateStart[state[from]] === rule.stateStart[state[from] + 1]);
    for (let entry = rule.stateStart[state[from]]; entry < rule.stateStart[state[from] + 1]; entry++) {
      const place = action.subarray(from, to).indexOf(rule.action[entry]);
      if (rule.action[entry] === AS_LOGGED) logged.fill(rule.probability[entry], from, to);
      else if (place >= 0 && pairWeight[from + place] > 0) chosen[from + place] = rule.probability[entry];
      else missing += rule.probability[entry];
    }
    unseen.fill(missing, from, to);
    for (let pair = from; pair < to; pair++) propensity[pair] = pairWeight[pair] / total;
  }
  const ratio = chosen.map((chance, pair) => logged[pair] + chance / propensity[pair]);
  return { propensity, chosen, logged, unseen, ratio };
}
