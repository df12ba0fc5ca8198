import type { Episodes } from './episodes.js';

/** The log of only these episodes, with its clusters numbered afresh. Weights keep their scale. */
export function subset(episodes: Episodes, kept: Int32Array): Episodes {
  const { episodeStart: from, cluster, weight, propensity, lost, covariates } = episodes;
  const episodeStart = new Int32Array(kept.length + 1);
  kept.forEach((episode, index) => (episodeStart[index + 1] = episodeStart[index] + from[episode + 1] - from[episode]));
  const rows = new Int32Array(episodeStart[kept.length]);
  for (let index = 0, row = 0; index < kept.length; index++) {
    for (let source = from[kept[index]]; row < episodeStart[index + 1]; row++, source++) rows[row] = source;
  }
  const renumbered = new Map<number, number>();
  const clusterOf = (old: number): number => renumbered.get(old) ?? renumbered.set(old, renumbered.size).size - 1;
  return {
    stateCount: episodes.stateCount,
    actionCount: episodes.actionCount,
    stateParts: episodes.stateParts,
    episodeStart,
    state: taken(episodes.state, rows),
    action: taken(episodes.action, rows),
    next: taken(episodes.next, rows),
    step: taken(episodes.step, rows),
    reward: taken(episodes.reward, rows),
    propensity: propensity && taken(propensity, rows),
    lost: lost && taken(lost, rows),
    covariates: covariates?.map((covariate) => ({ ...covariate, values: taken(covariate.values, rows) })),
    cluster: cluster && taken(cluster, kept).map(clusterOf),
    weight: weight && taken(weight, kept),
    copies: episodes.copies && taken(episodes.copies, kept),
  };
}

/** `values[index]` for each of `at`, in an array of the same type. */
export function taken<T extends Uint8Array | Int32Array | Float64Array>(values: T, at: Int32Array): T {
  const picked = new (values.constructor as new (length: number) => T)(at.length);
  for (let index = 0; index < at.length; index++) picked[index] = values[at[index]];
  return picked;
}
