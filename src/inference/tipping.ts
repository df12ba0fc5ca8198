/** By how much a verdict holds at some Γ. It never rises with Γ, and the verdict holds while it is positive. */
export type Margin = (gamma: number) => Promise<number>;

export interface Probe {
  readonly gamma: number;
  readonly margin: number;
}

/** Past this, a verdict that still holds is reported as holding up to here. */
const LARGEST_FINITE = 1e9;
/** A smooth margin needs no more rounds than this, with a curve through so many probes. */
const SMOOTH_ROUNDS = 4;
const CURVE_PROBES = 4;

/**
 * The Γ at which a verdict stops holding, to a relative `tolerance` and on the side where it still holds. `known`
 * margins narrow the search for free. It works in 1/Γ, where bounds are nearly linear and Γ = ∞ is an ordinary point,
 * by inverse interpolation and, where that fails, by regula falsi with the Anderson–Björck correction.
 */
export async function tippingPoint(marginAt: Margin, tolerance: number, known: readonly Probe[] = []): Promise<number> {
  const probes = [...known];
  const probe = async (gamma: number): Promise<Probe> =>
    probes[probes.push({ gamma, margin: await marginAt(gamma) }) - 1];
  const ascending = known.toSorted((a, b) => a.gamma - b.gamma);
  const firstFailure = ascending.find(({ margin }) => margin <= 0);
  let holds =
    ascending.findLast(({ gamma, margin }) => margin > 0 && (!firstFailure || gamma < firstFailure.gamma)) ??
    (firstFailure?.gamma === 1 ? firstFailure : await probe(1));
  if (holds.margin <= 0) return 1;
  let fails = firstFailure ?? (holds.gamma === Infinity ? holds : await probe(Infinity));
  if (fails.margin > 0) return Infinity;

  let [above, below] = [holds.margin, fails.margin];
  let lastHeld: boolean | undefined;
  for (let round = 0; fails.gamma > holds.gamma * (1 + tolerance) && holds.gamma < LARGEST_FINITE; round++) {
    // A flat stretch gives the secant nothing to go on, so a slow search falls back on halving.
    const share = round > 6 && round % 2 === 1 ? 0.5 : above / (above - below);
    const bySecant = 1 / (1 / holds.gamma + share * (1 / fails.gamma - 1 / holds.gamma));
    const byCurve = round < SMOOTH_ROUNDS ? rootOfCurve(probes) : NaN;
    const guess = byCurve >= holds.gamma && byCurve <= fails.gamma ? byCurve : bySecant;
    const nudge = 1 + 0.9 * tolerance;
    const next = await probe(Math.max(holds.gamma * nudge, Math.min(guess, fails.gamma / nudge, holds.gamma * 100)));
    const held = next.margin > 0;
    const shrink = 1 - next.margin / (held ? above : below);
    const damping = held !== lastHeld ? 1 : shrink > 0 ? shrink : 0.5;
    if (held) [holds, above, below] = [next, next.margin, below * damping];
    else [fails, below, above] = [next, next.margin, above * damping];
    lastHeld = held;
  }
  return holds.gamma;
}

/** By Lagrange's polynomial for 1/Γ as a function of the margin, through the probes whose margins are nearest 0. */
function rootOfCurve(probes: readonly Probe[]): number {
  const nearest = probes.toSorted((a, b) => Math.abs(a.margin) - Math.abs(b.margin)).slice(0, CURVE_PROBES);
  const termOf = (own: Probe): number =>
    nearest.reduce(
      (term, other) => (other === own ? term : (term * other.margin) / (other.margin - own.margin)),
      1 / own.gamma,
    );
  return 1 / nearest.reduce((sum, own) => sum + termOf(own), 0);
}

/** The margin at `gamma` on the line, in 1/Γ, between the probes around it. They ascend from Γ = 1, and the last holds on. */
export function interpolated(probes: readonly Probe[], gamma: number): number {
  const before = probes.findLast((probe) => probe.gamma <= gamma)!;
  const after = probes.find((probe) => probe.gamma > gamma);
  if (!after) return before.margin;
  const share = (1 / before.gamma - 1 / gamma) / (1 / before.gamma - 1 / after.gamma);
  return before.margin + share * (after.margin - before.margin);
}
