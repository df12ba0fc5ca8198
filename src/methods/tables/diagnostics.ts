import type { Range } from '../../model/objective.js';
import { bounds } from './bounds.js';
import type { Objective } from '../../model/objective.js';
import { type Confounding, NO_CONFOUNDING } from './problem.js';
import { effectiveHorizon } from './recursion.js';
import type { Policy } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import { widthByState } from './drivers.js';
import type { Diagnosis } from '../diagnosis.js';
import { occupancies, type Occupancy } from './occupancy.js';

/** A pair with fewer rows than this has little data. */
export const FEW_ROWS = 10;
const DRIVERS_SHOWN = 5;
/** An endless horizon is followed until the discount leaves this little. */
const NEGLIGIBLE = 1e-3;
/** Neither it nor the search for drivers goes past this many steps. */
const MOST_STEPS = 1000;
const ALL_ENDED = 1e-12;

export interface Diagnosed {
  readonly model: Model;
  readonly objective: Objective;
  /** The policy's bounds at Γ = 1, and at the cell whose width is to be explained. */
  readonly nominal: Range;
  readonly focus: Range;
  /** The recursion's settings at `focus`; absent if another method gave the bounds. */
  readonly confounding?: Confounding;
}

export function diagnose(policy: Policy, context: Diagnosed): Diagnosis {
  const { model, objective } = context;
  const { horizon, discount, minCount = 0 } = objective;
  const steps =
    horizon < Infinity || model.time === 'per-step'
      ? effectiveHorizon(model, objective)
      : Math.min(MOST_STEPS, Math.ceil(Math.log(NEGLIGIBLE) / -Math.abs(Math.log(discount))));
  const last = (least: number): Occupancy => {
    let latest!: Occupancy;
    for (latest of occupancies(model, policy, steps, least)) if (latest.running < ALL_ENDED) break;
    return latest;
  };
  const hasCounts = model.tables.every(({ count }) => count.every((rows) => Math.abs(rows - Math.round(rows)) < 1e-9));
  const littleData = hasCounts ? last(Math.max(FEW_ROWS, minCount)).lost : undefined;
  const { lost, running } = last(minCount);
  const stillRunning = horizon < Infinity && running >= ALL_ENDED ? running : 0;
  return {
    noData: lost,
    littleData,
    stillRunning,
    beyondHorizon: stillRunning > 0 && context.confounding ? beyondHorizon(policy, context) : undefined,
    drivers: drivers(policy, context, Math.min(steps, MOST_STEPS)),
  };
}

function beyondHorizon(policy: Policy, { model, objective, nominal }: Diagnosed): Diagnosis['beyondHorizon'] {
  if (model.time !== 'pooled') return undefined;
  const horizon = objective.discount < 1 ? Infinity : 2 * objective.horizon;
  const longer = bounds(model, policy, { ...objective, horizon }, NO_CONFOUNDING);
  const changes = [longer.lower - nominal.lower, longer.upper - nominal.upper];
  return { horizon, lower: Math.min(...changes), upper: Math.max(...changes) };
}

function drivers(policy: Policy, context: Diagnosed, horizon: number): Diagnosis['drivers'] {
  const { model, objective, confounding, focus } = context;
  if (!confounding || focus.upper - focus.lower <= 1e-9 * Math.abs(focus.upper)) return [];
  const width = widthByState(model, policy, { ...objective, horizon }, confounding);
  const total = width.reduce((sum, part) => sum + part, 0);
  return Array.from(width, (part, state) => ({ state, share: part / total }))
    .filter(({ share }) => total > 0 && share > 1e-9)
    .sort((a, b) => b.share - a.share)
    .slice(0, DRIVERS_SHOWN);
}
