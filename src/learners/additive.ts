import { sumOf } from '../model/sums.js';
import { histogram } from './columns.js';
import { designEffect, type Examples, noiseOf, type Quadratic } from './examples.js';
import { type Product, promisingProducts } from './products.js';
import { type Smoother, smootherOf } from './splines.js';

/** A constant, a penalised spline or random effect of each column, and a few products of two, fitted by backfitting. */
export class AdditiveModel {
  /** At each example. */
  readonly fitted: Float64Array;
  /** The effect of each code of each column, absent where it is flat. */
  readonly effects: (Float64Array | undefined)[];
  private products: Product[] = [];
  private smoothers: { mass: Float64Array; smooth: Smoother }[] = [];
  private readonly caution: number;

  constructor(
    private readonly examples: Examples,
    private constant: number,
  ) {
    this.fitted = new Float64Array(examples.weight.length).fill(constant);
    this.effects = examples.columns.map(() => undefined);
    // The more columns, the more of them chance will favour.
    this.caution = Math.log(examples.columns.length + 1) / 2;
  }

  /** To be called when the loss's hessian has changed. */
  reweigh(): void {
    this.smoothers = [];
  }

  /**
   * Refits each term in turn, or only those in use, and keeps `loss.gradient` up to date. Returns whether the fit has
   * settled, having moved by less than chance would move one term.
   */
  sweep(loss: Quadratic, only: 'all' | 'in use'): boolean {
    const noise = noiseOf(loss);
    if (noise === 0) return true;
    let moved = this.recentre(loss);
    this.effects.forEach((effect, index) => {
      if (effect || only === 'all') moved += this.refitColumn(index, loss, noise);
    });
    for (const product of this.products) moved += this.refitProduct(product, loss, noise);
    return moved < noise / 2;
  }

  /** Takes in the products that explain what is left, and says whether there were any. */
  addProducts(loss: Quadratic): boolean {
    const found = promisingProducts(this.examples, this.effects, this.ranking(), loss);
    this.products = this.products.concat(found);
    return found.length > 0;
  }

  /** The columns in use, from the strongest effect down. */
  private ranking(): number[] {
    const strength = this.effects.map((effect, index) =>
      effect ? this.smoothers[index].mass.reduce((sum, weight, code) => sum + weight * effect[code] ** 2, 0) : 0,
    );
    return [...strength.keys()].filter((index) => strength[index] > 0).sort((a, b) => strength[b] - strength[a]);
  }

  predict(rows: Int32Array): Float64Array {
    const { sources } = this.examples;
    const values = new Float64Array(rows.length).fill(this.constant);
    this.effects.forEach((effect, index) => {
      if (effect) addEffect(values, effect, sources[index].codes, rows);
    });
    for (const { left, right, mean, coefficient } of this.products) {
      const [leftCodes, rightCodes] = [sources[left.column].codes, sources[right.column].codes];
      for (let i = 0; i < rows.length; i++) {
        values[i] += coefficient * (left.score[leftCodes[rows[i]]] * right.score[rightCodes[rows[i]]] - mean);
      }
    }
    return values;
  }

  private recentre({ gradient, hessian }: Quadratic): number {
    const total = sumOf(gradient);
    const change = total / sumOf(hessian);
    this.constant += change;
    // Every example has the one code of a constant.
    move(this.fitted, gradient, hessian, Float64Array.of(change), new Uint16Array(gradient.length));
    return total * change;
  }

  private refitColumn(index: number, { gradient, hessian }: Quadratic, noise: number): number {
    const column = this.examples.columns[index];
    if (!this.smoothers[index]) {
      const mass = histogram(column, hessian);
      this.smoothers[index] = { mass, smooth: smootherOf(column, mass) };
    }
    const { mass, smooth } = this.smoothers[index];
    const old = this.effects[index];
    const totals = histogram(column, gradient);
    if (old) for (let code = 0; code < mass.length; code++) totals[code] += mass[code] * old[code];
    const { codes } = column;
    const naive = smooth(totals, noise, this.caution);
    // A column that is constant within clusters has only as much evidence as there are clusters.
    const inflation = naive ? designEffect(this.examples.cluster, (i) => gradient[i] * naive[codes[i]]) : 1;
    const effect = (this.effects[index] = inflation > 1 ? smooth(totals, inflation * noise, this.caution) : naive);
    if (!old && !effect) return 0;

    const change = totals;
    let moved = 0;
    for (let code = 0; code < mass.length; code++) {
      change[code] = (effect ? effect[code] : 0) - (old ? old[code] : 0);
      moved += mass[code] * change[code] ** 2;
    }
    move(this.fitted, gradient, hessian, change, codes);
    return moved;
  }

  private refitProduct(product: Product, { gradient, hessian }: Quadratic, noise: number): number {
    const { values } = product;
    let total = 0;
    let mass = 0;
    for (let i = 0; i < values.length; i++) {
      total += gradient[i] * values[i];
      mass += hessian[i] * values[i] * values[i];
    }
    total += mass * product.coefficient;
    const inflation = designEffect(this.examples.cluster, (i) => gradient[i] * values[i]);
    const kept = Math.max(0, 1 - (inflation * noise * (1 + this.caution) * mass) / (total * total));
    const change = (kept * total) / mass - product.coefficient;
    product.coefficient += change;
    for (let i = 0; i < values.length; i++) {
      this.fitted[i] += change * values[i];
      gradient[i] -= hessian[i] * change * values[i];
    }
    return mass * change * change;
  }
}

function addEffect(values: Float64Array, effect: Float64Array, codes: Uint16Array, rows: Int32Array): void {
  for (let i = 0; i < rows.length; i++) values[i] += effect[codes[rows[i]]];
}

/** Moves the fit by a change at each code, and the gradient with it. */
function move(
  fitted: Float64Array,
  gradient: Float64Array,
  hessian: Float64Array,
  change: Float64Array,
  codes: Uint16Array,
): void {
  for (let i = 0; i < codes.length; i++) {
    const own = change[codes[i]];
    fitted[i] += own;
    gradient[i] -= hessian[i] * own;
  }
}
