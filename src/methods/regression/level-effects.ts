// A category of many thin levels, such as a person or a postcode, cannot be adjusted for level by level, and shrinking
// its effects leaves most of their bias. But if a level sways the action by one number, then the actions of its rows say
// all that the action can reveal of it. So the outcome is adjusted for that summary (Mundlak 1978; Arkhangelsky and
// Imbens 2024).
import { categoryColumn, type CodedColumn, numericColumn, varies } from '../../learners/columns.js';
import { evenSample, examplesAt, noiseOf } from '../../learners/examples.js';
import { fitMean } from '../../learners/least-squares.js';
import {
  crossed,
  type Grouping,
  LEVELS_DIFFER,
  levelVariance,
  mayBeCodes,
  numbered,
  totalsBy,
  type Visits,
  visitsTo,
} from '../../learners/levels.js';
import { FEW_LEVELS } from '../../learners/ridge.js';
import { once } from '../../model/memo.js';
import { gathered, indices } from '../../model/sort.js';
import { indicatorOf } from '../../model/strata.js';
import { commonestLevels } from '../history.js';
import { described, type HistoryColumn, type NamedSeries } from './columns.js';
import { type OrderedLog, returnsToGo } from './ordered-log.js';

const ROWS_PER_CELL = 5;

/**
 * For each category, or column of whole numbers that may be codes, whose levels sway the action: the fitted sway of
 * each row's level. Codes are also given as a category. So are the cells of the discrete columns taken together.
 * `columns` must leave out the history, which would take over part of the sway.
 */
export function levelEffectsOf(
  log: OrderedLog,
  recorded: readonly NamedSeries[],
  columns: readonly HistoryColumn[],
): HistoryColumn[] {
  if (log.episodes.propensity || isAssignedByCluster(log)) return [];
  const few = columns.filter(({ centres, size, isCurrent }) => centres || !isCurrent || size <= FEW_LEVELS + 1);
  const actionResiduals = (given: readonly CodedColumn[]): Float64Array[] =>
    commonestLevels(log.action).map((level) =>
      weightedResiduals(log, given, new Float64Array(indicatorOf(log.action, level))),
    );
  const ofActions = once(() => actionResiduals(few));
  // Over many steps, the rest of the return drowns one step's reward.
  const ofOutcomes = once(() =>
    [returnsToGo(log), ...(log.stepStart.length > 2 ? [log.reward] : [])].map((own) =>
      weightedResiduals(log, [categoryColumn(log.action), ...few], own),
    ),
  );
  const discrete = columns.filter(({ isCurrent, size }) => isCurrent && size <= FEW_LEVELS + 1);
  const cells = crossed(discrete, log.action.length / ROWS_PER_CELL);
  const series: readonly NamedSeries[] = cells ? [...recorded, { values: cells, isCategory: false }] : recorded;
  return series.flatMap(({ name, values, isCategory }) => {
    if (!isCategory && !mayBeCodes(values)) return [];
    const levels = numbered(values);
    if (levels.count <= (isCategory ? FEW_LEVELS : 2)) return [];
    const visits = visitsTo(levels, { group: log.episode, count: log.episodeWeight.length });
    const differ = (gradient: Float64Array, caution = LEVELS_DIFFER): boolean => {
      const { variance, error } = levelVariance(visits, log.weight, gradient);
      return variance > caution * error;
    };
    const swaysOf = (gradients: readonly Float64Array[]): HistoryColumn[] =>
      gradients
        .filter((own) => differ(own))
        .map((own) => swayOf(log, levels, visits, own))
        .flatMap((sway) => [sway, atLevelsLeft(log, levels, sway)])
        .map((own) => described(numericColumn(own), { name, isOutcomeOnly: true }))
        .filter(varies);

    if (isCategory) return swaysOf(ofActions());
    // Most whole numbers are measurements, and one that is heaped at round values sways the action but not the outcome.
    if (!ofActions().some((own) => differ(own)) || !ofOutcomes().some((own) => differ(own, LEVELS_DIFFER / 2)))
      return [];
    // The weights balance the sway, and not what a curve through the codes took of it.
    const whole = name === undefined ? ofActions() : actionResiduals(few.filter((own) => own.name !== name));
    return [described(categoryColumn(levels.group), { name }), ...swaysOf(whole)];
  });
}

/** The shrunken mean at each row's level. It leaves out the episode's own later rows, which this row's outcome may move. */
function swayOf({ weight }: OrderedLog, levels: Grouping, visits: Visits, gradient: Float64Array): Float64Array {
  const [totals, masses] = [gradient, weight].map((values) => {
    const [total, later] = [totalsBy(levels, values), totalsBy(visits, values)];
    return values.map((own, row) => total[levels.group[row]] - (later[visits.group[row]] -= own));
  });
  const { variance } = levelVariance(visits, weight, gradient);
  const shrinkage = Math.max(0, noiseOf({ gradient, hessian: weight }) / variance - 1);
  return totals.map((total, row) => total / (masses[row] + shrinkage));
}

/** A level may still bear on the outcomes of an episode that has left it. */
function atLevelsLeft({ previous }: OrderedLog, { group }: Grouping, sway: Float64Array): Float64Array {
  const total = new Float64Array(sway.length);
  previous.forEach((before, row) => {
    if (before >= 0) total[row] = total[before] + (group[before] === group[row] ? 0 : sway[before]);
  });
  return total;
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
