// Columns that say how the rows were sampled, and those of a log that a learning library wrote.
import { reference } from '../../input/columns/field.js';
import { IMPUTATION, isBodyWeight, LOG_PROPENSITY, PROPENSITY, WEIGHT } from '../../input/columns/overlooked.js';
import { looseName } from '../../input/formats/header.js';
import { quoted } from '../../input/wording.js';
import type { Casting } from './casting.js';
import { type EpisodeRows, isConstantWithin } from './layout.js';
import { type Fit, NAMES } from './names.js';
import { type Column, isNumber } from './profile.js';

/** With fewer, an interval over clusters says little, and they do better as a covariate. */
const FEWEST_CLUSTERS = 20;

const spelled =
  (pattern: RegExp): Fit =>
  (name) =>
    Number(pattern.test(looseName(name)));

export function castTransitions(casting: Casting): void {
  const isFlag = ({ distinct }: Column): boolean => distinct.length <= 2;
  const whole =
    (fit: Fit): Fit =>
    (name) =>
      Number(fit(name) === 2);
  if (casting.cast('state', () => casting.best(spelled(/^(state|obs|observations?)$/))))
    casting.cast('nextState', () => casting.best(spelled(/^(next|new)(state|obs|observation)s?$/)));
  // Beside `done`, a column `terminal` is a time limit.
  const ending = (): Column | undefined =>
    casting.best(spelled(/^dones?$/), isFlag) ?? casting.best(whole(NAMES.terminal), isFlag);
  casting.cast('terminal', ending);
  casting.cast('truncated', () => casting.best(whole(NAMES.truncated), isFlag));
  for (const column of casting.free)
    if (whole(NAMES.terminal)(column.name) && isFlag(column))
      casting.roles.set(column, { role: 'unused', reason: 'a second ending' });
}

/** A column such as `w` is a weight only beside an action of another name. */
export function castSampling(casting: Casting, action?: Column, episodes?: EpisodeRows): void {
  const { options } = casting;
  const isFixed = (column: Column): boolean => column.blanks === 0 && (!episodes || isConstantWithin(column, episodes));
  const hasHeight = casting.columns.some(({ name }) => /^(height|ht)/.test(looseName(name)));
  const isWeight = (column: Column): boolean =>
    isNumber(column) &&
    column.distinct[0] >= 0 &&
    isFixed(column) &&
    !(/^(weight|wt|wgt|w)$/.test(looseName(column.name)) && (hasHeight || isBodyWeight([...column.values])));
  const weight = casting.cast(
    'weight',
    () => casting.best(spelled(WEIGHT), isWeight) ?? casting.best(spelled(/^w$/), isWeight),
  );
  if (weight)
    casting.check(
      'weight',
      `${quoted(weight.name)} is taken for a sampling weight. If it is a measurement, make it a covariate.`,
    );

  const within =
    (low: number, high: number) =>
    (column: Column): boolean =>
      isNumber(column) && column.blanks === 0 && column.distinct[0] > low && column.distinct.at(-1)! <= high;
  const logged = casting.best(spelled(LOG_PROPENSITY), within(-Infinity, 0));
  const propensity = casting.cast('propensity', () => casting.best(spelled(PROPENSITY), within(0, 1)) ?? logged);
  if (propensity && options.propensity) {
    const column = reference(propensity.name);
    const isOfTreating =
      propensity !== logged && action?.distinct.join() === '0,1' && !action.levels && isChanceOf(propensity, action);
    if (propensity === logged) options.propensity = `exp(${column})`;
    if (isOfTreating) options.propensity = `${reference(action.name)} ? ${column} : 1 - ${column}`;
    const of = isOfTreating ? `${quoted(action.name)} being 1` : 'the action that was taken';
    casting.check(
      'propensity',
      `${quoted(propensity.name)} is taken for the ${propensity === logged ? 'log of the ' : ''}probability of ${of}.`,
    );
  }

  const copy = casting.best(spelled(IMPUTATION), ({ distinct }) => distinct.length > 1);
  if (copy) casting.roles.set(copy, { role: 'unused', reason: 'numbers imputed copies' });
  const isCluster = (column: Column): boolean =>
    column.distinct.length >= FEWEST_CLUSTERS && column.distinct.length < column.values.length && isFixed(column);
  const subject = copy || casting.hasNoEpisodes ? casting.best(NAMES.episode, isCluster) : undefined;
  const cluster = casting.cast(
    'cluster',
    () => subject ?? (copy ? undefined : casting.best((name) => Number(NAMES.cluster(name) === 2), isCluster)),
    'its rows may resemble each other',
  );
  // A site may sway decisions too, so it is still free to be a covariate.
  if (cluster && !subject) casting.roles.delete(cluster);
  if (propensity && episodes && options.episode) {
    casting.check(
      'episode',
      `The rows of one ${quoted(String(options.episode))} are taken for one episode. If no decision bears on the next, as with page views, give describe --episode "".`,
    );
  }
}

/** Whether a score is the probability of action 1, and not of whichever action was taken. */
function isChanceOf({ values }: Column, action: Column): boolean {
  // Weighted by one over the probability of their own action, the untreated add up to all the rows.
  const miss = (probability: (score: number) => number): number =>
    Math.abs(
      values.reduce((sum, score, row) => sum + (action.values[row] === 0 ? 1 / probability(score) : 0), -values.length),
    );
  return miss((score) => 1 - score) < miss((score) => score);
}

/** `evaluate` refuses a column that is named for a role and has none, unless the option is empty. */
export function dismissUnused({ options, roles, given }: Casting): void {
  const idle = [...roles].filter(([, { role }]) => role === 'unused' || role === 'later');
  const has = (pattern: RegExp): boolean => idle.some(([{ name }]) => pattern.test(looseName(name)));
  if (has(WEIGHT)) options.weight ??= '';
  if (has(PROPENSITY) || has(LOG_PROPENSITY)) options.propensity ??= '';
  // A column of a standard name takes that role unasked.
  for (const role of ['episode', 'step', 'state', 'terminal', 'truncated'] as const)
    if (given[role] === undefined && [...roles.keys()].some(({ name }) => looseName(name) === role))
      options[role] ??= '';
}
