// What counts as good, when it is paid, and how episodes end.
import { median, tickStep } from 'd3-array';

import { reference } from '../../input/columns/field.js';
import { flagOfText } from '../../input/values/value.js';
import { counted, quoted } from '../../input/wording.js';
import type { Casting } from './casting.js';
import { closesEpisodes, type EpisodeRows, isConstantWithin } from './layout.js';
import { NAMES } from './names.js';
import { type Column, isNumber } from './profile.js';

const MOST_STATUSES = 4;
/** As in `-d.cost`, `1 - d.died` or `d.died ? 0 : d.y`, where the user has already made more the better. */
const REVERSED = /^\s*([-!]|1\s*-)|\?\s*0\s*:/;
const COMPARISON = /([=!])==?\s*(?:["']([^"']*)|([\w.]+))/;

function isYesOrNo({ levels }: Column): boolean {
  return levels?.every((label) => label.length > 1 && flagOfText(label) !== null) ?? false;
}

/** Casts a follow-up time and its event, if a row has both. */
export function castFollowUp(casting: Casting): Column | undefined {
  const { options, given } = casting;
  const isTime = (column: Column): boolean =>
    isNumber(column) && column.distinct[0] >= 0 && column.distinct.length > MOST_STATUSES;
  const isStatus = ({ distinct, fault }: Column): boolean =>
    !fault && distinct.length > 1 && distinct.length <= MOST_STATUSES;
  const event =
    given.reward === undefined ? casting.best(NAMES.event, isStatus) : casting.named('reward').find(isStatus);
  const time = event && casting.cast('stop', () => casting.best(NAMES.followUp, isTime), 'a time beside an event');
  if (!time) return undefined;

  casting.cast('reward', () => event, 'the event that ends follow-up');
  if (given.reward === undefined) options.reward = indicator(casting, event);
  options.terminal = given.reward ?? options.reward;
  const middle = median(time.values) || 1;
  const round = tickStep(0, middle, 5);
  options.horizon = Number((Math.floor(middle / round) * round).toPrecision(3));
  casting.check(
    'horizon',
    `The outcome is the risk by ${options.horizon} in the unit of ${quoted(time.name)}, which is about the median follow-up. Choose the time that matters.`,
  );
  if (time.blanks > 0 || event.blanks > 0) dropRows(casting, time.blanks > 0 ? time : event);
  return event;
}

/** A column with a few values as a reward of 1 or 0. */
function indicator(casting: Casting, column: Column): string {
  const { name, distinct, levels } = column;
  if (isYesOrNo(column) || (!levels && distinct.join() === '0,1')) return name;
  const affirmed = levels?.filter((label) => !NAMES.negated(label)) ?? [];
  const telling = affirmed.find((label) => NAMES.reward(label) > 0) ?? affirmed.at(-1);
  const value = levels ? JSON.stringify(telling ?? levels.at(-1)) : String(distinct.at(-1));
  const others = distinct.length > 2 ? ' Check that the others mean no event, and not a competing one.' : '';
  casting.check('reward', `The outcome is taken to be that ${quoted(name)} is ${value}.${others}`);
  return `${reference(name)} == ${value}`;
}

/** An outcome with a bad cell is still the outcome. Another column must not take its place. */
function isSpoilt({ name, fault, levels }: Column): boolean {
  return (
    NAMES.reward(name) === 2 && (fault !== undefined || levels?.some((label) => /^-?[\d.]+$/.test(label)) === true)
  );
}

export function castReward(casting: Casting, action?: Column): Column | undefined {
  const { columns, options, given } = casting;
  const suits = (column: Column): boolean =>
    column.distinct.length > 1 &&
    !NAMES.earlier(column.name) &&
    (isNumber(column) || (column.levels !== undefined && column.distinct.length === 2));
  const named = casting.cast('reward', () => casting.best(NAMES.reward, (column) => suits(column) || isSpoilt(column)));
  if (given.reward !== undefined) return named;
  // An outcome comes after the decision, in a file as in life: either at once, or last of all.
  const after = casting.free.filter((column) => action && columns.indexOf(column) > columns.indexOf(action));
  const guess = (): Column | undefined =>
    casting.best(NAMES.afterwards, suits) ??
    [after[0], after.at(-1)].find((column) => column && suits(column) && !NAMES.trait(column.name));
  const reward = named ?? casting.cast('reward', guess, 'a guess');
  if (!reward) return undefined;
  if (!named) casting.check('reward', `No column is named like an outcome, so ${quoted(reward.name)} is a guess.`);
  if (reward.levels && !isSpoilt(reward)) options.reward = indicator(casting, reward);
  return reward;
}

export function settleDirection(casting: Casting, reward: Column): void {
  const { given, options } = casting;
  if (isHarm(given.reward ?? options.reward!, reward.name, options.stop !== undefined)) options.minimise = true;
  casting.check('minimise', `A ${options.minimise ? 'lower' : 'higher'} ${quoted(reward.name)} counts as better.`);
}

/** Whether more of a reward is worse, by the label that it is compared with or else by its column's name. */
function isHarm(written: string, name: string, isEvent: boolean): boolean {
  if (written !== name && REVERSED.test(written)) return false;
  const [, operator, label, bare = '1'] = COMPARISON.exec(written) ?? [];
  const value = label ?? bare;
  const isYes = flagOfText(value) ?? (/^(\d+|present|positive)$/i.test(value) ? true : undefined);
  const isUnequal = operator === '!';
  if (isYes === undefined) return NAMES.harm(value) > 0 !== (NAMES.negated(value) > 0 !== isUnequal);
  const isSpared = !isEvent && NAMES.spared(name) > 0;
  return NAMES.harm(name) > 0 && isSpared !== (isYes !== isUnequal);
}

/** With a row for each subject. */
export function settleBlankOutcomes(casting: Casting, { name, blanks }: Column): void {
  if (blanks === 0) return;
  casting.options.rewardTiming = 'end';
  casting.check(
    'rewardTiming',
    `${quoted(name)} is blank in ${counted(blanks, 'row')}, taken as lost to follow-up. If an event such as death ruled it out, say what that is worth.`,
  );
}

export function settleEndings(casting: Casting, reward: Column, episodes: EpisodeRows): void {
  const { options, given } = casting;
  const { name, values, blanks } = reward;
  const isEnded = [options.terminal, given.terminal, options.nextState].some(Boolean);
  const isLastOnly = episodes.every((rows) => rows.slice(0, -1).every((row) => Number.isNaN(values[row])));
  if (isLastOnly || (isConstantWithin(reward, episodes) && !closesEpisodes(reward, episodes))) {
    options.rewardTiming = 'end';
    return casting.check('rewardTiming', `${quoted(name)} has one value in an episode, and is counted once.`);
  }
  if (blanks > 0 && given.reward === undefined) {
    options.reward = `${reward.levels && !isYesOrNo(reward) ? `(${options.reward})` : reference(name)} ?? 0`;
    casting.check(
      'reward',
      `${quoted(name)} is blank in ${counted(blanks, 'row')}, counted as 0. That is wrong wherever a blank means "unknown".`,
    );
  }
  if (isEnded) return;
  if (closesEpisodes(reward, episodes)) {
    options.terminal = name;
    return casting.check('terminal', `${quoted(name)} ends an episode, and any other last row is lost from view.`);
  }
  const isEven = episodes.every(({ length }) => length === episodes[0].length);
  options.episodeEnd = isEven ? 'terminal' : 'censored';
  casting.check(
    'episodeEnd',
    isEven
      ? 'Episodes are equally long, so nothing is taken to follow a last row.'
      : 'Episodes differ in length, and each is taken to go on unseen after its last row. Say so if some truly end.',
  );
}

export function dropRows(casting: Casting, { name, blanks }: Column): void {
  casting.options.dropMissing = true;
  casting.check(
    'dropMissing',
    `${quoted(name)} is blank in ${counted(blanks, 'row')}, which are dropped. That is safe only if they are blank by chance.`,
  );
}
