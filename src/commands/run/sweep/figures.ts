import { sum } from 'd3-array';

import { type Plot, plotSpec } from '../../../report/figures/plot.js';
import { holdsAtEveryValue } from '../../../report/figures/settings.js';
import { sweepPlot } from '../../../report/figures/sweep.js';
import { formatLevel } from '../../../report/words/format.js';
import { grid } from '../../../stages/grid.js';
import type { Row, Tag } from '../../../stages/row.js';
import type { Figure } from '../../../stages/pipeline.js';
import { listOf } from './cells.js';
import { faultAt, type Path } from '../../../model/faults.js';
import { type Block, sizeOf } from './plan.js';
import type { FigureEntry, Sweep } from './schema.js';

/** More than a reader can take in, and about where drawing takes many seconds or a legend drops entries. */
const FIGURE_LIMITS = { rows: 5000, panels: 36, colours: 30 };

/** A sweep's figures, as functions of its summary rows. `blocks` is the shape that those will have. */
export function figuresOf(
  sweep: Sweep,
  blocks: readonly Block[],
  columns: readonly string[],
): Record<string, Figure<Row[]>> {
  const entries = sweep.figures ?? [{ name: 'bounds' }];
  return Object.fromEntries(
    entries.map((entry, at) => {
      const path = sweep.figures ? ['figures', at] : ['figures'];
      if (entries.findIndex(({ name }) => name === entry.name) < at) {
        throw faultAt([...path, 'name'], `another figure is also called "${entry.name}". Rename this one`);
      }
      checkColumns(entry, path, blocks, columns);
      const { name, caption = captionOf(sweep), where: _where, ...options } = entry;
      const tests = Object.entries(conditionsOf(entry));
      const isDrawn = (row: Row): boolean =>
        ['lower', 'upper', 'witnessValue', 'error'].some((column) => column in row) &&
        tests.every(([column, values]) => passes(row, column, values));
      const plot = (rows: Row[]): Plot => {
        const drawn = rows.filter(isDrawn).flatMap(asBounds);
        const by = columns.filter(
          (column) => column !== 'side' && !(column === 'episodes' && isOnePerEnvironment(blocks)),
        );
        return sweepPlot(drawn, { show: sidesIn(drawn), ...options, by });
      };
      checkSize(plot, conditionsOf(entry), path, blocks);
      return [name, { caption, spec: (rows: Row[]) => plotSpec(plot(rows)) }];
    }),
  );
}

/** A check of tightness gives a lower bound and the value that its witness reaches, which make two curves. */
function asBounds(row: Row): Row[] {
  if (!('witnessValue' in row || (row.estimator === 'tightness' && 'error' in row))) return [row];
  return Object.entries({ bound: 'bound', witness: 'witnessValue' }).map(([name, column]) => ({
    ...row,
    estimator: `${row.estimator}: ${name}`,
    lower: row[column] as number,
    ciLower: row[`${column}CiLower`] as number,
  }));
}

function conditionsOf({ where = {} }: FigureEntry): Block {
  return Object.fromEntries(Object.entries(where).map(([column, values]) => [column, listOf<Tag>(values)]));
}

function passes(row: Row, column: string, allowed: readonly Tag[]): boolean {
  return row[column] === undefined ? holdsAtEveryValue(row, column) : allowed.includes(row[column]);
}

/** With one value of `steps`, the number of episodes varies only because the horizon does. */
function isOnePerEnvironment(blocks: readonly Block[]): boolean {
  return blocks.every(({ episodes }) => episodes.length === 1);
}

function sidesIn(rows: readonly Row[]): FigureEntry['show'] {
  if (rows.every((row) => !('upper' in row))) return 'lower';
  return rows.every((row) => !('lower' in row)) ? 'upper' : 'both';
}

function captionOf({ datasets = 1, replicates = 0, level = 0.95 }: Sweep): string {
  const bands = replicates > 0 ? `, shaded out to the ${formatLevel(level)} interval` : '';
  return `Bounds on the policy's value${bands}${datasets > 1 ? ', averaged over the data sets that each panel counts' : ''}.`;
}

function checkColumns(entry: FigureEntry, path: Path, blocks: readonly Block[], columns: readonly string[]): void {
  const conditions = conditionsOf(entry);
  const named = { x: [entry.x], colour: [entry.colour], facet: [entry.facet].flat(), where: Object.keys(conditions) };
  for (const [key, names] of Object.entries(named)) {
    const unknown = names.find((name) => name !== undefined && !columns.includes(name));
    if (unknown !== undefined)
      throw faultAt([...path, key], `there is no column "${unknown}". Use one of ${columns.join(', ')}`);
  }
  for (const [column, values] of Object.entries(conditions)) {
    const absent = values.find((value) => value === 'true' || !blocks.some((block) => block[column]?.includes(value)));
    if (absent !== undefined)
      throw faultAt([...path, 'where', column], `no row has the value ${absent}. Use one from the sweep`);
  }
}

/** Lays the figure out with stand-in numbers, since which columns make panels depends on which of them vary. */
function checkSize(plot: (rows: Row[]) => Plot, conditions: Block, path: Path, blocks: readonly Block[]): void {
  const limit = (what: keyof typeof FIGURE_LIMITS, size: number): void => {
    if (size <= FIGURE_LIMITS[what]) return;
    const remedy = 'Narrow it with "where", or give "figures": [] for tables alone';
    throw faultAt(path, `a figure of ${size} ${what} passes the limit of ${FIGURE_LIMITS[what]}. ${remedy}`);
  };
  const kept = blocks.map((block): Block => {
    const allowed = Object.entries(block).map(([column, values]) => [
      column,
      values.filter((value) => (conditions[column] ?? [value]).includes(value)),
    ]);
    return Object.fromEntries(allowed) as Block;
  });
  limit('rows', sum(kept, sizeOf));
  const rows = kept.flatMap((block) => grid({ ...block, lower: 0 })) as Row[];
  const standIn = (value: Tag): Tag => (value === 'true' ? Math.PI : value);
  const numeric = rows.map((row) => ({ ...row, gamma: standIn(row.gamma), delta: standIn(row.delta) }) as Row);
  const { panels, series } = plot(numeric);
  limit('panels', panels.length);
  limit('colours', series.length);
}
