import type { Range } from '../../model/objective.js';
import type { Model } from '../../model/table.js';
import type { Diagnosis } from '../diagnosis.js';
import type { Question, Sample } from '../method.js';
import { balance } from './balance.js';
import { bounds } from './bounds.js';
import { type Inspect, widthByState } from './drivers.js';
import { lostToFollowUp } from './follow-up.js';
import { occupancies, type Occupancy } from './occupancy.js';
import { type Confounding, NO_CONFOUNDING } from './problem.js';
import { effectiveHorizon } from './recursion.js';
import { reweighted } from './reweighting.js';

/** A pair with fewer rows than this has little data. */
export const FEW_ROWS = 10;
const DRIVERS_SHOWN = 5;
/** An endless horizon is followed until the discount leaves this little. */
const NEGLIGIBLE = 1e-3;
/** An endless horizon, and the search for drivers, are followed for at most this many steps. */
const MOST_STEPS = 1000;
const ALL_ENDED = 1e-12;

/** What limits any method on count tables. With `confounding`, also the states behind the fresh bounds' width there. */
export function diagnose(
  sample: Sample,
  question: Pick<Question, 'policy' | 'objective'>,
  confounding?: Confounding,
  inspect?: Inspect,
): Diagnosis {
  const { model, log } = sample;
  const { policy, objective } = question;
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
  const littleData = hasCounts ? last(Math.max(FEW_ROWS, minCount)).noData : undefined;
  const { step, noData, running } = last(minCount);
  const stillRunning = horizon < Infinity && running >= ALL_ENDED ? running : 0;
  const hasTotal = horizon < Infinity || discount < 1;
  const finite = { ...objective, horizon: Math.min(steps, MOST_STEPS) };
  return {
    noData,
    lostToFollowUp: noData > 0 ? lostToFollowUp(model, policy, step + 1, minCount) : 0,
    littleData,
    stillRunning,
    beyondHorizon: stillRunning > 0 && model.time === 'pooled' ? beyondHorizon(model, question) : undefined,
    drivers: confounding && largest(widthByState(model, policy, finite, confounding, inspect)),
    ...(log && hasTotal && !model.first && reweighted(log, model, policy, objective)),
    balance: model.first ? undefined : balance(model, question, log?.episodes.stateParts),
  };
}

function beyondHorizon(
  model: Model,
  { policy, objective }: Pick<Question, 'policy' | 'objective'>,
): Range & { horizon: number } {
  const horizon = objective.discount < 1 ? Infinity : 2 * objective.horizon;
  const [now, longer] = [objective, { ...objective, horizon }].map((at) => bounds(model, policy, at, NO_CONFOUNDING));
  const changes = [longer.lower - now.lower, longer.upper - now.upper];
  return { horizon, lower: Math.min(...changes), upper: Math.max(...changes) };
}

function largest(width: Float64Array): Diagnosis['drivers'] {
  const total = width.reduce((sum, part) => sum + part, 0);
  return Array.from(width, (part, state) => ({ state, share: part / total }))
    .filter(({ share }) => total > 0 && share > 1e-9)
    .sort((a, b) => b.share - a.share)
    .slice(0, DRIVERS_SHOWN);
}
