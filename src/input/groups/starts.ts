// What is known where an episode starts, which is all that a group may depend on.
import { type Episodes, episodeCount } from '../../model/episodes.js';
import type { Group } from '../../model/group.js';
import type { Evaluate } from '../expression/compile.js';
import { actionColumn } from '../policies/conditions.js';
import type { PolicyTarget, Situation } from '../policies/function.js';
import { type Operand, RowError } from '../values/value.js';

/** A value for each episode or, in a table, each state. With `byAction`, one for each action that it might have taken. */
export interface AtStarts<Value> {
  readonly values: readonly Value[];
  readonly byAction: boolean;
}

/** `valueOf` reads the columns with these names. */
export function atStarts(
  data: PolicyTarget,
  names: readonly string[],
  valueOf: Evaluate<Situation>,
): AtStarts<Operand> {
  const { episodes, labels, error } = data;
  const byAction = names.some((name) => actionColumn(name, labels, episodes?.covariates ?? []));
  if (byAction && !episodes) throw new RowError("it reads the action, which takes a log's episodes and not --table.");
  const covariates = episodes?.covariates?.map(({ values }) => values) ?? [];
  const situation = { state: 0, step: 0, loggedAction: -1, row: -1, covariates };
  const values: Operand[] = [];
  try {
    for (let key = 0, count = episodes ? episodeCount(episodes) : labels.states.length; key < count; key++) {
      situation.row = episodes ? episodes.episodeStart[key] : -1;
      situation.state = episodes ? episodes.state[situation.row] : key;
      for (let action = 0; action < (byAction ? labels.actions.length : 1); action++) {
        situation.loggedAction = action;
        values.push(valueOf(situation));
      }
    }
  } catch (fault) {
    throw fault instanceof RowError && error ? error(fault.message, situation.row) : fault;
  }
  return { values, byAction };
}

/** A group of start states if the state is enough to tell its members, so that tables can serve it. */
export function groupOf(includes: Uint8Array, byAction: boolean, episodes?: Episodes): Group {
  if (!episodes) return { includes };
  const { state, episodeStart, stateCount } = episodes;
  const size = byAction ? episodes.actionCount : 1;
  const [byState, isSeen] = [new Uint8Array(stateCount * size), new Uint8Array(stateCount * size)];
  for (let at = 0; at < includes.length; at++) {
    const place = state[episodeStart[Math.floor(at / size)]] * size + (at % size);
    if (isSeen[place] && byState[place] !== includes[at]) return { includes, byEpisode: true, byAction };
    byState[place] = includes[at];
    isSeen[place] = 1;
  }
  return { includes: byState, byAction };
}
