// Two policies earn the same until they first differ, so that part of their returns cancels in a gain. What is left to each
// is its return from there, less any centre C(h) that they share. That is the sum from there on of
//
//     reward + C(next history) − C(history)
//
// With C midway between their values, a hidden factor has little to tilt but the noise after they part.
import { mean } from 'd3-array';

import { perObject } from '../../model/memo.js';
import type { Objective } from '../../model/objective.js';
import { agreeAt, type Policy, ruleAt } from '../../model/policy.js';
import { fitNominals, type Fitted, KEPT_OBJECTIVES, keepingRecent, type Nominals, nominalsOf } from './fitted.js';
import type { Nominal } from './nominal.js';
import { keyAt, NO_DATA } from './offers.js';
import type { OrderedLog } from './ordered-log.js';
import { outlookOf, type Phase, policyValues } from './phases.js';

const known = perObject((_fitted: Fitted) =>
  perObject((_policy: Policy) => perObject((_rival: Policy) => keepingRecent<Promise<Nominals>>(KEPT_OBJECTIVES))),
);

/** The fit to what is left of a policy's return. Only a hidden factor's loss is taken from it. */
export function partedNominalsOf(
  fitted: Fitted,
  policy: Policy,
  rival: Policy,
  objective: Objective,
): Promise<Nominals> {
  const { log, partitions } = fitted;
  return known(fitted)(policy)(rival)(`${objective.horizon} ${objective.discount}`, async () => {
    const [own, other] = [await nominalsOf(fitted, policy, objective), await nominalsOf(fitted, rival, objective)];
    const { phases } = own.lower;
    const centres = phases.map((_, index) => centreOf([own.lower, own.upper, other.lower, other.upper], index));
    const isParted = partedRows(log, policy, rival, phases.at(-1)!.step);
    const parted: Phase[] = [];
    for (let index = phases.length - 1; index >= 0; index--) {
      const { rows, next } = phases[index];
      const [now, later] = [centres[index], centres.at(index + 1)];
      const reward = phases[index].reward.map(
        (earned, row) => isParted[rows[row]] * (earned - now[row] + (next[row] >= 0 ? later![next[row]] : 0)),
      );
      const outlook = outlookOf(reward, next, parted[index + 1]);
      parted[index] = { ...withArmsApart(phases[index], isParted), reward, ...outlook };
    }
    return fitNominals(log, partitions.slice(0, 1), parted);
  });
}

/** C at each row of a phase. It may not depend on the row's own action, since rows stand in for those with another. */
function centreOf(nominals: readonly Nominal[], index: number): Float64Array {
  const phases = nominals.map((own) => own.phases[index]);
  const centre = new Float64Array(phases[0].rows.length);
  if (!phases[0].isAction) return centre;
  nominals.forEach(({ crossFitted }, at) => {
    policyValues(phases[at], crossFitted[index].mean).forEach((value, row) => (centre[row] += value / nominals.length));
  });
  const isByHistory = phases.every(
    ({ policyProbability, moverProbability }) =>
      moverProbability === policyProbability && !moverProbability.includes(0),
  );
  // An episode that is not asked about has the value 0.
  return isByHistory ? centre : centre.fill(mean(centre.filter((value) => value !== 0)) ?? 0);
}

/** 1 for each row at or after the first of its episode where the two differ. */
function partedRows(log: OrderedLog, policy: Policy, rival: Policy, lastStep: number): Uint8Array {
  const { stepStart, previous } = log;
  const isParted = new Uint8Array(previous.length);
  for (let [step, row] = [0, 0]; step <= lastStep; step++) {
    const [own, other] = [ruleAt(policy, step), ruleAt(rival, step)];
    for (; row < stepStart[step + 1]; row++) {
      isParted[row] = isParted[previous[row]] || +!agreeAt(own, keyAt(log, policy, row), other, keyAt(log, rival, row));
    }
  }
  return isParted;
}

/** Returns before and after parting are nothing alike, so each gets arms of its own. */
function withArmsApart(phase: Phase, isParted: Uint8Array): Phase {
  const { rows, rowOf, armCount, isTaken, policyProbability, moverProbability } = phase;
  const apart = phase.arm.map((own, offer) => (own === NO_DATA ? own : own + armCount * isParted[rows[rowOf[offer]]]));
  const hasData = new Uint8Array(2 * armCount);
  apart.forEach((own, offer) => {
    if (isTaken[offer] && policyProbability[offer] + moverProbability[offer] > 0) hasData[own] = 1;
  });
  const arm = apart.map((own) => (hasData[own] ? own : NO_DATA));
  return {
    ...phase,
    arm,
    armCount: 2 * armCount,
    isTaken: isTaken.map((own, offer) => (arm[offer] === NO_DATA ? 0 : own)),
    hasNoData: arm.some((own, offer) => own === NO_DATA && policyProbability[offer] > 0),
  };
}
