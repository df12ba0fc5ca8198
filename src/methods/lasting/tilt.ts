import type { Question } from '../method.js';

export type Strengths = Pick<Question, 'gamma' | 'delta' | 'confoundedSteps'>;

/** The least and greatest factor by which the hidden factor can scale the chance of a course of events. */
export interface Tilt {
  readonly a: number;
  readonly b: number;
}

export const NO_TILT: Tilt = { a: 1, b: 1 };

/** a = 1 − (1 − 1/Γ)(1 − 1/Δ) and b = 1 + (Γ − 1)·min((Δ − 1)/Γ, 1 − 1/Δ), written so that either may be infinite. */
export function tiltAt({ gamma, delta, confoundedSteps = Infinity }: Strengths, step: number): Tilt {
  if (step >= confoundedSteps || gamma === 1 || delta === 1) return NO_TILT;
  return {
    a: 1 - (1 - 1 / gamma) * (1 - 1 / delta),
    b: 1 + Math.min((1 - 1 / gamma) * (delta - 1), (gamma - 1) * (1 - 1 / delta)),
  };
}

/** κ(m) = min(b·m, 1 − a·(1 − m)): the greatest chance, among those who did not take the action, of what has chance m. */
export function kappa(m: number, a: number, b: number): number {
  return m > 0 ? Math.min(b * m, 1 - a + a * m) : 0;
}
