// A setting that one estimator of a sweep names is a column, in which the others have their defaults and not a blank.
import type { Environment } from '../../../environments/mdp.js';
import { completed } from '../../../methods/tables/problem.js';
import { BUILT_IN } from '../../../stages/cell.js';
import { columnsOf, type Row, type Tags } from '../../../stages/row.js';

/** The values that an estimator is computed with where its entry gives none. */
export function defaultsOf(estimator: string, { horizon, discount }: Pick<Environment, 'horizon' | 'discount'>): Tags {
  const objective = { horizon, discount, minCount: 1 };
  const builtIn = BUILT_IN.get(estimator);
  // What a user's estimator does without a Γ or a Δ is for it to say.
  if (!builtIn) return { ...objective, policy: 'evaluation' };
  const { gamma: _required, ...confounding } = completed({ gamma: 1 });
  const taken = Object.entries({ ...objective, ...confounding }).filter(([name]) => name in builtIn.parameters);
  return {
    ...Object.fromEntries(taken),
    // A bound under Γ that takes no Δ puts no limit on it.
    ...('gamma' in builtIn.parameters && { delta: Infinity }),
    policy: 'evaluation',
    ...(builtIn.method && { side: 'both' }),
  };
}

/** The row with the defaults of those `settings` that it lacks. */
export function rowWithDefaults(row: Row, settings: readonly string[], defaults: Tags): Row {
  const lacking = settings.filter((name) => row[name] === undefined && name in defaults);
  return { ...row, ...Object.fromEntries(lacking.map((name) => [name, defaults[name]])) };
}

/** Filling in `settings` must not move a table's columns, so each row gets a place for every one. */
export function inSameOrder(rows: readonly Row[], settings: readonly string[], filled: (row: Row) => Row): Row[] {
  const columns = columnsOf(rows);
  return rows.map((row) => {
    const places = columns.filter((name) => name in row || settings.includes(name));
    return { ...Object.fromEntries(places.map((name) => [name, undefined])), ...filled(row) };
  });
}
