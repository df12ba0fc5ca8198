import { type Patterns, groupRows } from '../../model/patterns.js';
import { copiesOf, discountedReturns, END, type Episodes } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { perObject } from '../../model/memo.js';
import { AS_LOGGED, type DecisionRule, type Policy, ruleAt } from '../../model/policy.js';
import { episodeWeights } from '../../model/tabulate.js';

/** Episodes' weighted returns. `unseen` is the weight that leaves the data, which counts as the worst return seen. */
export interface Returns {
  readonly weight: number[];
  readonly known: number[];
  readonly unseen: number[];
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

/** The (state, action) pairs of the first step, as layer 0, and of all later steps, as layer 1. Each has one pattern. */
const pairsOf = perObject((episodes: Episodes): ReturnType<typeof groupRows> => {
  const rows = episodes.state.length;
  const layer = episodes.step.map((step) => Math.min(step, 1));
  return groupRows(
    { ...episodes, lost: undefined, next: new Int32Array(rows), reward: new Float64Array(rows) },
    layer,
    2,
  );
});

/** Each episode's return times its importance ratios from the second step on, grouped by its first pair. */
export function weightedReturns(
  episodes: Episodes,
  policy: Policy,
  horizon: number,
  discount: number,
  counts: Int32Array = copiesOf(episodes),
): WeightedReturns {
  const { episodeStart } = episodes;
  if (episodes.propensity) {
    throw new InputError(
      'NKYB estimates propensities from the state, and cannot use logged ones. Use the default method.',
    );
  }
  const weights = episodeWeights(episodes, counts);
  const { patterns: pairs, patternOfRow } = pairsOf(episodes);
  const pairWeight = new Float64Array(pairs.pairState.length);
  for (let episode = 0; episode < counts.length; episode++) {
    requireWhole(episodes, episode, horizon);
    const end = Math.min(episodeStart[episode + 1], episodeStart[episode] + horizon);
    for (let row = episodeStart[episode]; row < end; row++) pairWeight[patternOfRow[row]] += weights[episode];
  }
  const chancesUnder = perObject((rule: DecisionRule) => pairChances(pairs, pairWeight, rule));
  const byStep = policy.rules.map((_, step) => chancesUnder(ruleAt(policy, step)));
  const [first] = byStep;
  const total = weights.reduce((sum, weight) => sum + weight, 0);

  let unseenAtStart = 0;
  const firstPairs = Array.from({ length: pairs.layerStart[1] }, (_, pair): FirstPair => {
    const propensity = first.propensity[pair];
    const share = pairWeight[pair] / total;
    unseenAtStart += share * first.unseen[pair];
    const chosen = share > 0 ? (share / propensity) * first.chosen[pair] : 0;
    return { chosen, logged: share * first.logged[pair], propensity, weight: [], known: [], unseen: [] };
  });
  const returns = discountedReturns(episodes, discount, horizon);
  let [least, greatest] = [Infinity, -Infinity];
  for (let episode = 0; episode < counts.length; episode++) {
    if (counts[episode] === 0) continue;
    const start = episodeStart[episode];
    let ratio = 1;
    let unseen = 0;
    for (let row = start + 1, end = Math.min(episodeStart[episode + 1], start + horizon); row < end; row++) {
      const chances = byStep[Math.min(row - start, byStep.length - 1)];
      unseen += ratio * chances.unseen[patternOfRow[row]];
      ratio *= chances.ratio[patternOfRow[row]];
    }
    const own = firstPairs[patternOfRow[start]];
    own.weight.push(weights[episode]);
    own.known.push(ratio * returns[episode]);
    own.unseen.push(unseen);
    least = Math.min(least, returns[episode]);
    greatest = Math.max(greatest, returns[episode]);
  }
  return { firstPairs: firstPairs.filter(({ weight }) => weight.length > 0), unseenAtStart, least, greatest };
}

function requireWhole({ episodeStart, step, next, lost }: Episodes, episode: number, horizon: number): void {
  const length = Math.min(episodeStart[episode + 1] - episodeStart[episode], horizon);
  const last = episodeStart[episode] + length - 1;
  if (step[last] === length - 1 && !lost?.[last] && (length === horizon || next[last] === END)) return;
  throw new InputError(
    'NKYB weights whole returns, but some episodes skip a step or are cut off before the horizon. ' +
      'Shorten the horizon to what every episode covers, or use the default method, which allows for censoring.',
  );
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
