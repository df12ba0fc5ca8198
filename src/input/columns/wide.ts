import { Header, type InputRow } from '../formats/header.js';
import type { LogOptions } from '../options.js';
import { folded } from '../values/text.js';
import { quoted } from '../wording.js';
import { type Field, fieldsOf, refuseAbsent } from './field.js';
import { LogColumns } from './log-columns.js';
import { TERMINAL, TRUNCATED } from './marks.js';

/** `sbp_1`, `sbp.1`, `sbp1` or `sbp_t1`. */
const NUMBERED = /^(.*?[^\d_. -])(?:[_. -]t?)?(\d+)$/i;
const [ROW, PERIOD] = ['(row)', '(period)'];

/** The columns that share a stem, by period. */
interface Series {
  readonly stem: string;
  readonly columns: Map<number, number>;
}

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
  const width = wide.names.length;
  const names = [...wide.names, ...series.map(({ stem }) => stem), ROW, PERIOD];
  const long = new Header(wide.file, wide.unit, names, wide.notation, new Set());
  const varying = (fields: readonly (Field | undefined)[]): Series[] =>
    fields.flatMap((field) => field?.inputs ?? []).flatMap((column) => series[column - width] ?? []);

  const [actions, rewards] = (['action', 'reward'] as const).map((option) => {
    const fields = fieldsOf(long, given, option);
    return fields.length > 0 ? varying(fields) : refuseAbsent(long, option);
  });
  if (actions.length === 0) {
    throw wide.error('--wide needs an action for each period. For the columns drug_1 and drug_2, give --action drug.');
  }
  const periods = [...actions[0].columns.keys()].sort((a, b) => a - b);
  const rewardTiming = given.rewardTiming ?? (rewards.length === 0 ? 'end' : undefined);
  const columns = new LogColumns(long, { ...given, episode: given.episode ?? ROW, step: PERIOD, rewardTiming });
  const { states, terminal, truncated, marks } = columns;

  const constant = [...long.used].filter((column) => column < width);
  const used = [...series.keys()].filter((at) => long.used.has(width + at));
  for (const at of used) refuseOtherPeriods(wide, series[at], periods, rewards.includes(series[at]));
  const sources = periods.map((period) => used.map((at) => series[at].columns.get(period)!));
  for (const column of [...constant, ...sources.flat()]) wide.used.add(column);

  const recorded = [...actions, ...(given.terminalStates ? varying(states.map(({ field }) => field)) : [])];
  const labelAt = (cells: InputRow, of: Series, step: number): string | null =>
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

function seriesOf({ names }: Header): Series[] {
  const byStem = new Map<string, Series>();
  names.forEach((name, column) => {
    const [, stem, period] = NUMBERED.exec(name) ?? [];
    if (stem === undefined) return;
    if (!byStem.has(folded(stem))) byStem.set(folded(stem), { stem, columns: new Map() });
    const { columns } = byStem.get(folded(stem))!;
    columns.set(Number(period), columns.has(Number(period)) ? -1 : column);
  });
  return [...byStem.values()];
}

function refuseOtherPeriods(wide: Header, { stem, columns }: Series, periods: number[], isReward: boolean): void {
  const extra = isReward ? [...columns.keys()].find((period) => period > periods.at(-1)!) : undefined;
  if (extra !== undefined) {
    const name = quoted(wide.names[columns.get(extra)!]);
    throw wide.error(
      `${name} comes after the last action, and would be ignored. Number each reward as the action that it follows or, if it is the final outcome, give --reward ${name}.`,
    );
  }
  const lacking = periods.find((period) => !(columns.get(period)! >= 0));
  if (lacking === undefined) return;
  throw wide.error(
    `${quoted(stem)} has ${columns.has(lacking) ? 'two columns' : 'no column'} for period ${lacking}. Give it one for each period of the action, or name one column in full to use it at every step.`,
  );
}
