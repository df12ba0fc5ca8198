// A category of many thin levels, such as a person or a postcode, cannot be adjusted for level by level, and shrinking
// its effects leaves most of their bias. But if a level sways the action by one number, then the actions of its rows say
// all that the action can reveal of it. So the outcome is adjusted for that summary (Mundlak 1978; Arkhangelsky and
// Imbens 2024). It counts only the rows of the same step, since an episode's later actions depend on its earlier ones.
import { categoryColumn, type CodedColumn, numericColumn } from '../../learners/columns.js';
import { evenSample, examplesAt, noiseOf } from '../../learners/examples.js';
import { fitMean } from '../../learners/least-squares.js';
import { FEW_LEVELS } from '../../learners/ridge.js';
import { levelSmoother } from '../../learners/splines.js';
import { gathered, indices } from '../../model/sort.js';
import { indicatorOf } from '../../model/strata.js';
import { commonestLevels } from '../history.js';
import { described, type HistoryColumn, type NamedSeries } from './columns.js';
import { type OrderedLog, returnsToGo } from './ordered-log.js';

/** Levels that do not sway the action pass about one test in fifty. */
const CAUTION = 3;
const ROWS_PER_CELL = 5;

/**
 * For each category, or column of whole numbers that may be codes, whose levels sway the action: the fitted sway of
 * each row's level. Codes are also given as a category. So are the cells of the discrete columns taken together.
 */
export function levelEffectsOf(
  log: OrderedLog,
  recorded: readonly NamedSeries[],
  columns: readonly HistoryColumn[],
): HistoryColumn[] {
  if (log.episodes.propensity || isAssignedByCluster(log)) return [];
  const few = columns.filter(({ centres, size, isCurrent }) => centres || !isCurrent || size <= FEW_LEVELS + 1);
  let ofActions: Float64Array[] | undefined;
  let ofReturns: Float64Array | undefined;
  return [...recorded, ...cellsOf(columns)].flatMap(({ name, values, isCategory }) => {
    if (!isCategory && !values.every((value) => Number.isInteger(value) || Number.isNaN(value))) return [];
    const levels = numbered(values);
    if (levels.count <= (isCategory ? FEW_LEVELS : 2)) return [];
    const { group, count } = byStep(log, levels);
    const smooth = levelSmoother(totalsBy(group, count, log.weight));
    const effectOn = (gradient: Float64Array, caution: number): Float64Array | undefined =>
      smooth(totalsBy(group, count, gradient), noiseOf({ gradient, hessian: log.weight }), caution);

    ofActions ??= commonestLevels(log.action).map((level) =>
      weightedResiduals(log, few, new Float64Array(indicatorOf(log.action, level))),
    );
    const effects = ofActions.flatMap((gradient) => {
      const effect = effectOn(gradient, CAUTION);
      return effect ? [described(numericColumn(gathered(effect, group)), { name, isOutcomeOnly: true })] : [];
    });
    if (isCategory || effects.length === 0) return effects;
    // Most whole numbers are measurements, and one that is heaped at round values sways the action but not the outcome.
    ofReturns ??= weightedResiduals(log, [categoryColumn(log.action), ...few], returnsToGo(log));
    return effectOn(ofReturns, CAUTION / 2) ? [described(categoryColumn(levels.group), { name }), ...effects] : [];
  });
}

/** The discrete columns crossed, as codes, for as long as a cell has room for a few rows. */
function cellsOf(columns: readonly HistoryColumn[]): NamedSeries[] {
  const discrete = columns.filter(({ isCurrent, size }) => isCurrent && size <= FEW_LEVELS + 1);
  const values = new Float64Array(discrete[0]?.codes.length ?? 0);
  let [cells, crossed] = [1, 0];
  for (const { codes, size } of discrete) {
    if ((cells *= size - 1) * ROWS_PER_CELL > values.length) break;
    for (let row = 0; row < codes.length; row++) values[row] = values[row] * size + codes[row];
    crossed++;
  }
  return crossed > 1 ? [{ values, isCategory: false }] : [];
}

/** Whether each cluster's rows all take one action. Its levels then differ by design, and cannot be compared within. */
function isAssignedByCluster({ cluster, action, stepStart }: OrderedLog): boolean {
  if (!cluster) return false;
  const actionOf = new Map(Array.from(cluster.subarray(0, stepStart[1]), (own, row) => [own, action[row]]));
  return (
    actionOf.size < stepStart[1] &&
    action.subarray(0, stepStart[1]).every((own, row) => own === actionOf.get(cluster[row]))
  );
}

function weightedResiduals(
  { weight }: OrderedLog,
  columns: readonly CodedColumn[],
  target: Float64Array,
): Float64Array {
  const rows = indices(target.length);
  const sample = evenSample(rows);
  const examples = examplesAt({ columns, weight, isCheck: new Uint8Array(rows.length) }, sample);
  return fitMean(examples, gathered(target, sample), true)(rows).map((mean, row) => weight[row] * (target[row] - mean));
}

interface Groups {
  readonly group: Int32Array;
  readonly count: number;
}

function numbered(values: Float64Array): Groups {
  const [known, group] = [new Map<number, number>(), new Int32Array(values.length)];
  for (let row = 0; row < group.length; row++) {
    group[row] = known.get(values[row]) ?? known.set(values[row], known.size).size - 1;
  }
  return { group, count: known.size };
}

function byStep({ stepStart }: OrderedLog, levels: Groups): Groups {
  const [latest, group] = [new Int32Array(levels.count).fill(-1), new Int32Array(levels.group.length)];
  let count = 0;
  for (let step = 1, row = 0; step < stepStart.length; step++) {
    for (const first = count; row < stepStart[step]; row++) {
      if (latest[levels.group[row]] < first) latest[levels.group[row]] = count++;
      group[row] = latest[levels.group[row]];
    }
  }
  return { group, count };
}

function totalsBy(group: Int32Array, count: number, values: Float64Array): Float64Array {
  const totals = new Float64Array(count);
  for (let row = 0; row < group.length; row++) totals[group[row]] += values[row];
  return totals;
}
