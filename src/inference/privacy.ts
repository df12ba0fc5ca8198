// A result is passed around more freely than its log, so it must not name a state that singles anyone out.
import type { Sample } from '../methods/method.js';
import { type Episodes, episodeCount } from '../model/episodes.js';
import { perObject } from '../model/memo.js';
import type { OutcomeTable } from '../model/table.js';
import { FEWEST_NAMED, WITHHELD } from './evaluation.js';

export interface Labels {
  readonly states: readonly string[];
  readonly actions: readonly string[];
}

type Counts = Record<keyof Labels, ArrayLike<number>>;

/** The labels with `WITHHELD` in place of each rare one, but for those that the user's own policies name. */
export function shownLabels(labels: Labels, sample: Sample, named: readonly Partial<Labels>[]): Labels {
  const counts = sample.episodes ? episodesByLabel(sample.episodes) : rowsByLabel(sample.model.tables[0], labels);
  const shown = (kind: keyof Labels): string[] => {
    const known = new Set(named.flatMap((own) => own[kind] ?? []));
    const isRare = (at: number): boolean => counts !== undefined && counts[kind][at] < FEWEST_NAMED;
    return labels[kind].map((label, at) => (isRare(at) && !known.has(label) ? WITHHELD : label));
  };
  return { states: shown('states'), actions: shown('actions') };
}

const episodesByLabel = perObject((episodes: Episodes): Counts => ({
  states: episodesWithEach(episodes, episodes.state, episodes.stateCount),
  actions: episodesWithEach(episodes, episodes.action, episodes.actionCount),
}));

/** In how many episodes each level occurs, however often and whatever their sampling weights. NaN is no level. */
export function episodesWithEach(episodes: Episodes, levelOfRow: ArrayLike<number>, levels: number): Int32Array {
  const [counts, lastSeenIn] = [new Int32Array(levels), new Int32Array(levels).fill(-1)];
  for (let episode = 0, row = 0; episode < episodeCount(episodes); episode++) {
    for (; row < episodes.episodeStart[episode + 1]; row++) {
      const level = levelOfRow[row];
      if (Number.isNaN(level) || lastSeenIn[level] === episode) continue;
      lastSeenIn[level] = episode;
      counts[level]++;
    }
  }
  return counts;
}

/** A table has no episodes, so its counts stand for them. One of probabilities counts nobody. */
function rowsByLabel({ stateStart, action, count }: OutcomeTable, labels: Labels): Counts | undefined {
  if (count.some((rows) => Math.abs(rows - Math.round(rows)) > 1e-9)) return undefined;
  const [states, actions] = [new Float64Array(labels.states.length), new Float64Array(labels.actions.length)];
  for (let state = 0, pair = 0; pair < action.length; state++) {
    for (; pair < stateStart[state + 1]; pair++) {
      states[state] += count[pair];
      actions[action[pair]] += count[pair];
    }
  }
  return { states, actions };
}
