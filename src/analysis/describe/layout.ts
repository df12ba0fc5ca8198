// What a row is: a step of an episode, or a whole episode with numbered columns.
import { greatest, least } from 'd3-array';

import type { LogOptions } from '../../input/options.js';
import { folded } from '../../input/values/text.js';
import type { Casting } from './casting.js';
import { NAMES } from './names.js';
import { type Column, isNumber, type Profile } from './profile.js';

const MOST_WIDE_ACTIONS = 10;

/** The rows of each episode, in order. */
export type EpisodeRows = readonly (readonly number[])[];

/** Casts the episode, the step and the stop, if some column shows several rows to be one subject's. */
export function castPanel(casting: Casting): EpisodeRows | undefined {
  const { given, columns } = casting;
  if (casting.hasNoEpisodes) return undefined;
  const repeats = ({ distinct, values, blanks }: Column): boolean =>
    blanks === 0 && distinct.length > 1 && distinct.length < 0.9 * values.length;
  const named = casting.free.filter(
    ({ name }) => NAMES.episode(name) > 0 && !NAMES.action(name) && !NAMES.cluster(name),
  );
  const ranked = named.toSorted((a, b) => NAMES.episode(b.name) - NAMES.episode(a.name));
  const first = casting.free.slice(0, 1).filter((column) => column === columns[0] && !NAMES.step(column.name));
  const candidates = given.episode
    ? [casting.named('episode')]
    : [...ranked, ...first].filter(repeats).map((id) => [id]);

  for (const ids of candidates) {
    const episodes = rowsBy(ids);
    const orders = (column: Column): boolean =>
      !ids.includes(column) && column.blanks === 0 && !column.levels && !column.fault && neverRepeats(column, episodes);
    const step =
      given.step === undefined
        ? (casting.best((name) => (NAMES.start(name) ? 3 : NAMES.step(name)), orders) ??
          casting.free.find((column) => column.isDate && orders(column)))
        : casting.named('step')[0];
    const isTogether = episodes.every((rows) => rows.at(-1)! - rows[0] === rows.length - 1);
    // A measurement can differ on all of a group's rows too, so an id with no telling name needs more.
    const isSure = named.includes(ids[0]) ? step || isTogether || /^ep/i.test(ids[0].name) : step && isTogether;
    if (!given.episode && !isSure) continue;

    casting.cast('episode', () => ids[0], 'several rows share each value');
    casting.cast('step', () => step, 'differs on each row of an episode');
    if (!step) return episodes;
    for (const rows of episodes) rows.sort((a, b) => step.values[a] - step.values[b]);
    const closes = ({ values }: Column): boolean =>
      episodes.every((rows) =>
        rows.every((row, at) => values[row] > step.values[row] && !(values[row] > step.values[rows[at + 1]])),
      );
    if (NAMES.start(step.name)) casting.cast('stop', () => casting.free.find(closes), 'each row lasts until then');
    return episodes;
  }
  return undefined;
}

function rowsBy(ids: readonly Column[]): number[][] {
  const episodes = new Map<string | number, number[]>();
  ids[0]?.values.forEach((value, row) => {
    const key = ids.length === 1 ? value : ids.map(({ values }) => values[row]).join();
    if (!episodes.get(key)?.push(row)) episodes.set(key, [row]);
  });
  return [...episodes.values()];
}

function neverRepeats({ values }: Column, episodes: EpisodeRows): boolean {
  return episodes.every((rows) => new Set(rows.map((row) => values[row])).size === rows.length);
}

export function isConstantWithin({ values }: Column, episodes: EpisodeRows): boolean {
  return episodes.every((rows) => rows.every((row) => Object.is(values[row], values[rows[0]])));
}

/** Whether a flag holds only on episodes' last rows. */
export function closesEpisodes(column: Column, episodes: EpisodeRows): boolean {
  const { values, distinct } = column;
  const isFlag = isNumber(column) && distinct.every((value) => value === 0 || value === 1);
  return isFlag && episodes.every((rows) => rows.slice(0, -1).every((row) => values[row] !== 1));
}

/** If the file is wide, its columns with each series under its stem, and the columns behind each stem. */
export function stemmed({ columns, series }: Profile, given: LogOptions): Map<Column, readonly Column[]> | undefined {
  const isAction = ([stem, own]: [string, readonly Column[]]): boolean =>
    given.action === undefined
      ? NAMES.action(stem) > 0 && own.every(({ distinct }) => distinct.length <= MOST_WIDE_ACTIONS)
      : folded(stem) === folded(String(given.action));
  // Columns such as dose_1 and dose_2 beside a plain treatment are not the decision.
  const hasPlainAction = given.action === undefined && columns.some(({ name }) => NAMES.action(name) === 2);
  if (!(given.wide ?? ([...series].some(isAction) && !hasPlainAction))) return undefined;

  const behind = new Map<Column, readonly Column[]>();
  for (const column of columns) {
    const [stem, own] = [...series].find(([, others]) => others.includes(column)) ?? [];
    if (!own) behind.set(column, [column]);
    else if (own[0] === column) {
      const fullest = greatest(own, ({ distinct }) => Math.min(distinct.length, MOST_WIDE_ACTIONS))!;
      const blanks = least(own, (other) => other.blanks)!.blanks;
      behind.set({ ...fullest, blanks, name: stem!, instead: undefined }, own);
    }
  }
  return behind;
}
