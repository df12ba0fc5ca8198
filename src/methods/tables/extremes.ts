// The worst that a log's rewards allow: the outcome of the imagined row, and the range that no limit passes.
import { min } from 'd3-array';

import { perObject } from '../../model/memo.js';
import type { Objective, Range, Sign } from '../../model/objective.js';
import { type Model, type OutcomeTable, rewardRange, tableAt } from '../../model/table.js';
import { END_SLOT, type ValuedOutcome, rewardRanges, worstSeen } from './branches.js';
import { effectiveHorizon } from './recursion.js';

/** The worst outcome in the table or, if that is worse, its worst reward with an ending that the log may never show. */
export function imaginedOutcome(model: Model, table: OutcomeTable, sign: Sign, future: Float64Array): ValuedOutcome {
  const seen = worstSeen(table, sign, future);
  const reward = worstEnding(model, table, sign);
  return reward < seen.value ? { reward, slot: END_SLOT, value: reward } : seen;
}

export function worstEnding(model: Model, table: OutcomeTable, sign: Sign): number {
  return worstRewards(table, sign).ending + Math.min(0, sign * unseenEvent(model));
}

/** The least and greatest return, when any step may pay any of its table's rewards and may be the last. */
export function possibleValues(model: Model, objective: Objective): Range {
  const { discount } = objective;
  const horizon = effectiveHorizon(model, objective);
  const least = (sign: Sign): number => {
    if (model.time === 'pooled') {
      // The worst episode either ends at once or goes on to the last step.
      const { ending, goingOn } = worstRewards(model.tables[0], sign);
      const last = discount ** (horizon - 1);
      const before = discount === 1 ? horizon - 1 : (1 - last) / (1 - discount);
      return horizon > 1 && goingOn < Infinity ? Math.min(ending, before * goingOn + last * ending) : ending;
    }
    let value = 0;
    for (let step = horizon - 1; step >= 0; step--) {
      const { ending, goingOn } = worstRewards(tableAt(model, step), sign);
      value = Math.min(ending, goingOn + discount * value);
    }
    return value;
  };
  const unseen = unseenEvent(model);
  return { lower: least(1) + Math.min(0, unseen), upper: -least(-1) + Math.max(0, unseen) };
}

/**
 * Rewards that are all 0, or all 1, count an event that the log never shows. This is what one such event would add to a
 * reward, and 0 for any other log.
 */
const unseenEvent = perObject((model: Model): number => {
  const [least, greatest] = rewardRange(model);
  return least === greatest && (least === 0 || least === 1) ? 1 - 2 * least : 0;
});

const worstRewardsBySign = perObject((table: OutcomeTable) => {
  const { entered, least, greatest } = rewardRanges(table);
  return [least, greatest.map((reward) => -reward)].map((rewards) => ({
    goingOn: min(rewards.filter((_, place) => entered[place] !== END_SLOT)) ?? Infinity,
    ending: min(rewards) ?? Infinity,
  }));
});

/** The worst signed reward of a row that goes on, and of one that ends, which any row might have. */
function worstRewards(table: OutcomeTable, sign: Sign): { goingOn: number; ending: number } {
  return worstRewardsBySign(table)[sign > 0 ? 0 : 1];
}
