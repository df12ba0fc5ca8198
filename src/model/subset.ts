import type { Episodes } from './episodes.js';
import { gathered } from './sort.js';

/** The log of only these episodes, with its clusters numbered afresh. */
export function subset(episodes: Episodes, kept: Int32Array): Episodes {
  const from = episodes.episodeStart;
  const episodeStart = new Int32Array(kept.length + 1);
  kept.forEach((episode, index) => (episodeStart[index + 1] = episodeStart[index] + from[episode + 1] - from[episode]));
  const rows = new Int32Array(episodeStart[kept.length]);
  const reward = new Float64Array(rows.length);
  for (let index = 0, row = 0; index < kept.length; index++) {
    for (let source = from[kept[index]]; row < episodeStart[index + 1]; row++, source++) {
      rows[row] = source;
      reward[row] = episodes.reward[source];
    }
  }
  const renumbered = new Map<number, number>();
  const clusterOf = (old: number): number => renumbered.get(old) ?? renumbered.set(old, renumbered.size).size - 1;
  return {
    stateCount: episodes.stateCount,
    actionCount: episodes.actionCount,
    episodeStart,
    state: gathered(episodes.state, rows),
    action: gathered(episodes.action, rows),
    next: gathered(episodes.next, rows),
    step: gathered(episodes.step, rows),
    reward,
    cluster: episodes.cluster && gathered(episodes.cluster, kept).map(clusterOf),
  };
}
