// Each episode's first-order effect on the fresh bound. One forward pass gives them all: it follows the worst case's
// own laws from the start, and credits each pair with the chance of being taken.
import { max } from 'd3-array';

import { episodeScores, withAllowance } from '../../../model/influence.js';
import { perObject, remembered } from '../../../model/memo.js';
import { opposite, signOf } from '../../../model/objective.js';
import { byOrigin, type OutcomeTable, tableAt } from '../../../model/table.js';
import type { Bound, Query, Sample, ScoredBound } from '../../method.js';
import { CENSORED_SLOT, STATE_OFFSET, worstSeen } from '../branches.js';
import { imaginedOutcome, possibleValues } from '../extremes.js';
import { PolicyStepper } from '../policy-stepper.js';
import { type Confounding, isConfounded, limitsOn } from '../problem.js';
import { Ledger } from './ledger.js';
import { OutcomeRoom, Pivots } from './pivots.js';
import { recordStretches, type Stretch, StretchWalk } from './stretches.js';
import { rowsBehind } from '../effective-rows.js';
import { followRows } from '../occupancy.js';
import { fromEveryState } from '../selection.js';

/** The any-confounder bound, or a special case of it, with its scores. Unless `mayEnd`, no ending is imagined. */
export function scoredBound(
  sample: Sample,
  query: Pick<Query, 'policy' | 'objective' | 'side'>,
  confounding: Confounding,
  mayEnd = true,
): ScoredBound & { readonly imagined: number } {
  const { log, model } = sample;
  const { policy, objective, side } = query;
  const sign = signOf(side);
  // The imagined row may lead to a state that the policy never reaches, so every state needs a value.
  const stepper = new PolicyStepper(fromEveryState(model), policy, objective, confounding, sign);
  const { bound, startValues, stretches } = recordStretches(model, query, stepper);
  const { ledgers, withNoData } = forwardPass(sample, stepper, stretches, objective.discount, mayEnd);

  const effects = new Map(Array.from(ledgers, ([table, ledger]) => [table, ledger.settle()]));
  let [imagined, allowance, allowanceLimit] = [withNoData, 0, 0];
  for (const settled of effects.values()) {
    allowance += settled.allowance;
    allowanceLimit += settled.allowanceLimit;
  }
  const drops = Array.from(effects, ([table, settled]) => [table, settled.imagined.slice()] as const);
  for (const byPair of byOrigin(drops, 'action').values()) imagined = Math.max(imagined, max(byPair) ?? 0);
  const plain = episodeScores(log!, model, effects, startValues);
  const scores = withAllowance(plain, log!.episodes, Math.min(allowance, allowanceLimit), sign);
  const possible = possibleValues(model, objective);
  if (objective.horizon > 1 || withNoData > 0) return { ...bound, scores, imagined, possible };

  const [outward, inward] = [0, 1].map(() => new Float64Array(model.tables[0].action.length));
  for (const [table, ledger] of ledgers) {
    effects.get(table)!.imagined.forEach((drop, pair) => {
      outward[pair] += drop;
      inward[pair] += ledger.leastRise(pair, sign * possible[opposite(side)]);
    });
  }
  return { ...bound, scores, imagined, imaginedByPair: { outward, inward }, possible };
}

/** For a method with no scores of its own: its bound, with the imagined row of the any-confounder bound. */
export function resampledBound(bound: Bound, sample: Sample, query: Query): ScoredBound {
  const { imagined, possible } = scoredBound(sample, query, { ...query, method: 'any-confounder' });
  return { ...bound, imagined, possible };
}

/** A pair with no data has the worst outcome seen. `withNoData` is the most that an imagined row in its place could take. */
function forwardPass(
  { log, model }: Sample,
  stepper: PolicyStepper,
  stretches: readonly Stretch[],
  discount: number,
  mayEnd: boolean,
): { ledgers: Map<OutcomeTable, Ledger>; withNoData: number } {
  const { sign, confounding } = stepper;
  const roomOn = perObject(
    (table: OutcomeTable) => new OutcomeRoom(limitsOn(table, confounding).gamma, confounding.delta),
  );
  const ledgers = new Map<OutcomeTable, Ledger>();
  const ledgerOf = (table: OutcomeTable): Ledger =>
    remembered(ledgers, table, () => new Ledger(table, sign, roomOn(table), rowsBehind(log!, model, table)));
  const walk = new StretchWalk(model, discount);
  const dropWithNoData = new Float64Array(model.stateCount);
  let withNoData = 0;
  let warm: Pivots | undefined;
  for (const { step, count, future } of stretches) {
    const { chosen, logged, states, unseen, meetsNoData } = stepper.scope(step);
    const table = tableAt(model, step);
    const ledger = ledgerOf(chosen.table);
    let pivots: Pivots | undefined;
    if (isConfounded(confounding, step)) {
      pivots = warm = warm?.rows === chosen ? warm : new Pivots(chosen, sign, roomOn(chosen.table), ledger.rows);
      pivots.solve(future);
    }
    const worst = worstSeen(table, sign, future);
    const visits = walk.take(count, (present, following) => {
      followRows(chosen, discount, present, following, pivots?.worstCase);
      followRows(logged, discount, present, following);
      let lost = present[CENSORED_SLOT];
      for (let index = 0; meetsNoData && index < states.length; index++)
        lost += unseen[index] * present[states[index] + STATE_OFFSET];
      following[worst.slot] += discount * lost;
    });

    const imagined = mayEnd ? imaginedOutcome(model, table, sign, future) : worst;
    const values = { future, worst: worst.value, imagined: imagined.value };
    ledger.enterChosen(chosen, visits, values, pivots);
    if (logged.pair.length > 0) ledgerOf(logged.table).enterLogged(logged, visits, values);
    if (model.time !== 'pooled') dropWithNoData.fill(0);
    for (let index = 0; meetsNoData && index < states.length; index++) {
      const state = states[index];
      dropWithNoData[state] += unseen[index] * visits[state + STATE_OFFSET] * (worst.value - imagined.value);
      withNoData = Math.max(withNoData, dropWithNoData[state]);
    }
  }
  return { ledgers, withNoData };
}
