// What was recorded beside the state, as the regressions and the benchmarks take it.
import type { BenchmarkColumn, Covariate, Feature } from '../../model/episodes.js';
import { folded, labelValue } from '../values/text.js';
import { applyCuts, cutsFor } from '../columns/bins.js';
import { MISSING } from '../columns/levels.js';
import { LEFT_OUT } from '../columns/marks.js';
import { type Measure, type Measured, MOST_NUMERIC_LEVELS } from '../columns/measure.js';
import { counted, quoted } from '../wording.js';
import type { Component } from './labels.js';
import type { Panel } from './panel.js';
import type { Space } from './space.js';

const ID_NAME = /(^|[^a-z])id$|^(id[^a-z]|seqn$|identifier$|(patient|subject|user|person)id$)/i;
const FEWEST_IDS = 20;
/** A policy column with more values than this would leave tables too few rows in each state. */
const MOST_POLICY_VALUES = 100;
const QUARTILES = { quantiles: 4 };

/** The first of each name. */
export function distinctByName<T extends Feature>(features: readonly T[]): T[] {
  return features.filter(({ name }, at) => features.findIndex((other) => folded(other.name) === folded(name)) === at);
}

export function refuseUninformative(panel: Panel, { name, values, levels }: Feature, episodeStart: Int32Array): void {
  if (values.every(Number.isNaN)) throw panel.error(`--covariates ${quoted(name)} has no values. Leave it out.`);
  const episodes = episodeStart.length - 1;
  if (episodes < FEWEST_IDS || !(levels ? levels.length > episodes / 2 : ID_NAME.test(name))) return;
  const distinct = new Set<number>();
  for (let episode = 0; episode < episodes && distinct.size <= 1e6; episode++)
    distinct.add(values[episodeStart[episode]]);
  if (distinct.size <= Math.min(0.9 * episodes, 1e6)) return;
  throw panel.error(
    `--covariates ${quoted(name)} looks like an id, with a value of its own for nearly all of ${counted(episodes, 'episode')}. Leave it out.`,
  );
}

/** A column's value in each state, if it has only one. Rows with a negative state do not count. */
export function valuesByState(
  values: ArrayLike<number>,
  state: Int32Array,
  stateCount: number,
): Float64Array | undefined {
  const byState = new Float64Array(stateCount).fill(NaN);
  for (let row = 0; row < state.length; row++) {
    if (state[row] < 0 || Number.isNaN(values[row])) continue;
    if (Number.isNaN(byState[state[row]])) byState[state[row]] = values[row];
    else if (byState[state[row]] !== values[row]) return undefined;
  }
  return byState;
}

/** Tables can follow a policy column only if it is part of the state. */
export function splitStates(states: Space, { name, values, levels }: Feature, panel: Panel): void {
  const inUse = states.codes.map((state, row) => (panel.marks[row] & LEFT_OUT ? MISSING : state));
  if (valuesByState(values, inUse, states.labels.length)) return;
  const distinct = new Map<number, number>();
  const codes = inUse.map((state, row) => {
    if (state < 0) return MISSING;
    if (!distinct.has(values[row]) && distinct.set(values[row], distinct.size).size > MOST_POLICY_VALUES) {
      throw panel.error(
        `tables need the policy column ${quoted(name)} in the state, but it has more than ${MOST_POLICY_VALUES} values. Use --fit regression, or round it.`,
      );
    }
    return distinct.get(values[row])!;
  });
  const labels = [...distinct.keys()].map((value) => levels?.[value] ?? String(value));
  // Only the next row says what the column holds in the next state.
  states.extend({ name, levels: labels, codes, nextCodes: new Int32Array(codes.length).fill(MISSING) });
}

/** A column of numbers keeps them, and bins keep their order. */
export function stateParts(columns: readonly Component[]): Feature[] {
  return columns.map(({ name, levels, levelOf, bins }) => {
    const numbers = levels.map((label, level) => (bins ? (bins[level] ? level : label) : labelValue(label)));
    const isNumeric = levelOf.every((level) => typeof numbers[level] === 'number');
    if (isNumeric) return { name, values: Float64Array.from(levelOf, (level) => numbers[level] as number) };
    // States are in label order, so numbering levels by state does not depend on the order of the rows.
    const used = new Map([...new Set(levelOf)].map((level, index) => [level, index]));
    const values = Float64Array.from(levelOf, (level) => used.get(level)!);
    return { name, values, levels: [...used.keys()].map((level) => levels[level]) };
  });
}

/** A list of covariates is one benchmark. In any other list, each column is its own. */
export function benchmarksOf(
  panel: Panel,
  group: readonly Measure[],
  measured: (measure: Measure) => Measured,
  covariates: readonly Covariate[],
): BenchmarkColumn[] {
  const names = group.map(({ field }) => field.name);
  const adjusted = covariates.filter(({ origin }) => origin !== 'binned').map(({ name }) => name);
  if (group.length > 0 && names.every((name) => adjusted.includes(name))) {
    const level = new Int32Array(covariates[0].values.length);
    return [{ name: names.join(', '), levelCount: 1, level, covariates: names }];
  }
  if (group.length !== 1) return group.flatMap((measure) => benchmarksOf(panel, [measure], measured, covariates));

  const [{ binning }] = group;
  const { name, values, levels } = measured(group[0]);
  const distinct = new Set<number>();
  for (const value of values)
    if (!Number.isNaN(value) && distinct.add(value).size > MOST_NUMERIC_LEVELS && !levels) break;
  const isFew = levels || distinct.size <= MOST_NUMERIC_LEVELS;
  const own = isFew ? { cuts: [...distinct].sort((a, b) => a - b) } : QUARTILES;
  const { codes, bins } = applyCuts([values], cutsFor(typeof binning === 'object' ? binning : own, values));
  const [level] = codes;
  const renumbered = new Int32Array(bins.length);
  let levelCount = 0;
  for (let row = 0; row < level.length; row++) {
    if (level[row] >= 0) level[row] = (renumbered[level[row]] ||= ++levelCount) - 1;
  }
  if (levelCount === 0) throw panel.error(`--benchmark ${quoted(name)} has no values. Name another column.`);
  return [{ name, levelCount, level }];
}
