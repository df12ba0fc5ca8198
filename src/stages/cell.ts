import { canonical } from '../engine/canonical.js';
import { exported, type FunctionRef, moduleId } from '../engine/modules.js';
import type { Column, NamedNumbers } from '../engine/sheet.js';
import { InputError } from '../model/errors.js';
import { BUILT_IN, type BuiltIn, type EstimatorName } from './built-in.js';
import type { Sided } from './estimators/sides.js';
import { describe, type Labels, type Value } from './row.js';
import type { EstimatorInput, Question } from './work/resamples.js';

/** A deterministic function of one resample and a cell's parameters. `lower` and `upper` are read as bounds. */
export type Estimator<Parameters = Labels> = (
  input: EstimatorInput,
  parameters: Parameters,
) => NamedNumbers | Promise<NamedNumbers>;

export interface OwnEstimator extends FunctionRef {
  readonly label: string;
}

/** An estimator with its parameters. Every field becomes a column of the results. */
export interface Cell extends Question, Sided {
  /** By default `any-confounder`. */
  readonly estimator?: EstimatorName | OwnEstimator;
  readonly gamma?: number;
  readonly delta?: number;
  readonly p?: number;
  readonly confoundedSteps?: number;
  /** A parameter of the user's own estimator. For a built-in one it is only a label. */
  readonly [other: string]: Value | OwnEstimator;
}

/** The `Estimator` that a compiled module exports. Workers load it from there, and its code is part of the cache key. */
export function ownEstimator(module: URL | string, name = 'default', label?: string): OwnEstimator {
  if (!/^file:.*\.[cm]?js$/.test(String(module))) {
    throw new InputError(
      `${String(module)} is not the URL of a JavaScript file. Compile it, and pass new URL('./FILE.js', import.meta.url).`,
    );
  }
  const fn = exported(module, name);
  const fileName = decodeURIComponent(moduleId(fn.module)).replace(/\.[cm]?js$/, '');
  return { ...fn, label: label ?? (name === 'default' ? fileName : name) };
}

export function cellLabels({ estimator = 'any-confounder', ...parameters }: Cell): Labels {
  return { estimator: typeof estimator === 'string' ? estimator : estimator.label, ...(parameters as Labels) };
}

export function cellColumn(cell: Cell): Column {
  const { estimator = 'any-confounder', ...parameters } = cell;
  const title = describe(cellLabels(cell));
  if (typeof estimator !== 'string') {
    return { title, fn: exported(estimator.module, estimator.name), params: canonical(parameters) };
  }
  if (!Object.hasOwn(BUILT_IN, estimator)) {
    throw new InputError(`There is no estimator "${estimator}". Use one of ${Object.keys(BUILT_IN).join(', ')}.`);
  }
  const { fn, parameters: names, fixed }: BuiltIn = BUILT_IN[estimator];
  const used: Cell = { ...Object.fromEntries(names.map((name) => [name, cell[name]])), ...fixed };
  const fault = faultIn(used);
  if (fault) throw new InputError(`In the cell ${title}, ${fault}.`);
  return { title, fn, params: canonical(used) };
}

function faultIn({ gamma = NaN, delta = 1, p = 0.5, side = 'both' }: Cell): string | undefined {
  if (!(gamma >= 1)) return 'gamma must be given, and at least 1';
  if (!(delta >= 1)) return 'delta must be at least 1';
  if (!(p > 0 && p < 1)) return 'p must lie between 0 and 1';
  return ['lower', 'upper', 'both'].includes(side) ? undefined : 'side must be lower, upper or both';
}
