// What was recorded beside the state, as the regressions and the benchmarks take it.
import type { BenchmarkColumn, Covariate, CovariateReading, Feature } from '../../model/episodes.js';
import { inOrderOfAppearance } from '../../model/numbering.js';
import { applyCuts, cutsFor } from '../columns/bins.js';
import { MISSING } from '../columns/growable.js';
import type { LogColumns } from '../columns/log-columns.js';
import { LEFT_OUT } from '../columns/marks.js';
import { distinctNumbers, type Measured, MOST_NUMERIC_LEVELS } from '../columns/measure.js';
import type { VariableColumn } from '../columns/variable.js';
import { folded, labelValue } from '../values/text.js';
import { splitUnit } from '../values/units.js';
import { quoted } from '../wording.js';
import { looksLikeId, refuseMeasurementAsLabels, refuseUninformative } from './covariate-checks.js';
import type { Component } from './labels.js';
import type { Panel } from './panel.js';

/** A policy column with more values than this would leave tables too few rows in each state. */
const MOST_POLICY_VALUES = 100;
const QUARTILES = { quantiles: 4 };

type Recorded = ReadonlyMap<VariableColumn, Measured>;

/** Those that were named, then the policies' columns, then the numbers behind the state's columns. */
export function covariatesOf(
  panel: Panel,
  log: LogColumns,
  recorded: Recorded,
): { covariates: Covariate[]; ownCovariates: Covariate[] } {
  const isCluster = ({ field }: VariableColumn): boolean =>
    log.cluster?.fields.some(({ name }) => name === field.name) === true;
  for (const variable of log.covariates) {
    variable.levels.refuseLookAlikes();
    const feature = recorded.get(variable)!;
    const { name, levels, values } = feature;
    if (levels && variable.binning !== 'none' && !looksLikeId(name) && !isCluster(variable))
      refuseMeasurementAsLabels(panel, variable.field, levels, (row) => values[row]);
    refuseUninformative(
      panel,
      feature,
      log.takesAll ? `Leave it out, as in --covariates '*,-${name}'.` : 'Leave it out.',
    );
  }
  // What a policy reads may have swayed the logged action too, so it is adjusted for unless the state or the action settles it.
  const read = [...log.policyColumns.values()].filter((variable) =>
    [panel.states, panel.actions].every(
      ({ values, count }) => !valuesByState(recorded.get(variable)!.values, values, count),
    ),
  );
  for (const { field } of read) log.refuseAsCovariate(field, '--policy');
  const [named, ofPolicies] = [log.covariates, read].map((variables) =>
    variables.map((variable): Covariate => ({ ...recorded.get(variable)!, origin: 'covariate' })),
  );
  const exact = panel.exact.map(({ name, values, origin }) => ({ name, values, origin }));
  const covariates = firstOfEachName([...named, ...ofPolicies, ...exact]);
  refuseMeasuredStates(
    panel,
    log,
    covariates.some(({ origin }) => origin !== 'binned'),
  );
  const own = named.filter(({ name }) => !log.onlyForRules.includes(name));
  return { covariates, ownCovariates: firstOfEachName([...own, ...exact]) };
}

function firstOfEachName(covariates: readonly Covariate[]): Covariate[] {
  const names = covariates.map(({ name }) => folded(name));
  return covariates.filter((_, at) => names.indexOf(names[at]) === at);
}

/** Tables adjust for each label exactly, but a regression takes the state's columns as it does covariates. */
function refuseMeasuredStates(panel: Panel, { states, options }: LogColumns, hasCovariates: boolean): void {
  const { parts, values } = panel.states;
  if (options.fit === 'tables') return;
  for (const { field, binning } of states) {
    const part = parts.find(({ name }) => name === field.name);
    if (!part || binning || part.levels.every((label) => typeof labelValue(label) === 'number')) continue;
    if (hasCovariates || options.fit || part.levels.every((label) => splitUnit(label)))
      refuseMeasurementAsLabels(panel, field, part.levels, (row) => part.levelOf[values[row]], true);
  }
}

/** How each covariate was read. The exact values behind a bin are not listed, since only some fits use them. */
export function covariateReadings(covariates: readonly (Covariate & Measured)[], log: LogColumns): CovariateReading[] {
  return covariates
    .filter(({ origin }) => origin !== 'binned')
    .map(({ name, values, levels, isDate, isDuration, unit }) => {
      const field = log.covariates.find((variable) => variable.field.name === name)?.field;
      const isUnnamed = field && field.inputs.length > 1 && !/^[\p{L}\p{N}_]+$/u.test(name);
      return {
        name,
        kind: levels ? 'category' : isDate ? 'date' : isDuration ? 'duration' : 'number',
        ...tally(values, levels),
        ...(unit && { unit }),
        ...(isUnnamed && { combines: field.inputs.map((column) => log.header.names[column]) }),
      };
    });
}

function tally(values: Float64Array, levels?: readonly string[]): Pick<CovariateReading, 'blanks' | 'levels'> {
  const isUsed = new Uint8Array(levels?.length ?? 0);
  let blanks = 0;
  for (let row = 0; row < values.length; row++) {
    if (Number.isNaN(values[row])) blanks++;
    else if (levels) isUsed[values[row]] = 1;
  }
  return { blanks, ...(levels && { levels: isUsed.reduce((count, used) => count + used, 0) }) };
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

/** Tables can follow a policy column only if it is part of the state, or a function of the action. */
export function splitByPolicyColumn({ states, actions, marks, lines }: Panel, { name, values, levels }: Feature): void {
  const [inUse, taken] = [states, actions].map((own) =>
    own.values.map((code, row) => (marks[row] & LEFT_OUT ? MISSING : code)),
  );
  if (valuesByState(values, inUse, states.count) || valuesByState(values, taken, actions.count)) return;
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
