// The first step of a group that reads the action, such as the treated.
import { range, sum } from 'd3-array';

import { CENSORED } from '../../model/episodes.js';
import { AS_LOGGED, type DecisionRule, decisionRule, powerBetween } from '../../model/policy.js';
import { findPair, type OutcomeTable, tableFrom } from '../../model/table.js';
import { addOffer, addRow, type Design, offerValue, policyValue } from './design.js';
import { atStep, innerProduct } from './fitted-q.js';
import type { TransitionPool } from './pool.js';

/** The arm "as logged" averages over actions, which is wrong for those chosen by theirs. So they keep their own outcomes. */
export interface KeptStarts {
  /** Their mean Φ at the first step, and at the second. */
  readonly leaving: Float64Array;
  readonly arriving: Float64Array;
  /** What they add to the value, from θ at those steps. Without a second, the model cannot take even one step. */
  value(first: Float64Array, second: Float64Array | undefined, discount: number): number;
  /** What an episode's own outcome adds to its fitted value. `second` is pinned to its step. */
  residual(episode: number, first: Float64Array, second: Float64Array, discount: number): number;
}

export function keptStarts(pool: TransitionPool, design: Design, startShare: Float64Array): KeptStarts {
  const { episodeStart, reward } = pool.episodes;
  const { offerStart, arm, arms, probability, size } = design;
  const offerOf = Int32Array.from(startShare, (share, episode) => {
    const offers = share > 0 ? range(offerStart[episodeStart[episode]], offerStart[episodeStart[episode] + 1]) : [];
    return offers.find((offer) => arms[arm[offer]]?.action === AS_LOGGED) ?? -1;
  });
  const chance = Float64Array.from(offerOf, (offer) => probability[offer] ?? 0);
  const known = chance.map((own, episode) => (pool.next[episodeStart[episode]] === CENSORED ? 0 : own));
  // Those whose next row is known stand in for the censored.
  const stretch = innerProduct(startShare, chance) / innerProduct(startShare, known);
  const weight = known.map((own) => own && own * stretch);

  const [leaving, arriving] = [new Float64Array(size), new Float64Array(size)];
  let earned = 0;
  weight.forEach((own, episode) => {
    if (own === 0) return;
    const [row, share] = [episodeStart[episode], own * startShare[episode]];
    addOffer(design, offerOf[episode], share, leaving);
    if (pool.next[row] >= 0) addRow(design, pool.next[row], share, arriving);
    earned += share * reward[row];
  });
  return {
    leaving,
    arriving,
    value: (first, second, discount) =>
      second ? earned + discount * innerProduct(arriving, atStep(design, second, 1)) : innerProduct(leaving, first),
    residual(episode, first, second, discount) {
      if (weight[episode] === 0) return 0;
      const row = episodeStart[episode];
      const outcome = reward[row] + discount * policyValue(design, pool.next[row], second);
      return weight[episode] * (outcome - offerValue(design, offerOf[episode], first));
    },
  };
}

/** Their first step in the table of cells: the arms that they are offered, and for propensities their shares that took them. */
export function firstDecision(
  { episodes }: TransitionPool,
  { offerStart, arm, arms, probability }: Design,
  startShare: Float64Array,
  cell: Int32Array,
  table: OutcomeTable,
): { table: OutcomeTable; rule: DecisionRule } {
  const chosen = table.whenChosen!;
  const [offered, taken] = [0, 1].map(() => new Float64Array(table.action.length));
  startShare.forEach((share, episode) => {
    const row = episodes.episodeStart[episode];
    for (let offer = offerStart[row]; cell[row] >= 0 && offer < offerStart[row + 1]; offer++) {
      const pair = findPair(table, cell[row], arm[offer]);
      if (pair < 0) continue;
      const { action } = arms[arm[offer]];
      offered[pair] += share * probability[offer];
      if (action === AS_LOGGED || action === episodes.action[row]) taken[pair] += share * probability[offer];
    }
  });
  const rule = decisionRule(table.stateStart.length - 1, (state) => {
    const pairs = range(table.stateStart[state], table.stateStart[state + 1]);
    const weight = pairs.some((pair) => offered[pair] > 0) ? offered : chosen.weight;
    const total = sum(pairs, (pair) => weight[pair]);
    return pairs.map((pair) => [table.action[pair], weight[pair] / total]);
  });
  const propensity = chosen.propensity.map((usual, pair) => (offered[pair] > 0 ? taken[pair] / offered[pair] : usual));
  const whenChosen = tableFrom(chosen, { propensity, gammaPower: powerBetween(episodes.actionCount) });
  return { table: tableFrom(table, { whenChosen }), rule };
}
