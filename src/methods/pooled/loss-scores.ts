// Each episode's effect on a hidden factor's loss. It acts twice: its rows are in the table of cells, and they move the
// fitted values from which all the table's rewards are made.
import { evenSample } from '../../learners/examples.js';
import { END } from '../../model/episodes.js';
import type { Patterns } from '../../model/patterns.js';
import { indices } from '../../model/sort.js';
import { startCell, type Tabled } from './cells.js';
import { addOffer, addRow, offerValue } from './design.js';
import { addScaled, balancingFor, type MeanThetas } from './fitted-q.js';
import { centred } from './value.js';

/** The scores of the log's episodes, from those of the table's: its outcomes, its cells' starts, and an empty one. */
export function lossScores(tabled: Tabled, byTable: Float64Array): Float64Array {
  const { pool, model, path, value, table } = tabled;
  const { design } = model;
  const { episodes, patterns } = table.sample.log!;
  const { weight, outcome } = table.examples;
  const [outcomes, allowance] = [patterns.next.length, byTable.at(-1)!];
  const mass = episodes.weight!.slice().fill(0, 0, outcomes);
  for (let i = 0; i < outcome.length; i++) mass[outcome[i]] += weight[i];
  const effect = byTable.map((score, at) => (score - allowance) / mass[at]);

  const scores = path.startShare.map(
    (share, episode, { length }) =>
      share * effect[outcomes + startCell(pool, table.cell, episode)] + (allowance * byTable.length) / length,
  );
  const gradient = lossGradient(tabled, rewardSlopes(patterns, effect));
  const balancing = balancingFor(model.whole, design, gradient, value.reach, table.objective.discount);
  const throughFit = new Float64Array(scores.length);
  const { examples } = design;
  for (let i = 0; i < outcome.length; i++) {
    const episode = pool.episode[examples.row[i]];
    scores[episode] += weight[i] * effect[outcome[i]];
    throughFit[episode] += examples.weight[i] * offerValue(design, examples.offer[i], balancing) * value.residual[i];
  }
  return addScaled(scores, 1, centred(throughFit, pool.episodeWeight));
}

/**
 * The loss's derivative in each outcome's reward, for a unit of weight. To raise a reward is to move weight to a like outcome
 * that pays more, so this is the slope of their effects.
 */
function rewardSlopes({ pairStart, next, reward }: Patterns, effect: Float64Array): Float64Array {
  const slopes = new Float64Array(next.length);
  for (let pair = 0; pair + 1 < pairStart.length; pair++) {
    const [first, end] = [pairStart[pair], pairStart[pair + 1]];
    for (let at = first; at < end; at++) {
      const below = at > first && next[at - 1] === next[at] ? at - 1 : at;
      const above = at + 1 < end && next[at + 1] === next[at] ? at + 1 : at;
      if (above > below) slopes[at] = (effect[above] - effect[below]) / (reward[above] - reward[below]);
    }
  }
  return slopes;
}

/**
 * Its gradient in the mean θs, through each reward's residual + mean Q in its pair − discount · mean V in the next cell. Where
 * cells are narrow these cancel. They do not in a wide cell at the log's edge, where a hidden factor may hold the episodes.
 */
function lossGradient({ pool, model: { design }, value, table }: Tabled, slopes: Float64Array): MeanThetas {
  const { offer, row } = design.examples;
  const { weight, pair, next, residual, outcome } = table.examples;
  const { stateCount: cells, actionCount: arms } = table.sample.episodes!;
  const { discount } = table.objective;
  const sample = evenSample(indices(row.length));
  const gradient = {
    now: new Float64Array(design.size),
    pinned: new Float64Array(design.size),
    next: new Float64Array(design.size),
  };
  const [leaving, pairMass] = [new Float64Array(cells * arms), new Float64Array(cells * arms)];
  const [arriving, cellMass] = [new Float64Array(cells), new Float64Array(cells)];
  for (const i of sample) {
    const slope = (row.length / sample.length) * weight[i] * slopes[outcome[i]];
    const evened = slope * (residual[i] / value.residual[i] || 1);
    addOffer(design, offer[i], -evened, gradient.now);
    if (pool.next[row[i]] >= 0) addRow(design, pool.next[row[i]], discount * evened, gradient.next);
    leaving[pair[i]] += slope;
    pairMass[pair[i]] += weight[i];
    cellMass[table.cell[row[i]]] += weight[i];
    if (next[i] !== END) arriving[next[i]] += slope;
  }
  for (const i of sample) {
    const cell = table.cell[row[i]];
    addOffer(design, offer[i], (leaving[pair[i]] * weight[i]) / pairMass[pair[i]], gradient.pinned);
    addRow(design, row[i], (-discount * arriving[cell] * weight[i]) / cellMass[cell], gradient.next);
  }
  return gradient;
}
