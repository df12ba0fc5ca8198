import type { Episodes } from './episodes.js';
import { inOrderOfAppearance } from './numbering.js';
import { gathered } from './sort.js';

/** The log of only these episodes, with its clusters numbered afresh. Weights keep their scale. */
export function subset(episodes: Episodes, kept: Int32Array): Episodes {
  const { episodeStart: from, cluster, weight, propensity, lost, covariates } = episodes;
  const episodeStart = new Int32Array(kept.length + 1);
  kept.forEach((episode, index) => (episodeStart[index + 1] = episodeStart[index] + from[episode + 1] - from[episode]));
  const rows = new Int32Array(episodeStart[kept.length]);
  for (let index = 0, row = 0; index < kept.length; index++) {
    for (let source = from[kept[index]]; row < episodeStart[index + 1]; row++, source++) rows[row] = source;
  }
  return {
    stateCount: episodes.stateCount,
    actionCount: episodes.actionCount,
    stateParts: episodes.stateParts,
    episodeStart,
    state: gathered(episodes.state, rows),
    action: gathered(episodes.action, rows),
    next: gathered(episodes.next, rows),
    step: gathered(episodes.step, rows),
    reward: gathered(episodes.reward, rows),
    propensity: propensity && gathered(propensity, rows),
    lost: lost && gathered(lost, rows),
    covariates: covariates?.map((covariate) => ({ ...covariate, values: gathered(covariate.values, rows) })),
    cluster: cluster && inOrderOfAppearance(gathered(cluster, kept)).codes,
    weight: weight && gathered(weight, kept),
    copies: episodes.copies && gathered(episodes.copies, kept),
  };
}
