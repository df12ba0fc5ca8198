// A bound is the fitted value, plus what a hidden factor takes from it in a small table.
import { InputError } from '../../model/errors.js';
import { perObject, remembered } from '../../model/memo.js';
import { type Objective, type Range, type Side, signOf } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import { lasting } from '../lasting/method.js';
import { MOST_WORK } from '../lasting/plan/plan.js';
import type { Method, Query, Question, Sample, ScoredBound } from '../method.js';
import { anyConfounder } from '../tables/methods.js';
import { confoundedBefore, isConfounded } from '../tables/problem.js';
import { cellTable, type CellTable, startCell, type Tabled } from './cells.js';
import { policyValue, UNTRIED } from './design.js';
import { addScaled } from './fitted-q.js';
import type { PolicyModel, PooledFit } from './fitted.js';
import { imaginedRowMove } from './imagined-row.js';
import { lossScale } from './loss-scale.js';
import { lossScores } from './loss-scores.js';
import { partedCells } from './parted.js';
import { followPolicy, type PolicyPath, type PooledValue, pooledValue } from './value.js';

/** What every Γ and Δ share, for one policy and objective. */
export interface Unconfounded {
  readonly model: PolicyModel;
  readonly path: PolicyPath;
  readonly possible: Range;
  /** The two differ only in what stands in for no data. */
  readonly value: Readonly<Record<Side, PooledValue>>;
  /** Absent if not one step can be followed. */
  readonly table?: () => CellTable;
}

const known = perObject((_fit: PooledFit) => perObject((_policy: Policy) => new Map<string, Unconfounded>()));

export function unconfounded(fit: PooledFit, policy: Policy, asked: Objective): Unconfounded {
  const { pool } = fit;
  const objective = { horizon: Math.min(asked.horizon, pool.endsBy), discount: asked.discount };
  if (objective.horizon === Infinity && objective.discount >= 1) {
    throw new InputError('An endless horizon needs a discount below 1.');
  }
  return remembered(known(fit)(policy), JSON.stringify(objective), () => {
    const model = fit.modelOf(policy, objective);
    const path = followPolicy(fit, model, objective);
    const lower = pooledValue(pool, model, path, objective, 'lower');
    const hasNoData = path.cutShort !== undefined || model.design.arm.includes(UNTRIED);
    const upper = hasNoData ? pooledValue(pool, model, path, objective, 'upper') : lower;
    let table: CellTable | undefined;
    return {
      model,
      path,
      possible: pool.possible(objective),
      // A regression's probability of meeting no data can fall a little below 0, which swaps the sides.
      value: lower.value <= upper.value ? { lower, upper } : { lower: upper, upper: lower },
      table: path.occupancies.length > 1 ? () => (table ??= cellTable(fit, model, path, lower, objective)) : undefined,
    };
  });
}

/** Without `isScored` there are no scores, which saves time. */
export async function pooledBound(
  fit: PooledFit,
  query: Query,
  isFresh: boolean,
  isScored: boolean,
): Promise<ScoredBound> {
  const nominal = unconfounded(fit, query.policy, query.objective);
  const { possible, model, table } = nominal;
  const own = nominal.value[query.side];
  const imagined = imaginedRowMove(fit, model.design, own)[query.side];
  const loss =
    table && isConfounded(query, 0) ? await lossOf(fit, nominal, table(), query, isFresh, isScored) : { value: 0 };
  const value = own.value + loss.value;
  // A fold's recursion can overflow, and then nothing is known of the error.
  if (!Number.isFinite(value) || !own.scores.every(Number.isFinite)) {
    return { value: possible[query.side], scores: new Float64Array(own.scores.length), possible };
  }
  return {
    value: Math.max(possible.lower, Math.min(possible.upper, value)),
    scores: loss.scores ? addScaled(loss.scores, 1, own.scores) : own.scores,
    imagined: imagined * (loss.magnification ?? 1),
    possible,
  };
}

const knownParted = perObject((_own: Unconfounded) => new WeakMap<Unconfounded, CellTable | undefined>());

/** `Method.paired`: the fitted value, plus the loss of what the policy earns from where the two first differ. */
export async function pairedBound(
  fit: PooledFit,
  query: Query,
  rival: Policy,
  isFresh: boolean,
  isScored: boolean,
): Promise<ScoredBound | undefined> {
  const { policy, objective } = query;
  const [own, other] = [policy, rival].map((one) => unconfounded(fit, one, objective));
  if (!isConfounded(query, 0) || own.path.cutShort || other.path.cutShort) return undefined;
  if (!knownParted(own).has(other)) {
    const [first, second] = [
      { ...own, policy, value: own.value.lower },
      { ...other, policy: rival, value: other.value.lower },
    ];
    knownParted(own).set(other, partedCells(fit, first, second, objective.discount));
  }
  const table = knownParted(own).get(other);
  const { value, scores } = own.value[query.side];
  if (!table || !Number.isFinite(value) || !scores.every(Number.isFinite)) return undefined;
  const loss = await lossOf(fit, own, table, query, isFresh, isScored);
  return { value: value + loss.value, scores: loss.scores && addScaled(loss.scores, 1, scores) };
}

/** A table's bound, less its value with no hidden factor. */
interface Loss {
  readonly value: number;
  readonly scores?: Float64Array;
  /** How many times more one row moves that bound than that value. */
  readonly magnification?: number;
}

/** Up to a hundred steps, a quarter of the usual work widens a lasting bound by about a tenth at most. More steps need it all. */
const workFor = ({ horizon }: Objective): number => MOST_WORK * Math.min(1, Math.max(100, horizon) / 200) ** 2;

function onTable<Asked extends Question>(question: Asked, { policy, objective }: CellTable): Asked {
  return { ...question, policy, objective, mostWork: workFor(objective) };
}

async function lossOf(
  fit: PooledFit,
  nominal: Unconfounded,
  table: CellTable,
  query: Query,
  isFresh: boolean,
  isScored: boolean,
): Promise<Loss> {
  const asked = onTable(query, table);
  const plain = await remembered(plainBounds(table), query.side, async () =>
    anyConfounder.scores!(table.sample, { ...asked, gamma: 1 }),
  );
  const lossBy = async (method: Method<Sample>, wantsScores: boolean): Promise<Loss> => {
    const scale = scaleOf(fit, nominal, method, query);
    const bound: ScoredBound = await (wantsScores
      ? method.scores!(table.sample, asked)
      : method.bound(table.sample, asked));
    return {
      value: scale * (bound.value - plain.value),
      scores:
        bound.scores &&
        lossScores(
          tabled(fit, nominal, table),
          bound.scores.map((score, at) => scale * (score - plain.scores![at])),
        ),
      magnification: bound.imagined && plain.imagined ? bound.imagined / plain.imagined : 1,
    };
  };
  if (isFresh) return lossBy(anyConfounder, isScored);
  // A factor that may last may also be new at each step.
  const [fresh, own] = [await lossBy(anyConfounder, false), await lossBy(lasting, isScored)];
  return signOf(query.side) * (fresh.value - own.value) < 0 ? lossBy(anyConfounder, isScored) : own;
}

const plainBounds = perObject((_table: CellTable) => new Map<Side, Promise<ScoredBound>>());

function tabled({ pool }: PooledFit, { model, path, value }: Unconfounded, table: CellTable): Tabled {
  return { pool, model, path, value: value.lower, table };
}

const knownScales = perObject((_nominal: Unconfounded) => new Map<string, number>());

function scaleOf(fit: PooledFit, nominal: Unconfounded, { hidden }: Method<Sample>, question: Question): number {
  const table = nominal.table!();
  const steps = confoundedBefore(question, table.objective.horizon);
  return remembered(knownScales(nominal), `${hidden} ${steps}`, () =>
    lossScale(tabled(fit, nominal, table), hidden, steps),
  );
}

/** The bounds from each episode's start: the fitted value there, and the loss of its cell. */
export async function boundsByEpisode(
  fit: PooledFit,
  question: Question,
  isFresh: boolean,
): Promise<Record<Side, Float64Array>> {
  const nominal = unconfounded(fit, question.policy, question.objective);
  const { model, value, possible } = nominal;
  const table = nominal.table?.();
  const method = isFresh ? anyConfounder : lasting;
  const byCell = async (gamma: number): Promise<Record<Side, Float64Array> | undefined> =>
    table && method.details!(table.sample, { ...onTable(question, table), gamma });
  const [plain, worst] = [await byCell(1), await byCell(question.gamma)];
  const scale = table ? scaleOf(fit, nominal, method, question) : 1;
  const boundsOf = (side: Side): Float64Array =>
    Float64Array.from(fit.pool.episodes.episodeStart.subarray(0, -1), (row, episode) => {
      const cell = table && startCell(fit.pool, table.cell, episode);
      const loss = cell === undefined ? 0 : scale * (worst![side][cell] - plain![side][cell]);
      return Math.max(
        possible.lower,
        Math.min(possible.upper, policyValue(model.design, row, value[side].thetas[0]) + loss),
      );
    });
  return { lower: boundsOf('lower'), upper: boundsOf('upper') };
}
