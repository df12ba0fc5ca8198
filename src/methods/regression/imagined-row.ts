import { max } from 'd3-array';

import { perObject } from '../../model/memo.js';
import type { Side } from '../../model/objective.js';
import type { Tilting } from './laws.js';
import type { Nominal } from './nominal.js';
import { NO_DATA } from './offers.js';
import type { Phase } from './phases.js';

/**
 * How far one more row with the worst outcome would move a bound. Among an arm's n it has the weight 1/(n + 1), and up
 * to b times that for the rows that it stands in for.
 */
export function imaginedMove(nominal: Nominal, side: Side, { tilt, confoundedSteps }: Tilting): number {
  const exposures = (knownExposures(nominal)[side] ??= exposuresOf(nominal, side));
  const moves = exposures.map(({ phase: { isAction, step }, stake, rows, chance }) => {
    const others = Math.min(1, (isAction && step < confoundedSteps ? tilt.b : 1) / (rows + 1));
    return stake * (chance / (rows + 1) + (1 - chance) * others);
  });
  return max(moves) ?? 0;
}

/** The rows behind one arm of one phase. */
interface Exposure {
  readonly phase: Phase;
  /** The policy's chance of taking the arm, times how far its mean lies from the worst outcome. */
  readonly stake: number;
  /** As how many rows those that took it count. */
  readonly rows: number;
  /** The share of the rows offered it that took it. */
  readonly chance: number;
}

const knownExposures = perObject((_nominal: Nominal): Partial<Record<Side, Exposure[]>> => ({}));

function exposuresOf({ log, phases, folds, crossFits }: Nominal, side: Side): Exposure[] {
  return phases.flatMap((phase, index) => {
    const { rows, rowOf, arm, share, isTaken, armCount } = phase;
    const { reaching, mean } = crossFits[index];
    const worst = folds.map(({ fits }) => fits[index].extremes[side]);
    const [stake, offered, taken, squares] = Array.from({ length: 4 }, () => new Float64Array(armCount));
    arm.forEach((own, offer) => {
      if (own === NO_DATA) return;
      const row = rows[rowOf[offer]];
      const sampling = log.weight[row];
      stake[own] += sampling * reaching[rowOf[offer]] * share[offer] * (mean[offer] - worst[log.fold[row]]);
      offered[own] += sampling;
      taken[own] += sampling * isTaken[offer];
      squares[own] += sampling * sampling * isTaken[offer];
    });
    return Array.from(taken, (total, own) => ({
      phase,
      stake: Math.abs(stake[own]) / log.totalWeight,
      rows: (total * total) / squares[own],
      chance: total / offered[own],
    })).filter(({ rows: count }) => count > 0);
  });
}
