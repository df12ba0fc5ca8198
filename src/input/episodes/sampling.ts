// How episodes and actions came to be in the log: clusters, sampling weights and logged propensities.
import { sum } from 'd3-array';

import type { Episodes } from '../../model/episodes.js';
import { inOrderOfAppearance } from '../../model/numbering.js';
import type { Field } from '../columns/field.js';
import { LEFT_OUT, WEIGHTLESS } from '../columns/marks.js';
import { quoted } from '../wording.js';
import type { Panel } from './panel.js';

/** Standard errors by which propensities must miss their own check before they are refused. */
const CLEARLY_WRONG = 5;
const PLAUSIBLE = 3;

/** Each remaining episode's cluster, numbered without holes. */
export function episodeClusters(panel: Panel, clusterOfRow: Int32Array): Int32Array {
  const clusters = perEpisode(
    panel,
    clusterOfRow,
    (line) =>
      `this episode is in one cluster here and another on ${line}. Give --cluster a column that is constant within an episode or, if ids are reused between clusters, add it to --episode.`,
  );
  return inOrderOfAppearance(new Int32Array(clusters)).codes;
}

/** Each remaining episode's weight, scaled to a mean of 1. Episodes of weight 0 are left out. */
export function samplingWeights(panel: Panel, weightOfRow: Float64Array): Float64Array {
  const { marks } = panel;
  const all = perEpisode(
    panel,
    weightOfRow,
    (line) =>
      `this episode has one weight here and another on ${line}. --weight is a sampling weight, the same on all rows of an episode. Weights for treatment or drop-out are not needed.`,
  );
  const weights = all.includes(0) ? all.filter((weight) => weight > 0) : all;
  for (let row = 0; row < marks.length; row++) {
    if (weightOfRow[row] === 0 && !(marks[row] & LEFT_OUT)) marks[row] |= WEIGHTLESS;
  }
  const mean = weights.reduce((sum, weight) => sum + weight / weights.length, 0);
  for (let episode = 0; episode < weights.length; episode++) weights[episode] /= mean;
  return weights;
}

function perEpisode(panel: Panel, ofRow: Int32Array | Float64Array, varies: (line: string) => string): Float64Array {
  const { start, marks, lines } = panel;
  const values = new Float64Array(start.length - 1);
  let count = 0;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    let first = -1;
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      if (marks[row] & LEFT_OUT) continue;
      if (first < 0) first = row;
      if (ofRow[row] !== ofRow[first]) throw lines.error(varies(lines.place(first)), row);
    }
    if (first >= 0) values[count++] = ofRow[first];
  }
  return values.subarray(0, count);
}

/**
 * A "propensity score" is often the chance of treatment on every row, treated or not. If p is the chance of the action
 * taken, then E[1{A = a} / p] = 1. If it is the other action's, that holds with 1 − p in its place.
 */
export function refuseChanceOfOneAction(
  { action, propensity }: Episodes,
  field: Field,
  actions: readonly string[],
): void {
  const miss = (of: number, flipped: boolean): number => {
    let [sum, squares] = [0, 0];
    for (let row = 0; row < action.length; row++) {
      const excess = (action[row] === of ? 1 / (flipped ? 1 - propensity![row] : propensity![row]) : 0) - 1;
      sum += excess;
      squares += excess * excess;
    }
    return Math.abs(sum) / Math.sqrt(squares);
  };
  const wrong =
    actions.length === 2
      ? [0, 1].find((of) => miss(of, false) > CLEARLY_WRONG && miss(of, true) < PLAUSIBLE)
      : undefined;
  if (wrong === undefined || miss(1 - wrong, false) > CLEARLY_WRONG) return;
  const [name, other] = [field.name, quoted(actions[1 - wrong])];
  throw field.header.error(
    `--propensity ${quoted(name)} looks like the probability of the action ${other} on every row, and not of the action that was taken. ` +
      `Give --propensity 'ACTION == ${other} ? ${name} : 1 - ${name}', with the action's column for ACTION.`,
  );
}

/**
 * By 1/p, an action's rows stand for all rows. If they stand for clearly more, rows were left out by their action, and
 * the propensities no longer weigh those that remain. That does no harm only where they are constant.
 */
export function refuseRowsLeftOutByAction(
  { action, propensity, episodeStart, weight }: Episodes,
  field: Field,
  actions: readonly string[],
): void {
  const [total, squares, least, most] = [0, 0, 1, 0].map((start) => new Float64Array(actions.length).fill(start));
  for (let episode = 0; episode + 1 < episodeStart.length; episode++) {
    for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++) {
      const [own, chance] = [action[row], propensity![row]];
      const standsFor = (weight?.[episode] ?? 1) / chance;
      total[own] += standsFor;
      squares[own] += standsFor * standsFor;
      [least[own], most[own]] = [Math.min(least[own], chance), Math.max(most[own], chance)];
    }
  }
  const rows = sum(
    episodeStart.subarray(1),
    (end, episode) => (end - episodeStart[episode]) * (weight?.[episode] ?? 1),
  );
  const wrong = total.findIndex(
    (own, of) => own - rows > CLEARLY_WRONG * Math.sqrt(squares[of]) && most[of] > least[of],
  );
  if (wrong < 0) return;
  throw field.header.error(
    `by --propensity ${quoted(field.name)}, the rows that took ${quoted(actions[wrong])} stand for ${(total[wrong] / rows).toFixed(1)} times as many rows as the log has. ` +
      'Either it is not the probability of the action that was taken, or rows were left out by their action. Give the rows of every action.',
  );
}
