// The columns that one policy reads, which no other policy's fit may see.
import { splitList } from '../input/columns/field.js';
import { valuesByState } from '../input/episodes/covariates.js';
import type { Log } from '../input/log.js';
import type { LogOptions } from '../input/options.js';
import { conditionNames, policyColumnNames } from '../input/policies/source.js';
import type { Table } from '../input/table.js';
import { folded } from '../input/values/text.js';
import { perObject, remembered } from '../model/memo.js';

type Grouping = LogOptions['groupColumns'];

const narrowed = perObject((_log: Log) => new Map<string, Log>());

/**
 * The log as it would be read for the policies with these texts alone, and the `grouping` columns. A column that a
 * policy reads is adjusted for, which could cost another policy its overlap.
 */
export function adjustedFor(log: Log, policies: readonly string[], grouping: Grouping = []): Log {
  const { episodes, ownCovariates, policyColumns, benchmarkColumns } = log;
  const named = ownCovariates.filter(({ origin }) => origin === 'covariate');
  const all = episodes.covariates ?? [];
  const added = all.filter(({ name, origin }) => origin === 'covariate' && !named.some((own) => own.name === name));
  if (added.length === 0) return log;

  const wanted = new Set(
    [
      ...grouping.map(({ name }) => name),
      ...policies.flatMap(conditionNames),
      // A column that is a function of the action is there only if another policy's rule reads it.
      ...policies
        .flatMap(policyColumnNames)
        .flatMap((column) => policyColumns.get(column) ?? [])
        .flatMap(({ name, values }) => (valuesByState(values, episodes.action, episodes.actionCount) ? [] : name)),
      ...benchmarkColumns.flatMap(({ covariates = [] }) => covariates),
    ].map(folded),
  );
  const kept = [...wanted].flatMap((name) => added.filter((covariate) => folded(covariate.name) === name));

  return remembered(narrowed(log), JSON.stringify(kept.map(({ name }) => name)), () => {
    const behindState = ownCovariates.filter(
      ({ name, origin }) => origin !== 'covariate' && !kept.some((own) => folded(own.name) === folded(name)),
    );
    const covariates = [...named, ...kept, ...behindState];
    return { ...log, episodes: { ...episodes, covariates: covariates.length > 0 ? covariates : undefined } };
  });
}

/**
 * Those of these policies' columns that `adjustedFor` cannot undo: one that tables need in the state, one that `*` passes
 * over, and a benchmark that a policy makes a covariate.
 */
export function columnsSeenByAll(policies: readonly string[], options: LogOptions): string[] {
  const [state, covariates, benchmarks] = [options.state ?? 'state', options.covariates, options.benchmark].map(
    (lists = []) => [lists].flat().flatMap(splitList).map(folded),
  );
  const columns = policies.flatMap(policyColumnNames).map(folded);
  const inRules = policies
    .flatMap(conditionNames)
    .map(folded)
    .filter((name) => !covariates.includes('*') || covariates.includes(`-${name}`));
  const isEveryColumn = options.fit === 'tables' || covariates.includes('*');
  const inBenchmarks = [...columns, ...(options.fit === 'tables' ? [] : inRules)].filter((name) =>
    benchmarks.includes(name),
  );
  const seen = [...(isEveryColumn ? columns : []), ...inBenchmarks];
  return [...new Set(seen)].filter((name) => !state.includes(name) && !covariates.includes(name)).sort();
}

/** The names in these policies, or in `grouping`, that change how the data are read: those that it would not hold without them. */
export function namesAddedTo(data: Log | Table, policies: readonly string[], grouping: Grouping = []): string[][] {
  if ('model' in data) return [];
  const held = [...data.ownCovariates, ...data.labels.stateColumns, { name: 'state' }, { name: 'step' }].map(
    ({ name }) => folded(name),
  );
  const inRules = [...grouping.map(({ name }) => name), ...policies.flatMap(conditionNames)].filter(
    (name) => !held.includes(folded(name)),
  );
  return [inRules, policies.flatMap(policyColumnNames)].map((names) => [...new Set(names)]);
}
