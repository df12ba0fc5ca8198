// Two policies earn the same until they first differ, so that part of their returns cancels in a gain. What is left to each
// is its return from there, less any centre C(step, state) that they share. That is the return of a model with every
// state twice, before and after they part, on which any method's bound and scores serve unchanged.
import { mean, range, sum } from 'd3-array';

import { END } from '../../model/episodes.js';
import { perObject, remembered } from '../../model/memo.js';
import { type Objective, signOf } from '../../model/objective.js';
import { agreeAt, type DecisionRule, type Policy, ruleAt } from '../../model/policy.js';
import { type Model, type OutcomeTable, tableAt, tableFrom } from '../../model/table.js';
import type { Method, Query, Sample, ScoredBound } from '../method.js';
import { inspectBound } from './bounds.js';
import { STATE_OFFSET } from './branches.js';
import { NO_CONFOUNDING } from './problem.js';
import { effectiveHorizon } from './recursion.js';
import { fromEveryState, selectionAt } from './selection.js';

/** The model has a table for each step, so it is made only up to this many steps, and outcomes and states in all. */
const MOST = { steps: 200, size: 2_000_000 };

/** Where two policies part at one step. */
export interface Parting {
  /** 1 for each state in which they differ. */
  readonly differs: Uint8Array;
  /** C in each state. */
  readonly centre: Float64Array;
  /** What is taken from the returns of those that parted earlier, so that all of a table's outcomes are on one level. */
  readonly level: number;
}

const known = perObject((_sample: Sample) =>
  perObject((_policy: Policy) => perObject((_rival: Policy) => new Map<string, Sample | undefined>())),
);

/** `Method.paired`, for a method on tables. */
export async function pairedOnTables(
  this: Pick<Method<Sample>, 'bound' | 'scores'>,
  sample: Sample,
  query: Query,
  rival: Policy,
  scored: boolean,
): Promise<ScoredBound | undefined> {
  const { policy, objective } = query;
  const key = JSON.stringify(objective);
  const parted = remembered(known(sample)(policy)(rival), key, () =>
    remembered(known(sample)(rival)(policy), key, () =>
      partedSample(sample, objective, (steps) => partingsOf(sample.model, [policy, rival], objective, steps)),
    ),
  );
  return (
    parted && (scored ? this.scores!(parted, onParted(parted, query)) : this.bound(parted, onParted(parted, query)))
  );
}

/** The same question, put to a parted sample. */
export function onParted<Asked extends Pick<Query, 'policy' | 'objective'>>({ model }: Sample, query: Asked): Asked {
  return { ...query, policy: twice(query.policy), objective: { ...query.objective, horizon: model.tables.length } };
}

/** Nothing if it would be too large. */
export function partedSample(
  { episodes, counts, seed, log, model }: Sample,
  objective: Objective,
  partingsFor: (steps: number) => readonly Parting[],
): Sample | undefined {
  const steps = effectiveHorizon(model, objective);
  if (steps > MOST.steps) return undefined;
  if (sum(range(steps), (step) => tableAt(model, step).next.length + model.stateCount) > MOST.size) return undefined;
  const partings = partingsFor(steps);
  const tables = partings.map((parting, step) =>
    partedTable(tableAt(model, step), parting, objective.discount * (partings.at(step + 1)?.level ?? 0)),
  );
  const start = new Float64Array(2 * model.stateCount);
  start.set(model.start);
  const { actionCount } = model;
  const parted: Model = { stateCount: start.length, actionCount, start, time: 'per-step', tables, origin: model };
  return { episodes, counts, seed, log, time: 'per-step', model: parted };
}

/** C is midway between the two values with no hidden factor, which leaves one little to tilt but the noise that follows. */
function partingsOf(model: Model, pair: readonly Policy[], objective: Objective, steps: number): Parting[] {
  const everywhere = fromEveryState(model);
  const centres = range(steps).map(() => new Float64Array(model.stateCount));
  const lacksData = range(steps).map(() => new Uint8Array(model.stateCount));
  for (const policy of pair) {
    for (const side of ['lower', 'upper'] as const) {
      inspectBound(everywhere, policy, { ...objective, horizon: steps }, NO_CONFOUNDING, side, ({ step, values }) => {
        const { states, unseen } = selectionAt(everywhere, policy, objective, step);
        states.forEach((state, at) => {
          centres[step][state] += (signOf(side) * values[state + STATE_OFFSET]) / 4;
          lacksData[step][state] ||= +(unseen[at] > 0);
        });
      });
    }
  }
  return centres.map((centre, step) => {
    const [own, other] = pair.map((policy) => ruleAt(policy, step));
    const differs = lacksData[step].map((_, state) => +!agreeAt(own, state, other, state));
    const level = mean(centre.filter((_, state) => differs[state] && !lacksData[step][state])) ?? mean(centre)!;
    // No data gets the table's worst outcome, which is on that level.
    return { differs, level, centre: centre.map((value, state) => (lacksData[step][state] ? level : value)) };
  });
}

/** `laterLevel` is the next step's, discounted. */
function partedTable(table: OutcomeTable, parting: Parting, laterLevel: number): OutcomeTable {
  const { differs, centre, level } = parting;
  const [stateStart, pairStart] = [startsTwice(table.stateStart), startsTwice(table.pairStart)];
  const [reward, next] = [repeated(table.reward), repeated(table.next)];
  for (let state = 0; state < 2 * differs.length; state++) {
    const hasParted = state >= differs.length;
    for (let i = pairStart[stateStart[state]]; i < pairStart[stateStart[state + 1]]; i++) {
      if (!hasParted && !differs[state]) reward[i] = 0;
      else {
        reward[i] += (next[i] === END ? 0 : laterLevel) - (hasParted ? level : centre[state]);
        if (next[i] >= 0) next[i] += differs.length;
      }
    }
  }
  return tableFrom(table, {
    stateStart,
    pairStart,
    reward,
    next,
    action: repeated(table.action),
    propensity: repeated(table.propensity),
    count: repeated(table.count),
    weight: repeated(table.weight),
    probability: repeated(table.probability),
    whenChosen: table.whenChosen && partedTable(table.whenChosen, parting, laterLevel),
  });
}

const twice = perObject(({ rules }: Policy): Policy => ({
  rules: rules.map(
    perObject(({ stateStart, action, probability, ownActions }: DecisionRule) => ({
      stateStart: startsTwice(stateStart),
      action: repeated(action),
      probability: repeated(probability),
      ownActions,
    })),
  ),
}));

function repeated<Values extends Int32Array | Float64Array>(values: Values): Values {
  const both = new (values.constructor as new (length: number) => Values)(2 * values.length);
  both.set(values);
  both.set(values, values.length);
  return both;
}

function startsTwice(starts: Int32Array): Int32Array {
  const count = starts.length - 1;
  return new Int32Array(2 * count + 1).map((_, at) => (at <= count ? starts[at] : starts[count] + starts[at - count]));
}
