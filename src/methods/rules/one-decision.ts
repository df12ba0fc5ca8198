// Each row as a single decision with a given outcome, scored for every action by the regression's own models:
//
//     as logged     y
//     an action     μ + (y − μ)/π   if the row took it;   μ + what a hidden factor takes from μ   if not
//     no overlap    the worst outcome
import { range } from 'd3-array';

import { END } from '../../model/episodes.js';
import type { Sign } from '../../model/objective.js';
import { LOST } from '../../model/patterns.js';
import { decisionRule } from '../../model/policy.js';
import type { Strengths } from '../lasting/tilt.js';
import { eachFold } from '../regression/cross-fitting.js';
import type { Fitted } from '../regression/fitted.js';
import { Fold } from '../regression/fold.js';
import { lawsOf } from '../regression/laws.js';
import { NO_DATA } from '../regression/offers.js';
import { phasesOf } from '../regression/phases.js';
import { inversePropensities } from '../regression/weights.js';

/** Both are at `row * actions + action`, and multiplied by the sign. */
export interface ActionScores {
  /** An action's score less that of acting as logged, with no hidden factor. */
  readonly advantage: Float64Array;
  /** What a hidden factor adds to that. It is never above 0. */
  lossAt(strengths: Strengths): Float64Array;
}

/** `outcome` is for the log's first rows, and the others are left out. */
export async function actionScores(fitted: Fitted, outcome: Float64Array, sign: Sign): Promise<ActionScores> {
  const { actionCount, step } = fitted.log.episodes;
  const next = fitted.log.next.slice(0, outcome.length).map((to) => (to === LOST ? LOST : END));
  const log = { ...fitted.log, stepStart: Int32Array.of(0, next.length), reward: outcome, next };
  const everyAction = {
    rules: [decisionRule(1, () => range(actionCount).map((action) => [action, 1 / actionCount]))],
    keyOfRow: new Int32Array(step.length),
  };
  const phases = phasesOf(log, fitted.behaviour, everyAction, { horizon: 1, discount: 1 });
  const [acting, staying] = phases;
  const [inverse, inverseOfStaying] = phases.map((phase) => inversePropensities(log, phase));

  const advantage = new Float64Array(acting.arm.length);
  const folds: Fold[] = [];
  for await (const holdOut of eachFold(fitted.partitions, 'Scoring the actions')) {
    const fold = new Fold(log, phases, holdOut, sign);
    const [{ mean }, stayed] = fold.outcomes;
    for (let row = 0; row < outcome.length; row++) {
      if (!holdOut.isHeldOut[row]) continue;
      // Where outcomes are lost, the known ones correct the regression that stands in for them all.
      const fittedY = staying ? stayed.mean[row] : outcome[row];
      const y = fittedY + (staying?.isTaken[row] ? inverseOfStaying(row, 1) * (outcome[row] - fittedY) : 0);
      for (let offer = row * actionCount; offer < (row + 1) * actionCount; offer++) {
        const correction = acting.isTaken[offer] ? inverse(offer, 1) * (y - mean[offer]) : 0;
        advantage[offer] = sign * (mean[offer] + correction - y);
      }
    }
    folds.push(fold);
  }

  const lossAt = ({ gamma, delta }: Strengths): Float64Array => {
    const loss = new Float64Array(advantage.length);
    for (const fold of folds) {
      const { isHeldOut } = fold.holdOut;
      const [{ byStratum }] = lawsOf(phases, fold.strata, { gamma, delta, sign });
      const [{ stratumOf, scale }] = fold.strata;
      for (let offer = 0; offer < loss.length; offer++) {
        if (!isHeldOut[acting.rowOf[offer]] || acting.isTaken[offer] || stratumOf[offer] === NO_DATA) continue;
        const law = byStratum[stratumOf[offer]];
        loss[offer] = Math.min(0, scale[offer] * (law.tiltedMean - law.mean));
      }
    }
    return loss;
  };
  return { advantage, lossAt };
}
