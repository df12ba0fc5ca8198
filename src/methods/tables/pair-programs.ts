import type { Interval, LinearProgram } from '../linear-program.js';
import type { Confounding } from './problem.js';
import { loggedLaw, type PairWitness } from './witness.js';
import type { OutcomeTable } from '../../model/table.js';

// The sensitivity model written straight from its definitions. It shares no arithmetic with the backups, so that it can
// check them.

function box(q: number, k: number): Interval {
  if (q <= 0 || q >= 1) return { low: q, high: q };
  return k === Infinity ? { low: 0, high: 1 } : { low: q / (q + k * (1 - q)), high: (k * q) / (k * q + (1 - q)) };
}

/** A pair's backup as a linear program, whose optimum plus `constant` is Q. */
export function pairProgram(
  table: OutcomeTable,
  { pair, levels }: PairWitness,
  values: readonly number[],
  { method, gamma, delta }: Required<Confounding>,
): { program: LinearProgram; constant: number } {
  const logged = [...loggedLaw(table, pair)];
  const propensity = table.propensity[pair];
  const constraints = [{ terms: logged.map((_, i) => [i, 1] as const), low: 1, high: 1 }];
  if (delta === Infinity && gamma < Infinity && !method.startsWith('robust-mdp')) {
    // Confounded FQE, in the reweighted probabilities g·P̂.
    const [alpha, beta] = [propensity + (1 - propensity) / gamma, propensity + (1 - propensity) * gamma];
    const variables = logged.map((probability) => ({ low: alpha * probability, high: beta * probability }));
    return { program: { cost: values, variables, constraints }, constant: 0 };
  }
  // The witness's posterior w is held fixed. The variables are the law under the level with the smaller w, and the
  // other level's law is then (P̂ − w·law)/(1 − w).
  // Rows moved from another action have no propensity to work it out from, and any confounder's is 1/(1 + Γ).
  const posteriors =
    propensity > 0
      ? levels.map((level) => (level.prior * level.propensity) / propensity)
      : [1 - 1 / (1 + gamma), 1 / (1 + gamma)];
  const free = posteriors[0] < posteriors[1] ? 0 : 1;
  const [w, p] = [posteriors[free], levels[free].prior];
  const variables = logged.map((probability) => {
    const { low, high } = box(probability, delta);
    if (w < 1e-9) return { low, high };
    return {
      low: Math.max(low, (probability - (1 - w) * high) / w),
      high: Math.min(high, (probability - (1 - w) * low) / w),
    };
  });
  const mean = logged.reduce((sum, probability, i) => sum + probability * values[i], 0);
  const cost = values.map((value) => (value * (p - w)) / (1 - w));
  return { program: { cost, variables, constraints }, constant: (mean * (1 - p)) / (1 - w) };
}

/** The most by which a witness leaves its boxes, fails to be a distribution, or fails to reproduce the log. */
export function witnessViolation(
  table: OutcomeTable,
  { pair, levels }: PairWitness,
  { gamma, delta }: Pick<Required<Confounding>, 'gamma' | 'delta'>,
): number {
  const logged = loggedLaw(table, pair);
  const propensity = table.propensity[pair];
  const outside = (value: number, { low, high }: Interval): number => Math.max(0, low - value, value - high);
  const mixed = (part: (level: (typeof levels)[0]) => number): number =>
    levels.reduce((sum, level) => sum + level.prior * level.propensity * part(level), 0);
  const faults = [Math.abs(mixed(() => 1) - propensity), Math.abs(levels[0].prior + levels[1].prior - 1)];
  for (const level of levels) {
    faults.push(outside(level.propensity, box(propensity, gamma)));
    faults.push(Math.abs(level.probability.reduce((sum, probability) => sum + probability, 0) - 1));
    logged.forEach((probability, i) => faults.push(outside(level.probability[i], box(probability, delta))));
  }
  logged.forEach((probability, i) =>
    faults.push(Math.abs(mixed((level) => level.probability[i]) - propensity * probability)),
  );
  return faults.reduce((largest, fault) => Math.max(largest, fault));
}

/** How far the witnesses of all of a state's actions are from making a policy under each level. */
export function policyImbalance(witnesses: readonly PairWitness[]): number {
  const miss = (level: number): number =>
    Math.abs(witnesses.reduce((sum, { levels }) => sum + levels[level].propensity, 0) - 1);
  return Math.max(miss(0), miss(1));
}
