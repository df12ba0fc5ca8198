import { CENSORED } from '../../model/episodes.js';
import type { Numbers } from '../columns/growable.js';
import { LEFT_OUT } from '../shaping/row-marks.js';
import type { Panel } from './panel.js';

/** Each remaining episode's cluster, numbered without holes. */
export function episodeClusters(panel: Panel, clusterOfRow: Int32Array, clusterCount: number): Int32Array {
  const { start, marks } = panel;
  const renumbered = new Int32Array(clusterCount);
  const clusters = new Int32Array(start.length - 1);
  let episodes = 0;
  let count = 0;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    let first = -1;
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      if (marks[row] & LEFT_OUT) continue;
      if (first < 0) first = row;
      if (clusterOfRow[row] === clusterOfRow[first]) continue;
      throw panel.error(
        `this episode is in one cluster here and another on ${panel.place(first)}. Give --cluster a column that is constant within an episode or, if ids are reused between clusters, add it to --episode.`,
        row,
      );
    }
    if (first >= 0) clusters[episodes++] = (renumbered[clusterOfRow[first]] ||= ++count) - 1;
  }
  return clusters.subarray(0, episodes);
}

/** Moves the rows in use to the front of each column, and counts `position` from each episode's first such row. */
export function compact(
  { start, marks, position }: Panel,
  next: Int32Array,
  others: readonly Numbers[],
): { episodeStart: Int32Array; rows: number; gaps: number } {
  let rows = 0;
  let episodes = 0;
  let gaps = 0;
  const used = start[start.length - 1];
  for (let episode = 0, first = 0; episode + 1 < start.length; episode++) {
    const end = start[episode + 1];
    let origin = -1;
    for (let row = first; row < end; row++) {
      if (marks[row] & LEFT_OUT) continue;
      if (origin < 0) origin = position[row];
      if (next[row] === CENSORED && position[row] < position[end - 1]) gaps++;
      position[rows] = position[row] - origin;
      next[rows++] = next[row];
    }
    if (origin >= 0) start[++episodes] = rows;
    first = end;
  }
  if (rows < used) {
    for (const column of others) {
      for (let row = 0, kept = 0; row < used; row++) if (!(marks[row] & LEFT_OUT)) column[kept++] = column[row];
    }
  }
  return { episodeStart: start.subarray(0, episodes + 1), rows, gaps };
}
