// What Γ and Δ allow a lasting factor to do to a chance, at each step.
import type { Question } from '../method.js';
import { confoundedBefore, isConfounded } from '../tables/problem.js';

export type Strengths = Pick<Question, 'gamma' | 'delta' | 'confoundedSteps'>;

/** The least and greatest factor by which the hidden factor can scale the chance of a course of events. */
export interface Tilt {
  readonly a: number;
  readonly b: number;
}

export const NO_TILT: Tilt = { a: 1, b: 1 };

/** a = 1 − (1 − 1/Γ)(1 − 1/Δ) and b = 1 + (Γ − 1)·min((Δ − 1)/Γ, 1 − 1/Δ), written so that either may be infinite. */
export function tiltAt(strengths: Strengths, step: number): Tilt {
  if (!isConfounded(strengths, step)) return NO_TILT;
  const { gamma, delta } = strengths;
  return {
    a: 1 - (1 - 1 / gamma) * (1 - 1 / delta),
    b: 1 + Math.min((1 - 1 / gamma) * (delta - 1), (gamma - 1) * (1 - 1 / delta)),
  };
}

/** The most that the steps before this one can scale a chance by. */
export function magnification(strengths: Strengths, step: number): number {
  return tiltAt(strengths, 0).b ** confoundedBefore(strengths, step);
}

/** κ(m) = min(b·m, 1 − a·(1 − m)): the greatest chance, among those who did not take the action, of what has chance m. */
export function kappa(m: number, a: number, b: number): number {
  return m > 0 ? Math.min(b * m, 1 - a + a * m) : 0;
}

/** π·m + (1 − π)·κ(m): the greatest chance of it under a policy that takes the action whatever the hidden factor. */
export function tiltedChance(m: number, propensity: number, a: number, b: number): number {
  return m + (1 - propensity) * (kappa(m, a, b) - m);
}

/** Where nothing has any chance, κ may be infinitely steep. It stops here, so that it still multiplies with 0. */
const MOST_SLOPE = 1e12;

/** κ' is `b` up to `pivot`, and then `a`. Counts often put m just at the kink, where rounding must not decide. */
export function kinkOf({ a, b }: Tilt): Tilt & { readonly pivot: number } {
  const steep = Math.min(b, MOST_SLOPE);
  return { a, b: steep, pivot: ((1 - a) / (steep - a)) * (1 + 1e-12) };
}
