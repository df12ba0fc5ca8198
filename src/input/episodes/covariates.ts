// What was recorded beside the state, as the regressions and the benchmarks take it.
import type { BenchmarkColumn, Covariate, Feature } from '../../model/episodes.js';
import { applyCuts, cutsFor } from '../columns/bins.js';
import { MISSING } from '../columns/growable.js';
import type { LogColumns } from '../columns/log-columns.js';
import { LEFT_OUT } from '../columns/marks.js';
import { distinctNumbers, type Measured, MOST_NUMERIC_LEVELS } from '../columns/measure.js';
import type { VariableColumn } from '../columns/variable.js';
import { folded, labelValue } from '../values/text.js';
import { counted, quoted } from '../wording.js';
import { type Component, inOrderOfAppearance } from './labels.js';
import type { Panel } from './panel.js';

const ID_NAME = /(^|[^a-z])id$|^(id[^a-z]|seqn$|identifier$|(patient|subject|user|person)id$)/i;
const FEWEST_IDS = 20;
/** A policy column with more values than this would leave tables too few rows in each state. */
const MOST_POLICY_VALUES = 100;
const QUARTILES = { quantiles: 4 };

type Recorded = ReadonlyMap<VariableColumn, Measured>;

/** Those that were named, then the numbers behind the state's columns. The first of each name is kept. */
export function covariatesOf(panel: Panel, log: LogColumns, recorded: Recorded): Covariate[] {
  for (const variable of log.covariates) {
    variable.levels.refuseLookAlikes();
    refuseUninformative(panel, recorded.get(variable)!);
  }
  // What a policy reads may have swayed the logged action too, so it is adjusted for unless the state holds it.
  const read = [...log.policyColumns.values()].filter(
    (variable) => !valuesByState(recorded.get(variable)!.values, panel.states.values, panel.states.count),
  );
  const all = [
    ...[...log.covariates, ...read].map((variable): Covariate => ({ ...recorded.get(variable)!, origin: 'covariate' })),
    ...panel.exact.map(({ name, values, origin }) => ({ name, values, origin })),
  ];
  const names = all.map(({ name }) => folded(name));
  return all.filter((_, at) => names.indexOf(names[at]) === at);
}

/** A list of covariates is one benchmark. In any other list, each column is its own. */
export function benchmarkColumns(
  group: readonly VariableColumn[],
  recorded: Recorded,
  covariates: readonly Covariate[],
): BenchmarkColumn[] {
  const names = group.map(({ field }) => field.name);
  const adjusted = covariates.filter(({ origin }) => origin !== 'binned').map(({ name }) => name);
  if (group.length > 0 && names.every((name) => adjusted.includes(name))) {
    const level = new Int32Array(covariates[0].values.length);
    return [{ name: names.join(', '), levelCount: 1, level, covariates: names }];
  }
  if (group.length !== 1) return group.flatMap((variable) => benchmarkColumns([variable], recorded, covariates));
  return [inLevels(group[0], recorded.get(group[0])!)];
}

function inLevels({ field, binning }: VariableColumn, { name, values, levels }: Feature): BenchmarkColumn {
  const distinct = distinctNumbers(values, levels ? Infinity : MOST_NUMERIC_LEVELS);
  if (distinct.length === 0)
    throw field.header.error(`--benchmark ${quoted(name)} has no values. Name another column.`);
  const own = levels || distinct.length <= MOST_NUMERIC_LEVELS ? { cuts: distinct.sort((a, b) => a - b) } : QUARTILES;
  const cuts = cutsFor(typeof binning === 'object' ? binning : own, values);
  const { codes, count } = inOrderOfAppearance(applyCuts([values], cuts).codes[0]);
  return { name, levelCount: count, level: codes };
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

function refuseUninformative({ start, lines }: Panel, { name, values, levels }: Feature): void {
  if (values.every(Number.isNaN)) throw lines.error(`--covariates ${quoted(name)} has no values. Leave it out.`);
  const episodes = start.length - 1;
  if (episodes < FEWEST_IDS || !(levels ? levels.length > episodes / 2 : ID_NAME.test(name))) return;
  const distinct = new Set<number>();
  for (let episode = 0; episode < episodes && distinct.size <= 1e6; episode++) distinct.add(values[start[episode]]);
  if (distinct.size <= Math.min(0.9 * episodes, 1e6)) return;
  throw lines.error(
    `--covariates ${quoted(name)} looks like an id, with a value of its own for nearly all of ${counted(episodes, 'episode')}. Leave it out.`,
  );
}

/** Tables can follow a policy column only if it is part of the state. */
export function splitByPolicyColumn({ states, marks, lines }: Panel, { name, values, levels }: Feature): void {
  const inUse = states.values.map((state, row) => (marks[row] & LEFT_OUT ? MISSING : state));
  if (valuesByState(values, inUse, states.count)) return;
  const distinct = new Map<number, number>();
  const codes = inUse.map((state, row) => {
    if (state < 0) return MISSING;
    if (!distinct.has(values[row]) && distinct.set(values[row], distinct.size).size > MOST_POLICY_VALUES) {
      throw lines.error(
        `tables need the policy column ${quoted(name)} in the state, but it has more than ${MOST_POLICY_VALUES} values. Use --fit regression, or round it.`,
      );
    }
    return distinct.get(values[row])!;
  });
  const labels = [...distinct.keys()].map((value) => levels?.[value] ?? String(value));
  // Only the next row says what the column holds in the next state.
  states.extend({ name, levels: labels, values: codes });
}
