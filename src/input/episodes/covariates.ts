// What was recorded beside the state, as the regressions and the benchmarks take it.
import type { BenchmarkColumn, Covariate, Feature } from '../../model/episodes.js';
import { perObject } from '../../model/memo.js';
import { applyCuts, type Binning, cutsFor } from '../columns/bins.js';
import { MISSING } from '../columns/levels.js';
import type { LogColumns } from '../columns/log-columns.js';
import { LEFT_OUT } from '../columns/marks.js';
import { type Measure, type Measured, MOST_NUMERIC_LEVELS } from '../columns/measure.js';
import { folded, labelValue } from '../values/text.js';
import { counted, quoted } from '../wording.js';
import type { Component } from './labels.js';
import type { Panel } from './panel.js';
import type { Space } from './space.js';

const ID_NAME = /(^|[^a-z])id$|^(id[^a-z]|seqn$|identifier$|(patient|subject|user|person)id$)/i;
const FEWEST_IDS = 20;
/** A policy column with more values than this would leave tables too few rows in each state. */
const MOST_POLICY_VALUES = 100;
const QUARTILES = { quantiles: 4 };

/** The covariates, benchmarks and policy columns of a log. One column may be all three, and is finished once. */
export class Recorded {
  private readonly arranged = perObject((measure: Measure): Measured => {
    const column = measure.finish();
    return { ...column, values: this.panel.arranged(column.values) };
  });

  /** The column on the rows in use. */
  readonly kept = perObject((measure: Measure): Measured => {
    const column = this.arranged(measure);
    return { ...column, values: this.panel.kept(column.values) };
  });

  constructor(
    private readonly log: LogColumns,
    private readonly panel: Panel,
  ) {}

  /** Tables can follow a policy column only if it is part of the state. */
  splitByPolicies(states: Space): void {
    for (const measure of new Set(this.log.policyColumns.values()))
      splitStates(states, this.arranged(measure), this.panel);
  }

  /** `exact` has the numbers behind the state's columns, which a covariate of the same name replaces. */
  covariates(
    exact: readonly Covariate[],
    episodeStart: Int32Array,
    state: Int32Array,
    stateCount: number,
  ): Covariate[] {
    const { log, panel } = this;
    for (const measure of log.covariates) {
      measure.refuseLookAlikes();
      refuseUninformative(panel, this.kept(measure), episodeStart);
    }
    // What a policy reads may have swayed the logged action too, so it is adjusted for unless the state holds it.
    const read = [...log.policyColumns.values()].filter(
      (measure) => !valuesByState(this.kept(measure).values, state, stateCount),
    );
    const all = [
      ...[...log.covariates, ...read].map((measure): Covariate => ({ ...this.kept(measure), origin: 'covariate' })),
      ...exact.map((column) => ({ ...column, values: panel.kept(column.values) })),
    ];
    const names = all.map(({ name }) => folded(name));
    return all.filter((_, at) => names.indexOf(names[at]) === at);
  }

  /** A list of covariates is one benchmark. In any other list, each column is its own. */
  benchmarks(group: readonly Measure[], covariates: readonly Covariate[]): BenchmarkColumn[] {
    const names = group.map(({ field }) => field.name);
    const adjusted = covariates.filter(({ origin }) => origin !== 'binned').map(({ name }) => name);
    if (group.length > 0 && names.every((name) => adjusted.includes(name))) {
      const level = new Int32Array(covariates[0].values.length);
      return [{ name: names.join(', '), levelCount: 1, level, covariates: names }];
    }
    if (group.length !== 1) return group.flatMap((measure) => this.benchmarks([measure], covariates));
    const column = inLevels(this.kept(group[0]), group[0].binning);
    if (column.levelCount > 0) return [column];
    throw this.panel.error(`--benchmark ${quoted(column.name)} has no values. Name another column.`);
  }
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

function refuseUninformative(panel: Panel, { name, values, levels }: Feature, episodeStart: Int32Array): void {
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

function splitStates(states: Space, { name, values, levels }: Feature, panel: Panel): void {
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

function inLevels({ name, values, levels }: Feature, binning: Binning | undefined): BenchmarkColumn {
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
  return { name, levelCount, level };
}
