import { sum } from 'd3-array';

import { AdditiveModel } from './additive.js';
import { binTops, histogram, numericColumn, standardScores } from './columns.js';
import { emptyQuadratic, type Examples, type Loss, noiseOf, type Predictor, type Quadratic } from './examples.js';
import { smootherOf } from './splines.js';
import { boostTrees } from './trees.js';

const MOST_SWEEPS = 8;
/** Strong products hide weak ones, so the search is repeated on what they leave. */
const PRODUCT_ROUNDS = 3;
/** Fewer examples than this give only their mean. */
const FEWEST_EXAMPLES = 12;

/** The mean of `target` given the columns: penalised splines, then unless `isPlain` products, a bend and trees on what they leave. */
export function fitMean(examples: Examples, target: Float64Array, isPlain = false): Predictor {
  const { weight } = examples;
  const loss = squaredLoss(target, weight);
  const model = new AdditiveModel(examples, weightedMean(target, weight));
  const expansion = emptyQuadratic(target.length);
  loss.expand(model.fitted, expansion);
  const settle = (): void => {
    for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) if (model.sweep(expansion, 'in use')) return;
  };
  if (target.length < FEWEST_EXAMPLES) return (rows) => model.predict(rows);
  model.sweep(expansion, 'all');
  settle();
  if (isPlain) return (rows) => model.predict(rows);
  for (let round = 0, isGrowing = true; isGrowing && round < PRODUCT_ROUNDS; round++) {
    isGrowing = model.addProducts(expansion);
    if ((isGrowing || round === 0) && !model.sweep(expansion, 'all')) settle();
  }
  const bend = bendOf(model.fitted, expansion);
  const trees = boostTrees(examples, loss, bend(model.fitted));
  return (rows) => trees.addTo(bend(model.predict(rows)), rows);
}

function weightedMean(values: Float64Array, weight: Float64Array): number {
  let mean = 0;
  for (let i = 0, mass = 0; i < values.length; i++) mean += ((values[i] - mean) * weight[i]) / (mass += weight[i]);
  return mean;
}

/** A spline of the fit itself, for effects that add up on some other scale than the target's. */
function bendOf(fitted: Float64Array, loss: Quadratic): (values: Float64Array) => Float64Array {
  const tops = binTops(fitted);
  const index = numericColumn(fitted, tops);
  const effect = smootherOf(index, histogram(index, loss.hessian))(histogram(index, loss.gradient), noiseOf(loss), 1);
  return (values) => {
    if (!effect) return values;
    const { codes } = numericColumn(values, tops);
    return values.map((value, i) => value + effect[codes[i]]);
  };
}

/**
 * The variance of what a fit has missed: effects too weak for any one to be kept, which can still add up. It is what a
 * line in each number and a mean for each level explain of the residuals, less what chance would, so it can be below 0.
 */
export function missedVariance({ columns, weight }: Examples, residual: Float64Array): number {
  const mass = sum(weight);
  const mean = sum(residual, (miss, i) => weight[i] * miss) / mass;
  const parts = residual.map((miss, i) => weight[i] * (miss - mean));
  const squares = parts.map((part) => part * part);
  const explained = sum(columns, (column) => {
    const [total, byChance, levelMass] = [parts, squares, weight].map((values) => histogram(column, values));
    if (!column.centres) return sum(levelMass, (own, code) => own && (total[code] ** 2 - byChance[code]) / own);
    const score = standardScores(column, levelMass);
    return (sum(score, (x, code) => x * total[code]) ** 2 - sum(score, (x, code) => x * x * byChance[code])) / mass;
  });
  return explained / mass;
}

function squaredLoss(target: Float64Array, weight: Float64Array): Loss {
  return {
    expand(fitted, { gradient, hessian }) {
      hessian.set(weight);
      for (let i = 0; i < target.length; i++) gradient[i] = weight[i] * (target[i] - fitted[i]);
    },
    total: (fitted, examples) => examples.reduce((sum, i) => sum + (weight[i] * (target[i] - fitted[i]) ** 2) / 2, 0),
  };
}
