import { Header, type InputRow } from '../formats/header.js';
import type { LogOptions } from '../options.js';
import { expectedNames, type Field, fieldsOf, refuseAbsent } from './field.js';
import { LogColumns } from './log-columns.js';
import { TERMINAL, TRUNCATED } from './marks.js';
import { periodsOf, refuseOtherPeriods, refuseStemAsColumn, refuseUnnumbered, type Stem, seriesOf } from './periods.js';

const [ROW, PERIOD] = ['(row)', '(period)'];

/** What a wide header is likely to have for a column, which tells it from the rows around it. */
export function wideNames(name: string): string[] {
  return [name, ...['', '.', 't'].flatMap((joint) => [0, 1, 2].map((period) => `${name}${joint}${period}`))];
}

/**
 * Turns a row per episode into a row per period. Each long row has the wide row's cells, then that period's cell under
 * each stem, then the numbers of the row and the period.
 */
export function wideCollector(wide: Header, given: LogOptions): Pick<LogColumns, 'add'> & { columns: LogColumns } {
  if (given.step || given.stop) {
    throw wide.error("--wide takes the steps from the columns' names. Leave out --step and --stop.");
  }
  const series = seriesOf(wide);
  refuseStemAsColumn(wide, series, expectedNames(given));
  const width = wide.names.length;
  const names = [...wide.names, ...series.map(({ stem }) => stem), ROW, PERIOD];
  const long = new Header(wide.file, wide.unit, names, wide.notation, new Set());
  const varying = (fields: readonly (Field | undefined)[]): Stem[] =>
    fields.flatMap((field) => field?.inputs ?? []).flatMap((column) => series[column - width] ?? []);

  const [actions, rewards] = (['action', 'reward'] as const).map((option) => {
    const fields = fieldsOf(long, given, option);
    return fields.length > 0 ? varying(fields) : refuseAbsent(long, option);
  });
  if (actions.length === 0) {
    throw wide.error('--wide needs an action for each period. For the columns drug_1 and drug_2, give --action drug.');
  }
  const periods = periodsOf(wide, actions[0]);
  const rewardTiming = given.rewardTiming ?? (rewards.length === 0 ? 'end' : undefined);
  const options = { ...given, episode: given.episode ?? ROW, step: PERIOD, rewardTiming };
  // As a covariate at every step, a later period's column would show the future.
  const hidden = [...series.flatMap((of) => [...of.columns.values()]), names.indexOf(ROW)];
  const columns = new LogColumns(long, options, hidden);
  const { states, terminal, truncated, marks } = columns;

  const constant = [...long.used].filter((column) => column < width);
  const used = [...series.keys()].filter((at) => long.used.has(width + at));
  for (const at of used) refuseOtherPeriods(wide, series[at], periods, rewards.includes(series[at]));
  const sources = periods.map((period) => used.map((at) => series[at].columns.get(period)!));
  for (const column of [...constant, ...sources.flat()]) wide.used.add(column);
  refuseUnnumbered(wide, actions[0], series);
  const unused = used.flatMap((at) => [...series[at].columns.values()]).filter((column) => !wide.used.has(column));
  columns.wide = {
    periods: periods.map((period) => actions[0].spellings.get(period)!),
    unused: unused.flatMap((column) => wide.names[column] ?? []),
  };

  const recorded = [...actions, ...(given.terminalStates ? varying(states.map(({ field }) => field)) : [])];
  const labelAt = (cells: InputRow, of: Stem, step: number): string | null =>
    wide.notation.label(cells[of.columns.get(periods[step])!]);
  /** An outcome that is only carried forward after the last decision does not count. */
  const hasNews = (cells: InputRow, step: number): boolean =>
    recorded.some((of) => labelAt(cells, of, step) !== null) ||
    rewards.some((of) => ![null, '0', labelAt(cells, of, step - 1)].includes(labelAt(cells, of, step)));
  const lastRowOnly = (varying([terminal]).length ? 0 : TERMINAL) | (varying([truncated]).length ? 0 : TRUNCATED);

  const row: InputRow[number][] = names.map(() => '');
  let episode = 0;
  const add = (cells: InputRow, line: number): void => {
    let last = periods.length - 1;
    while (last > 0 && !hasNews(cells, last)) last--;
    for (const column of constant) row[column] = cells[column];
    row[names.length - 2] = ++episode;
    for (let step = 0; step <= last; step++) {
      for (let at = 0; at < used.length; at++) row[width + used[at]] = cells[sources[step][at]];
      row[names.length - 1] = step;
      columns.add(row, line);
      if (step < last) marks.data[marks.length - 1] &= ~lastRowOnly;
    }
  };
  return { columns, add };
}
