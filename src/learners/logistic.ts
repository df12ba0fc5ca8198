import { AdditiveModel } from './additive.js';
import { emptyQuadratic, type Examples, type Loss, type Predictor } from './examples.js';
import { boostTrees } from './trees.js';

const MOST_ROUNDS = 10;
/** Newton's step for an example that the fit finds very surprising is held to this many logits. */
const LONGEST_STEP = 4;
/** A class with fewer examples than this gets only its share. */
const FEWEST_EXAMPLES = 5;
const FURTHEST_LOGIT = 30;

/**
 * Multinomial logistic regression on penalised splines, then unless `isPlain` on products and trees. It gives each
 * class's score, whose softmax is its chance. `isOpen(i, k)` says whether example i could have been in class k.
 */
export function fitClasses(
  examples: Examples,
  label: Int32Array,
  classCount: number,
  {
    isOpen = () => true,
    isPlain = false,
  }: { isOpen?: (example: number, k: number) => boolean; isPlain?: boolean } = {},
): Predictor[] {
  const { weight } = examples;
  const counts = new Int32Array(classCount);
  const mass = new Float64Array(classCount).fill(weight.reduce((sum, part) => sum + part, 0) / (2 * label.length) || 1);
  label.forEach((k, i) => {
    counts[k]++;
    mass[k] += weight[i];
  });
  const models = Array.from(mass, (share) => new AdditiveModel(examples, Math.log(share)));
  // With two classes only the difference matters.
  const free = [...models.keys()].filter(
    (k) => counts[k] >= FEWEST_EXAMPLES && label.length - counts[k] >= FEWEST_EXAMPLES,
  );
  if (free.length === 2 && counts[free[0]] + counts[free[1]] === label.length) free.shift();
  const softmax = new Softmax(label, weight, models, isOpen);
  const expansion = emptyQuadratic(label.length);

  /** One Newton step for each class in turn, with the others held still. */
  const round = (only: 'all' | 'in use', withProducts = false): boolean => {
    let isSettled = true;
    for (const k of free) {
      softmax.lossOf(k).expand(models[k].fitted, expansion);
      if (withProducts) models[k].addProducts(expansion);
      models[k].reweigh();
      isSettled = models[k].sweep(expansion, only) && isSettled;
      softmax.update(k, models[k].fitted);
    }
    return isSettled;
  };
  const settle = (): void => {
    for (let done = 0; done < MOST_ROUNDS; done++) if (round('in use')) return;
  };
  round('all');
  settle();
  if (!round('all', !isPlain)) settle();

  return models.map((model, k) => {
    if (isPlain || !free.includes(k)) return (rows) => model.predict(rows);
    const trees = boostTrees(examples, softmax.lossOf(k), model.fitted);
    softmax.update(k, trees.fitted);
    return (rows) => trees.addTo(model.predict(rows), rows);
  });
}

/** The unnormalised chance that a score gives. */
export function oddsOf(score: number): number {
  return Math.exp(Math.max(-FURTHEST_LOGIT, Math.min(FURTHEST_LOGIT, score)));
}

/** The log loss as a function of one class's scores, which is a binary one with an offset. */
class Softmax {
  private readonly odds: Float64Array[];
  private readonly totals: Float64Array;

  constructor(
    private readonly label: Int32Array,
    private readonly weight: Float64Array,
    models: readonly AdditiveModel[],
    private readonly isOpen: (example: number, k: number) => boolean,
  ) {
    this.odds = models.map(() => new Float64Array(label.length));
    this.totals = new Float64Array(label.length);
    models.forEach(({ fitted }, k) => this.update(k, fitted));
  }

  update(k: number, scores: Float64Array): void {
    const { totals } = this;
    const odds = this.odds[k];
    for (let i = 0; i < odds.length; i++) {
      const own = this.isOpen(i, k) ? oddsOf(scores[i]) : 0;
      totals[i] += own - odds[i];
      odds[i] = own;
    }
  }

  lossOf(k: number): Loss {
    const { label, weight, totals } = this;
    const odds = this.odds[k];
    const chance = (score: number, i: number): number => {
      if (odds[i] === 0) return 0;
      const own = oddsOf(score);
      return own / (own + Math.max(totals[i] - odds[i], 1e-12 * own));
    };
    return {
      expand(fitted, { gradient, hessian }) {
        for (let i = 0; i < label.length; i++) {
          const p = chance(fitted[i], i);
          const miss = +(label[i] === k) - p;
          gradient[i] = weight[i] * miss;
          hessian[i] = weight[i] * Math.max(p * (1 - p), Math.abs(miss) / LONGEST_STEP);
        }
      },
      total(fitted, examples) {
        let sum = 0;
        for (let at = 0; at < examples.length; at++) {
          const i = examples[at];
          const p = chance(fitted[i], i);
          sum -= weight[i] * Math.log(label[i] === k ? p : 1 - p);
        }
        return sum;
      },
    };
  }
}
