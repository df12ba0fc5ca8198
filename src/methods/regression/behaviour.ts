import { categoryColumn, type Column, numericColumn } from '../../learners/columns.js';
import { CENSORED, END } from '../../model/episodes.js';
import { LOST } from '../../model/patterns.js';
import { type Chances, fitChances } from './chances.js';
import { type OrderedLog } from './ordered-log.js';

/** A choice that the world made at each row, with what it could depend on. */
export interface Choice extends Chances {
  readonly columns: readonly Column[];
}

/** How the log came about. It depends on no policy. */
export interface Behaviour {
  readonly action: Choice;
  /** Whether the outcome is lost, given the action. Absent if none is. */
  readonly loss?: Choice;
  /** Whether an episode that did not end is censored, given the action and the reward. Absent if none is. */
  readonly censoring?: Choice;
}

/** The class of a row that is not lost, or not censored. */
export const STAYS = 0;

export async function fitBehaviour(log: OrderedLog, history: readonly Column[]): Promise<Behaviour> {
  const { next, stepStart, episodes } = log;
  const choice = async (
    task: string,
    columns: readonly Column[],
    label: Int32Array,
    count = 2,
    isPlain = false,
  ): Promise<Choice> => ({
    ...(await fitChances(log, columns, { label, count }, { task, isPlain })),
    columns,
  });
  const leaving = (task: string, after: () => Column[], label: Int32Array): Promise<Choice> | undefined =>
    label.includes(1) ? choice(task, [...after(), ...history], label) : undefined;
  // Nothing after the last step is asked about.
  const lastStep = stepStart.at(-2)!;
  const isCensored = next.map((to, row) => (to === END || to === LOST || row >= lastStep ? -1 : +(to === CENSORED)));
  return {
    // Logged propensities take over the weights, and leave the fitted ones little to do.
    action: await choice('Fitting the actions', history, log.action, episodes.actionCount, !!episodes.propensity),
    loss: await leaving(
      'Fitting lost outcomes',
      () => [categoryColumn(log.action)],
      next.map((to) => +(to === LOST)),
    ),
    censoring: await leaving(
      'Fitting the censoring',
      () => [categoryColumn(log.action), numericColumn(log.reward)],
      isCensored,
    ),
  };
}
