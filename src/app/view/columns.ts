// What the controls need to know of the log's columns.
import { inEffect, itemsOf } from '../state/choices.js';
import { columnsRead, type MenuTest } from '../words/rule-menus.js';
import type { Page } from './context.js';

/** A column with more values than this is not offered as a menu of them. */
const MOST_LEVELS = 12;

export const USES = {
  action: 'decision',
  reward: 'outcome',
  episode: 'whose',
  step: 'when',
  stop: 'until',
  terminal: 'ending',
  truncated: 'lost',
  state: 'state',
  nextState: 'next state',
  covariates: 'known',
  weight: 'weight',
  propensity: 'chance',
  cluster: 'cluster',
};

/** What each column is used as, by the options as they stand. */
export function usesOf({ options, columns }: Page): (name: string) => (keyof typeof USES)[] {
  const read = (Object.keys(USES) as (keyof typeof USES)[]).map((option) => {
    const items = itemsOf(inEffect(options, option, columns), columns);
    const names = items.filter((item) => !(items.includes('*') && item.startsWith('-')));
    return { option, names: names.flatMap((item) => (columns.includes(item) ? item : columnsRead(item))) };
  });
  const covariates = itemsOf(options.covariates, columns);
  return (name) => {
    const uses = read.filter(({ names }) => names.includes(name)).map(({ option }) => option);
    return uses.length === 0 && covariates.includes('*') && !covariates.includes(`-${name}`) ? ['covariates'] : uses;
  };
}

export function levelsIn({ description }: Page, name: string): string[] {
  const named = description?.suggestion.roles.find((role) => role.name === name)?.columns[0] ?? name;
  const column = description?.columns.find((own) => own.name === named);
  const isFew = column && (column.kind === 'category' || column.distinct <= MOST_LEVELS);
  return isFew
    ? column.commonest.map(({ label }) => label).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    : [];
}

/** What a rule may read: nothing that tells of the outcome. Those that are adjusted for already come first. */
export function readableColumns(page: Page): string[] {
  const uses = usesOf(page);
  const roles = page.description?.suggestion.roles ?? [];
  const isId = (name: string): boolean =>
    page.description!.columns.some((own) => own.name === name && own.distinct === page.description!.rows);
  const known = roles.filter(({ name }) => uses(name).some((use) => use === 'covariates' || use === 'state'));
  const unused = roles.filter(
    ({ name, role }) => name !== '' && role !== 'later' && !isId(name) && uses(name).length === 0,
  );
  return [...known, ...unused].map(({ name }) => name);
}

/** A test that about half of the rows pass, so that a new row of menus is a working rule. */
export function firstTest(page: Page, column = readableColumns(page)[0] ?? 'step'): MenuTest {
  const [level] = levelsIn(page, column);
  const { kind, histogram } = page.description?.columns.find(({ name }) => name === column) ?? {};
  if (level !== undefined || !histogram || kind === 'date') return { column, comparison: '==', value: level ?? '0' };
  const { from, to, counts } = histogram;
  let rest = counts.reduce((sum, count) => sum + count) / 2;
  const middle = from + ((to - from) * (counts.findIndex((count) => (rest -= count) <= 0) + 0.5)) / counts.length;
  return { column, comparison: '>=', value: String(Number(middle.toPrecision(2))) };
}
