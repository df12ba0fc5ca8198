import { categoryColumn, type CodedColumn, numericColumn } from '../../learners/columns.js';
import { CENSORED, END } from '../../model/episodes.js';
import { LOST } from '../../model/patterns.js';
import type { HistoryColumn } from './columns.js';
import type { Partitions } from './cross-fitting.js';
import { secondActionPropensity } from './logged-propensities.js';
import type { OrderedLog } from './ordered-log.js';
import { fitPropensities, type Propensities } from './propensities.js';

/** Something that is settled at a row, with its propensities. */
export interface Decision extends Propensities {
  /** What is known when it is settled, from which the outcome is predicted. */
  readonly outcomeColumns: readonly CodedColumn[];
}

/** How the log came about. It depends on no policy. */
export interface Behaviour {
  readonly action: Decision;
  /** Whether the outcome is lost, given the action. Absent if none is. */
  readonly loss?: Decision;
  /** Whether an episode that did not end is censored, given the action and the reward. Absent if none is. */
  readonly censoring?: Decision;
}

/** The class of a row that is not lost, or not censored. */
export const STAYS = 0;

export async function fitBehaviour(
  log: OrderedLog,
  partitions: Partitions,
  features: readonly HistoryColumn[],
): Promise<Behaviour> {
  const { next, stepStart } = log;
  const leaving = async (
    task: string,
    known: () => CodedColumn[],
    label: Int32Array,
  ): Promise<Decision | undefined> => {
    if (!label.includes(1)) return undefined;
    const outcomeColumns = [...known(), ...features];
    return { ...(await fitPropensities(log, partitions, outcomeColumns, { label, count: 2 }, task)), outcomeColumns };
  };
  const isLost = next.map((to) => +(to === LOST));
  // Nothing after the last step is asked about.
  const lastStep = stepStart.at(-2)!;
  const isCensored = next.map((to, row) => (to === END || to === LOST || row >= lastStep ? -1 : +(to === CENSORED)));
  return {
    action: { ...(await actionPropensities(log, partitions, features)), outcomeColumns: features },
    loss: await leaving('Fitting lost outcomes', () => [categoryColumn(log.action)], isLost),
    censoring: await leaving(
      'Fitting the censoring',
      () => [categoryColumn(log.action), numericColumn(log.reward)],
      isCensored,
    ),
  };
}

async function actionPropensities(
  log: OrderedLog,
  partitions: Partitions,
  features: readonly HistoryColumn[],
): Promise<Propensities> {
  const { actionCount: count, propensity: logged } = log.episodes;
  const actions = { label: log.action, count };
  const second = secondActionPropensity(log);
  if (second) {
    const propensity = new Float32Array(2 * second.length);
    second.forEach((own, row) => ([propensity[2 * row], propensity[2 * row + 1]] = [1 - own, own]));
    return { ...actions, propensity };
  }
  const columns = features.filter(({ isOutcomeOnly }) => !isOutcomeOnly);
  // Logged propensities take over the weights, and leave the fitted ones little to do.
  const fitted = await fitPropensities(
    log,
    logged ? partitions.slice(0, 1) : partitions,
    columns,
    actions,
    'Fitting the actions',
    logged !== undefined,
  );
  // Where the logged action was certain, no other had a chance, whatever rows that look alike did.
  for (let row = 0; logged && row < log.action.length; row++) {
    if (logged[log.source[row]] === 1)
      fitted.propensity.fill(0, row * count, (row + 1) * count)[row * count + log.action[row]] = 1;
  }
  return fitted;
}
