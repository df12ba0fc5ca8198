// A few cells blur how the propensity and the spread of outcomes go together, within a cell and over the steps. So the leading
// term of each kind of loss is worked out from the rows and from the table, and the table's loss is multiplied by their ratio.
// It is never scaled down, since at a large Γ it must still reach the worst that can happen. So that noise does not then
// widen it on average, as it would with a rare event, the ratio is first lowered by its standard error.
import { bisectLeft, cumsum, sum } from 'd3-array';

import { evenSample } from '../../learners/examples.js';
import { END } from '../../model/episodes.js';
import { indices } from '../../model/sort.js';
import type { Method } from '../method.js';
import type { Tabled } from './cells.js';
import { addOffer, offerValue, policyValue } from './design.js';
import { atStep, backward, crossProducts, innerProduct } from './fitted-q.js';

const ratioOf = (byRows: number, byTable: number): number => (byTable > 0 ? byRows / byTable : 1);

/** E[(1 − π)·size] with each row's own π and residual, over the same in the table, and the standard error of that ratio. */
function withinCells(
  { value, table }: Tabled,
  sizeOf: (residual: number) => number,
): Record<'ratio' | 'error', number> {
  const { examples, exposure } = table;
  let [byRows, byTable, squares] = [0, 0, 0];
  value.residual.forEach((residual, i) => {
    const ofRow = examples.weight[i] * sizeOf(residual) * exposure.ofExample[i];
    const inTable = examples.weight[i] * sizeOf(examples.residual[i]) * exposure.ofPair[examples.pair[i]];
    byRows += ofRow;
    byTable += inTable;
    squares += (ofRow - inTable) ** 2;
  });
  return byTable > 0 ? { ratio: byRows / byTable, error: Math.sqrt(squares) / byTable } : { ratio: 1, error: 0 };
}

/** What multiplies a table's loss, if a hidden factor acts on this many steps from the first. */
export function lossScale(tabled: Tabled, hidden: Method['hidden'], steps: number): number {
  const { discount, horizon } = tabled.table.objective;
  if (hidden === 'lasting') return Math.max(1, ratioByStep(tabled, steps, discount ** 2));
  // A fresh factor's loss grows as Σ_t discountᵗ·E[(1 − π)·|residual_t|]. Over all steps, the table's weights have summed that.
  const { ratio, error } = withinCells(tabled, Math.abs);
  return Math.max(1, steps < horizon ? ratioByStep(tabled, steps, 0) : ratio - error) * Math.max(1, stepSpread(tabled));
}

/** `stepSpread` draws this many examples, and looks at each at up to this many steps. */
const SPREAD_SAMPLE = { examples: 1000, steps: 128 };

/**
 * The table has only each residual's mean over the steps. Where values rise and fall with the steps that remain, as before a
 * replacement, the residuals themselves are larger, by this factor.
 */
function stepSpread({ pool, model: { design }, path, value, table }: Tabled): number {
  const { offer, row } = design.examples;
  const { thetas, meanTheta } = value;
  const { discount } = table.objective;
  const exposed = cumsum(table.examples.weight, (weight, i) => weight * Math.max(0, table.exposure.ofExample[i]));
  const steps = evenSample(indices(thetas.length - 1), SPREAD_SAMPLE.steps);
  const later = Array.from(steps, (step) => atStep(design, thetas[step + 1], step + 1));
  let [byStep, byMean] = [0, 0];
  for (let draw = 0.5; draw < SPREAD_SAMPLE.examples; draw++) {
    const i = bisectLeft(exposed, (draw / SPREAD_SAMPLE.examples) * exposed.at(-1)!);
    const miss = (now: Float64Array, next: Float64Array): number =>
      Math.abs(
        pool.episodes.reward[row[i]] +
          discount * policyValue(design, pool.next[row[i]], next) -
          offerValue(design, offer[i], now),
      );
    let [total, mass] = [0, 0];
    steps.forEach((step, at) => {
      const weight = discount ** step * Math.max(0, offerValue(design, offer[i], path.occupancies[step].balancing));
      total += weight * miss(thetas[step], later[at]);
      mass += weight;
    });
    if (mass === 0) continue;
    byStep += total / mass;
    byMean += miss(meanTheta.now, meanTheta.next);
  }
  return ratioOf(byStep, byMean);
}

/** E[1 − π] and E[(1 − π)·S] at one step, where S is the variance of the remaining return. */
type Exposed = readonly [share: number, variance: number];

/**
 * A lasting factor's loss grows as Σ_t discountᵗ·E[(1 − π)·√S_t], for which √(E[1 − π]·E[(1 − π)·S_t]) stands. S_t has
 * `carry` times S_{t+1}, so with 0 the same serves a fresh factor.
 */
function ratioByStep(tabled: Tabled, steps: number, carry: number): number {
  const { discount } = tabled.table.objective;
  const [byRows, byTable] = [exposedByRows, exposedByTable].map((exposedBy) =>
    sum(
      exposedBy(tabled, carry).slice(0, steps),
      ([share, variance], step) => discount ** step * Math.sqrt(Math.max(0, share) * Math.max(0, variance)),
    ),
  );
  return ratioOf(byRows, byTable) - withinCells(tabled, (residual) => residual * residual).error / 2;
}

/** S is the value of the squared residuals. */
function exposedByRows({ pool, model: { design, whole }, path, value, table }: Tabled, carry: number): Exposed[] {
  const { size, examples } = design;
  const { horizon } = table.objective;
  const weight = examples.weight.map((own, i) => own * table.exposure.ofExample[i]);
  const [reward, exposed] = [new Float64Array(size), new Float64Array(size)];
  examples.offer.forEach((offer, i) => {
    addOffer(design, offer, examples.weight[i] * value.residual[i] ** 2, reward);
    addOffer(design, offer, weight[i], exposed);
  });
  const variances = backward({ ...whole, reward }, design, {
    steps: horizon,
    discount: carry,
    withoutData: () => 0,
  });
  const [{ gram }] = crossProducts(pool, { ...design, examples: { ...examples, weight } });
  return path.occupancies.slice(0, -1).map(({ balancing }, step) => {
    const theta = atStep(design, variances[step], step);
    let variance = 0;
    for (let j = 0; j < size; j++)
      for (let k = 0; k < size; k++) variance += balancing[j] * gram[Math.max(j, k) * size + Math.min(j, k)] * theta[k];
    return [innerProduct(balancing, exposed), variance];
  });
}

/** The same in the table, where the policy takes each pair in proportion to its weight. */
function exposedByTable({ table }: Tabled, carry: number): Exposed[] {
  const { stateCount: cells, actionCount: arms } = table.sample.episodes!;
  const { horizon } = table.objective;
  const { weight, pair, next, residual } = table.examples;
  const mass = new Float64Array(cells);
  pair.forEach((own, i) => (mass[Math.floor(own / arms)] += weight[i]));
  // Each cell's means, of all its examples and with each counted by its exposure.
  const meansBy = (exposureOf: (pair: number) => number): Record<'share' | 'squares' | 'moves', Float64Array> => {
    const [share, squares, moves] = [cells, cells, cells * cells].map((length) => new Float64Array(length));
    pair.forEach((own, i) => {
      const cell = Math.floor(own / arms);
      const part = (exposureOf(own) * weight[i]) / mass[cell];
      share[cell] += part;
      squares[cell] += part * residual[i] ** 2;
      if (next[i] !== END) moves[cell * cells + next[i]] += part;
    });
    return { share, squares, moves };
  };
  const [all, exposed] = [meansBy(() => 1), meansBy((own) => table.exposure.ofPair[own])];
  const variances: Float64Array[] = [];
  for (let [step, later] = [horizon - 1, new Float64Array(cells)]; step >= 0; step--) {
    [variances[step], later] = [exposed, all].map(({ squares, moves }) =>
      squares.map((own, cell) => own + carry * innerProduct(later, moves, cell * cells)),
    );
  }
  let present = table.sample.model.start;
  return variances.map((variance) => {
    const now = present;
    present = now.map((_, to) => sum(now, (own, from) => own * all.moves[from * cells + to]));
    return [innerProduct(now, exposed.share), innerProduct(now, variance)];
  });
}
