import type { z } from 'zod';

import { canonical } from '../engine/canonical.js';
import { EVERY_EXPORT, exported, type FunctionRef, moduleId, ownExport, provide } from '../engine/modules.js';
import type { SheetColumn } from '../engine/sheet.js';
import { METHODS } from '../methods/index.js';
import type { Method } from '../methods/method.js';
import { robustMdp } from '../methods/tables/methods.js';
import { InputError } from '../model/errors.js';
import { checked } from '../model/faults.js';
import { perObject } from '../model/memo.js';
import { describe, type Tags, type Tag } from './row.js';
import type { Asked } from './work/replicates.js';

export interface OwnEstimator extends FunctionRef {
  readonly label: string;
}

/** An estimator with its parameters. Every field becomes a column of the results. */
export interface Cell extends Asked {
  /** A method's name, by default `any-confounder`; a user's estimator; or one of the data set's own methods. */
  readonly estimator?: string | OwnEstimator | Method;
  readonly p?: number;
  /** A parameter of the user's own estimator. For a built-in one it is only a label. */
  readonly [other: string]: Tag | OwnEstimator | Method;
}

/** The `Estimator` or `Method` that a compiled module exports. Workers load it from there, and its code is in the key. */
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

interface BuiltIn {
  readonly fn: FunctionRef;
  /** Cells that differ only in other parameters are computed once. */
  readonly parameters: Readonly<Record<string, z.ZodType>>;
  readonly method?: Method;
}

/** Stands in for the module of a method that has none: a data set's own, or a built-in one in a bundle. */
const NO_MODULE = ownExport('stages/work/replicates.js', () => METHODS, EVERY_EXPORT);

function builtIn(method: Method): BuiltIn {
  // Each method's own module is in its key, so that editing one leaves the results of the others fresh.
  const { module } = method;
  const fn = module === undefined ? NO_MODULE : provide({ module, name: EVERY_EXPORT }, () => METHODS);
  return { fn, parameters: method.parameters, method };
}

const { confoundedSteps: _, ...TIGHTNESS } = robustMdp.parameters;

const tightness = ownExport(
  'methods/tables/tightness.js',
  async () => (await import('../methods/tables/tightness.js')).default,
);

export const BUILT_IN: ReadonlyMap<string, BuiltIn> = new Map([
  ...METHODS.map((method) => [method.name, builtIn(method)] as const),
  ['tightness', { fn: tightness, parameters: TIGHTNESS }],
]);

/** Where some cells' results go. Cells that ask for the same computation share a column. */
export interface Layout {
  readonly cells: readonly { readonly labels: Tags; readonly column: number }[];
  readonly columns: readonly SheetColumn[];
}

/** A cell given twice counts once. */
export function layOut(wanted: readonly Cell[]): Layout {
  const columns: SheetColumn[] = [];
  const places = new Map<string, number>();
  const cells = new Map<string, Layout['cells'][number]>();
  for (const cell of wanted) {
    const labels = cellTags(cell);
    const column = cellColumn(cell, describe(labels));
    const key = `${column.fn.module} ${column.fn.name} ${column.params}`;
    if (!places.has(key)) places.set(key, columns.push(column) - 1);
    const placed = { labels, column: places.get(key)! };
    cells.set(canonical(placed), placed);
  }
  return { cells: [...cells.values()], columns };
}

/** The same columns, with the sampling law of each bound. */
export const withScores = perObject((columns: readonly SheetColumn[]): readonly SheetColumn[] =>
  columns.map((column) => ({ ...column, params: canonical({ ...JSON.parse(column.params), scored: true }) })),
);

function cellTags({ estimator = 'any-confounder', ...parameters }: Cell): Tags {
  const name = typeof estimator === 'string' ? estimator : 'label' in estimator ? estimator.label : estimator.name;
  return { estimator: name, ...(parameters as Tags) };
}

function cellColumn(cell: Cell, title: string): SheetColumn {
  const { estimator = 'any-confounder', ...given } = cell;
  if (typeof estimator === 'object' && 'label' in estimator) {
    const fn = exported(estimator.module, estimator.name);
    return { title, fn, params: canonical({ parameters: given }) };
  }
  const known = typeof estimator === 'string' ? BUILT_IN.get(estimator) : builtIn({ ...estimator, module: undefined });
  if (!known) {
    throw new InputError(
      `There is no estimator "${estimator as string}". Use one of ${[...BUILT_IN.keys()].join(', ')}.`,
    );
  }
  const { policy, baseline, side, ratio, group } = cell;
  if (![undefined, 'lower', 'upper', 'both'].includes(side)) {
    throw new InputError(`In the cell ${title}, side must be lower, upper or both.`);
  }
  const parameters: Record<string, unknown> = { policy, baseline, side, ratio, group };
  for (const [name, schema] of Object.entries(known.parameters)) {
    if (cell[name] === undefined && name !== 'gamma') continue;
    parameters[name] = checked(schema, cell[name], () => `In the cell ${title}, ${name}`);
  }
  const isOwn = typeof estimator === 'object' || undefined;
  return { title, fn: known.fn, params: canonical({ method: known.method?.name, isOwn, parameters }) };
}
