import { InputError } from '../../model/errors.js';
import { perObject } from '../../model/memo.js';
import type { Objective, Side } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import { episodeWeights } from '../../model/tabulate.js';
import type { Sample } from '../method.js';
import { type Behaviour, fitBehaviour } from './behaviour.js';
import type { HistoryColumn } from './columns.js';
import { type Partitions, partitionsOf } from './cross-fitting.js';
import { featuresOf } from './features.js';
import { fitNominal, type Nominal } from './nominal.js';
import { type OrderedLog, orderedLog } from './ordered-log.js';
import { type Phase, phasesOf } from './phases.js';
import { balancingWeights } from './weights.js';

/** What all questions share. */
export interface Fitted {
  readonly log: OrderedLog;
  readonly partitions: Partitions;
  readonly features: readonly HistoryColumn[];
  readonly behaviour: Behaviour;
}

const FEWEST_EPISODES = 30;

export async function fitRegression({ episodes, counts, seed }: Sample): Promise<Fitted> {
  const { actionCount, step, covariates = [], stateParts = [] } = episodes!;
  const weights = episodeWeights(episodes!, counts);
  if (weights.length < FEWEST_EPISODES) {
    throw new InputError(`A regression needs at least ${FEWEST_EPISODES} episodes, and the log has ${weights.length}.`);
  }
  for (const [what, size, most] of [
    ['actions', actionCount, 200],
    ['covariates and state columns', covariates.length + stateParts.length, 300],
    ['rows times actions', step.length * actionCount, 100_000_000],
  ] as const) {
    if (size > most) throw new InputError(`A regression takes at most ${most} ${what}, and the log has ${size}.`);
  }
  const log = orderedLog(episodes!, weights, seed);
  const [partitions, features] = [partitionsOf(log, seed), featuresOf(log)];
  return { log, partitions, features, behaviour: await fitBehaviour(log, partitions, features) };
}

/** The two differ only in what stands in for no data. */
export type Nominals = Readonly<Record<Side, Nominal>>;

/** A fit holds several numbers for each row and fold, so only this many objectives of a policy are kept. */
export const KEPT_OBJECTIVES = 3;

const knownNominals = perObject((_fitted: Fitted) =>
  perObject((_policy: Policy) => keepingRecent<Promise<Nominals>>(KEPT_OBJECTIVES)),
);

/** What every Γ and Δ share, for one policy and objective. */
export function nominalsOf(fitted: Fitted, policy: Policy, objective: Objective): Promise<Nominals> {
  const { log, partitions, behaviour } = fitted;
  return knownNominals(fitted)(policy)(`${objective.horizon} ${objective.discount}`, async () =>
    fitNominals(log, partitions, phasesOf(log, behaviour, policy, objective)),
  );
}

export async function fitNominals(
  log: OrderedLog,
  partitions: Partitions,
  phases: readonly Phase[],
): Promise<Nominals> {
  const weights = balancingWeights(log, phases);
  const lower = await fitNominal(log, partitions, phases, weights, 1);
  const hasNoData = phases.some((phase) => phase.hasNoData);
  return { lower, upper: hasNoData ? await fitNominal(log, partitions, phases, weights, -1) : lower };
}

/** Remembers what was made for the `size` keys asked for most recently. */
export function keepingRecent<Value>(size: number): (key: string, make: () => Value) => Value {
  const known = new Map<string, Value>();
  return (key, make) => {
    const value = known.get(key) ?? make();
    known.delete(key);
    known.set(key, value);
    if (known.size > size) known.delete(known.keys().next().value!);
    return value;
  };
}
