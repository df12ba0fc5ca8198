// Linear fitted-Q evaluation. Once the rows are summed into G, C and b, a step costs the same however many there are.
import { Cholesky } from '../../learners/cholesky.js';
import { gatherCurve, levelCurve } from '../../learners/sieve.js';
import { sumOf } from '../../model/sums.js';
import { addOffer, addRow, type Design } from './design.js';
import type { TransitionPool } from './pool.js';

/** Weighted sums over the examples, where Φ′ is the policy's mean basis at the next row. Matrices are flat, by rows. */
export interface CrossProducts {
  /** G = ΦᵀΦ, of which only the lower triangle is kept. */
  readonly gram: Float64Array;
  /** C = ΦᵀΦ′. */
  readonly transition: Float64Array;
  /** b = Φᵀr. */
  readonly reward: Float64Array;
}

/** The same with G + Λ factorised. */
export interface LinearModel extends Omit<CrossProducts, 'gram'> {
  readonly gram: Cholesky;
}

/** Λ, in rows. It only settles what the rows leave open: any real shrinkage would add up over the steps as bias. */
export const RIDGE = 0.01;

/** The cross products of each group of examples. */
export function crossProducts(
  pool: TransitionPool,
  design: Design,
  groups = 1,
  groupOf = (_row: number): number => 0,
): CrossProducts[] {
  const { size, termStart, index, value, examples } = design;
  const all = Array.from({ length: groups }, () => ({
    gram: new Float64Array(size * size),
    transition: new Float64Array(size * size),
    reward: new Float64Array(size),
  }));
  for (let i = 0; i < examples.row.length; i++) {
    const [offer, row] = [examples.offer[i], examples.row[i]];
    const { gram, transition, reward } = all[groupOf(row)];
    const [first, end, next] = [termStart[offer], termStart[offer + 1], pool.next[row]];
    addOffer(design, offer, examples.weight[i] * pool.episodes.reward[row], reward);
    for (let term = first; term < end; term++) {
      const [scale, at] = [examples.weight[i] * value[term], index[term] * size];
      if (scale === 0) continue;
      for (let other = first; other <= term; other++) gram[at + index[other]] += scale * value[other];
      if (next >= 0) addRow(design, next, scale, transition, at);
    }
  }
  return all;
}

/** The model of all these examples together. */
export function linearModel(parts: readonly CrossProducts[], { size, arms }: Design): LinearModel {
  const total = (name: keyof CrossProducts, length: number): Float64Array => {
    const sums = new Float64Array(length);
    for (const { [name]: part } of parts) for (let at = 0; at < length; at++) sums[at] += part[at];
    return sums;
  };
  const gram = total('gram', size * size);
  const constants = new Set(arms.map(({ first }) => first));
  for (let j = 0; j < size; j++) if (!constants.has(j) || gram[j * size + j] === 0) gram[j * size + j] += RIDGE;
  return {
    gram: new Cholesky(gram, size),
    transition: total('transition', size * size),
    reward: total('reward', size),
  };
}

/** The least-squares coefficients of any function of the examples' rows. */
export function regressed(design: Design, { gram }: LinearModel, target: (row: number) => number): Float64Array {
  const { offer, row, weight } = design.examples;
  const sums = new Float64Array(design.size);
  for (let i = 0; i < offer.length; i++) addOffer(design, offer[i], weight[i] * target(row[i]), sums);
  return gram.solve(sums);
}

/** What is counted for a stretch of steps, and what stands in where the model has nothing to say. */
export interface Course {
  readonly steps: number;
  readonly discount: number;
  /** The value from a step on with no data. At `steps` it is that of every row. */
  readonly withoutData: (step: number) => number;
}

/**
 * Q_t = Φ·θ_t at each step up to and including `steps`:
 *
 *     θ_t = (G + Λ)⁻¹ (b + discount·C·P_{t+1}·θ_{t+1})
 *
 * P_t, which is `atStep`, does nothing unless the model has time in it.
 */
export function backward({ gram, transition, reward }: LinearModel, design: Design, course: Course): Float64Array[] {
  const { size, arms } = design;
  const { steps, discount, withoutData } = course;
  let later: Float64Array = new Float64Array(size).fill(withoutData(steps), size - 1);
  for (const { first } of arms) later[first] = withoutData(steps);
  const thetas = [later];
  for (let step = steps - 1; step >= 0; step--) {
    const theta = reward.slice();
    for (let j = 0; j < size; j++) theta[j] += discount * innerProduct(later, transition, j * size);
    gram.solve(theta)[size - 1] = withoutData(step);
    thetas.push(theta);
    later = atStep(design, theta, step);
  }
  return thetas.reverse();
}

/** The coefficients that value every row as if it were at this step. So rows from all steps can serve at each. */
export function atStep({ clocks }: Design, theta: Float64Array, step: number): Float64Array {
  const pinned = clocks.length > 0 ? theta.slice() : theta;
  for (const clock of clocks) levelCurve(clock, clock.atStep(step), pinned);
  return pinned;
}

/** Where the policy's episodes are at one step, undiscounted. */
export interface MeanBasis {
  /** m_t, their mean Φ. */
  readonly mean: Float64Array;
  /** v_t. Weights Φ·v_t make the examples' mean Φ that of the policy. */
  readonly balancing: Float64Array;
  /** m_t·v_t, the weights' sum of squares: one over the rows that they count as. */
  readonly leverage: number;
}

/**
 * The transpose of `backward`, from the mean Φ at the starts and without end:
 *
 *     v_t = (G + Λ)⁻¹ m_t        m_{t+1} = P_{t+1}ᵀ·Cᵀ·v_t
 *
 * `arriving` is the mean Φ of any that reach the second step without the model.
 */
export function* forward(
  { gram, transition }: LinearModel,
  { size, clocks }: Design,
  start: Float64Array,
  arriving: Float64Array = new Float64Array(size),
): Generator<MeanBasis, never> {
  for (let [step, mean] = [1, start]; ; step++) {
    const balancing = gram.solve(mean.slice().fill(0, size - 1));
    yield { mean, balancing, leverage: innerProduct(balancing, mean) };
    mean = step === 1 ? arriving.slice() : new Float64Array(size);
    for (let j = 0; j < size; j++) addScaled(mean, balancing[j], transition, j * size);
    for (const clock of clocks) gatherCurve(clock, clock.atStep(step), mean);
  }
}

/** x·y, where y begins at `from`. */
export function innerProduct(x: Float64Array, y: Float64Array, from = 0): number {
  let total = 0;
  for (let j = 0; j < x.length; j++) total += x[j] * y[from + j];
  return total;
}

/** x += scale·y, where y begins at `from`. */
export function addScaled(x: Float64Array, scale: number, y: Float64Array, from = 0): Float64Array {
  for (let j = 0; j < x.length; j++) x[j] += scale * y[from + j];
  return x;
}

/** The means over the steps of θ_t, P_t·θ_t and P_{t+1}·θ_{t+1}. They obey the same equation as any one step's. */
export type MeanThetas = Readonly<Record<'now' | 'pinned' | 'next', Float64Array>>;

/** `weights` has one for each step. */
export function meanThetas(design: Design, thetas: readonly Float64Array[], weights: Float64Array): MeanThetas {
  const [now, pinned, next] = Array.from({ length: 3 }, () => new Float64Array(design.size));
  const total = sumOf(weights);
  weights.forEach((weight, step) => {
    addScaled(now, weight / total, thetas[step]);
    addScaled(pinned, weight / total, atStep(design, thetas[step], step));
    addScaled(next, weight / total, atStep(design, thetas[step + 1], step + 1));
  });
  return { now, pinned, next };
}

/**
 * The transpose of `backward` and `meanThetas` together. For a function of the mean θs with the gradient g, it gives Σ v_t,
 * so that an example moves that function by w·(Φ·Σ v_t) times its residual. With ρ_t each step's share of the weights:
 *
 *     v_t = (G + Λ)⁻¹ (ρ_t·g_now + P_tᵀ·(ρ_t·g_pinned + ρ_{t−1}·g_next + discount·Cᵀ·v_{t−1}))
 */
export function balancingFor(
  { gram, transition }: LinearModel,
  { size, clocks }: Design,
  gradient: MeanThetas,
  weights: Float64Array,
  discount: number,
): Float64Array {
  const [sums, total] = [new Float64Array(size), sumOf(weights)];
  let mean: Float64Array = new Float64Array(size);
  weights.forEach((weight, step) => {
    addScaled(mean, weight / total, gradient.pinned);
    for (const clock of clocks) gatherCurve(clock, clock.atStep(step), mean);
    const balancing = gram.solve(addScaled(mean, weight / total, gradient.now).fill(0, size - 1));
    addScaled(sums, 1, balancing);
    mean = gradient.next.map((own) => (own * weight) / total);
    for (let j = 0; j < size; j++) addScaled(mean, discount * balancing[j], transition, j * size);
  });
  return sums;
}
