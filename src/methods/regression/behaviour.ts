import { categoryColumn, type CodedColumn, numericColumn } from '../../learners/columns.js';
import { CENSORED, END } from '../../model/episodes.js';
import { LOST } from '../../model/patterns.js';
import { type Chances, fitChances } from './chances.js';
import type { OrderedLog } from './ordered-log.js';

/** How the log came about. It depends on no policy. */
export interface Behaviour {
  readonly action: Chances;
  /** Whether the outcome is lost, given the action. Absent if none is. */
  readonly loss?: Chances;
  /** Whether an episode that did not end is censored, given the action and the reward. Absent if none is. */
  readonly censoring?: Chances;
}

/** The class of a row that is not lost, or not censored. */
export const STAYS = 0;

export async function fitBehaviour(log: OrderedLog, history: readonly CodedColumn[]): Promise<Behaviour> {
  const { next, stepStart, episodes } = log;
  const leaving = async (task: string, known: () => CodedColumn[], label: Int32Array): Promise<Chances | undefined> =>
    label.includes(1) ? fitChances(log, [...known(), ...history], { label, count: 2 }, task) : undefined;
  const actions = { label: log.action, count: episodes.actionCount };
  const isLost = next.map((to) => +(to === LOST));
  // Nothing after the last step is asked about.
  const lastStep = stepStart.at(-2)!;
  const isCensored = next.map((to, row) => (to === END || to === LOST || row >= lastStep ? -1 : +(to === CENSORED)));
  // Logged propensities take over the weights, and leave the fitted ones little to do.
  const isPlain = episodes.propensity !== undefined;
  return {
    action: await fitChances(log, history, actions, 'Fitting the actions', isPlain),
    loss: await leaving('Fitting lost outcomes', () => [categoryColumn(log.action)], isLost),
    censoring: await leaving(
      'Fitting the censoring',
      () => [categoryColumn(log.action), numericColumn(log.reward)],
      isCensored,
    ),
  };
}
