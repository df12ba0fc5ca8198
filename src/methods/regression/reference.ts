// The plain version of the forward pass under a hidden factor, to which tests hold tilted-terms.ts. Each stratum has a law
// m of the remaining return y, and the worst law κ(m). An episode carries a concave utility U of y, whose slope Ω is its
// weight. It starts as U(y) = y, and at each phase:
//
//     term +=  Σ_a π_e(a) · E U  (under m if the row took a, and κ(m) if not)  −  E_m U′
//     Ω′     =  Ω · (π_e + odds · κ′(m))  +  shortfall / the stratum's rows that took the arm
//     odds   =  (1 − π)/π · the movers' π_e
//     shortfall  =  κ′(m) · (Σ π_e · Ω over the rows that did not take it  −  Σ odds · Ω over those that did)
//
// U′, moved by the reward, is the next phase's U, and at the episode's end the term gains U′(reward). A fresh factor
// forgets y's law after each step. There U gives way to a line, whose slope is the flow: the weight that an outcome passes
// on, which follows the same equation with κ's ratio of masses in place of κ′.
import { bisectRight, group, pairs, range, sum } from 'd3-array';

import { END } from '../../model/episodes.js';
import type { PhaseLaws } from './laws.js';
import { NO_DATA } from './offers.js';
import type { OrderedLog } from './ordered-log.js';
import { inversePropensities } from './weights.js';

interface Utility {
  readonly value: (y: number) => number;
  readonly flow: (y: number) => number;
}

/** The total of each held-out episode's terms. Its mean over the folds' episodes is the bound. */
export function referenceTerms(log: OrderedLog, laws: readonly PhaseLaws[]): Float64Array {
  const terms = new Float64Array(log.episodeWeight.length);
  let arriving = new Map([...laws[0].fit.heldOut].map((row) => [row, [line(0, 1)]]));
  for (const own of laws) {
    const { phase, fit, sign } = own;
    const { rows, offerStart, isTaken, policyProbability, moverProbability, reward, next } = phase;
    const offers = [...fit.heldOut].flatMap((row) => {
      const parts = arriving.get(row) ?? [];
      const whole: Utility = {
        value: (y) => sum(parts, ({ value }) => value(y)),
        flow: (y) => sum(parts, ({ flow }) => flow(y)),
      };
      const utility = own.collapses && own !== laws[0] ? straightened(whole, own, row) : whole;
      const [episode, sampling] = [log.episode[rows[row]], log.weight[rows[row]]];
      return range(offerStart[row], offerStart[row + 1]).map((offer) => ({ row, offer, utility, episode, sampling }));
    });
    arriving = new Map();

    for (const [stratum, members] of group(offers, ({ offer }) => fit.stratumOf[offer])) {
      if (stratum === NO_DATA) {
        for (const { offer, utility, episode } of members)
          terms[episode] += policyProbability[offer] * utility.value(own.worst);
        continue;
      }
      const { nodes, below, tiltedBelow, slope, ratio, dispersion } = own.byStratum[stratum];
      const mean = (values: number[], chanceBelow: number[]): number =>
        values.at(-1)! - sum(risesOf(values), (rise, j) => rise * chanceBelow[j]);
      const atNodes = members.map((member) => {
        const { offer, utility } = member;
        const ys = Array.from(nodes, (x) => sign * fit.centre[offer] + fit.scale[offer] * x);
        const [values, flows] = [ys.map(utility.value), ys.map(utility.flow)];
        const rises = risesOf(values);
        const weight = sum(rises, (rise, j) => rise * below[j] * (1 - below[j])) / (dispersion * fit.scale[offer]) || 0;
        const odds = isTaken[offer] && (inversePropensities(log, phase)(offer, weight) - 1) * moverProbability[offer];
        const need = member.sampling * (isTaken[offer] ? -odds : policyProbability[offer]);
        return { ...member, ys, values, rises, flows, odds, need };
      });
      const takers = sum(members, ({ offer, sampling }) => isTaken[offer] * sampling);
      const shortfall = (of: 'rises' | 'flows'): number[] =>
        range(nodes.length).map((j) => sum(atNodes, (member) => member.need * member[of][j]) / takers);
      const [risesShort, flowsShort] = [shortfall('rises'), shortfall('flows')];

      for (const { row, offer, episode, ys, values, rises, flows, odds } of atNodes) {
        const probability = policyProbability[offer];
        terms[episode] += probability * mean(values, isTaken[offer] ? below : tiltedBelow);
        if (!isTaken[offer]) continue;
        const newRises = rises.map((rise, j) => rise * (probability + odds * slope[j]) + slope[j] * risesShort[j]);
        const newValues = ys.map((_, j) => -sum(newRises.slice(j)));
        const newFlows = flows.map((flow, j) => flow * (probability + odds * ratio[j]) + ratio[j] * flowsShort[j]);
        const earned = sign * reward[row];
        const after: Utility = {
          value: (y) => joined(ys, newValues, earned + y),
          flow: (y) => joined(ys, newFlows, Math.max(ys[0], Math.min(ys.at(-1)!, earned + y))),
        };
        terms[episode] -= mean(newValues, below);
        if (next[row] === END) terms[episode] += after.value(0);
        else arriving.set(next[row], [...(arriving.get(next[row]) ?? []), after]);
      }
    }
  }
  return terms;
}

const line = (intercept: number, slope: number): Utility => ({
  value: (y) => intercept + slope * y,
  flow: () => slope,
});

const risesOf = (values: number[]): number[] => pairs(values, (low, high) => high - low);

/** The line through U at the row's fitted value, which counts as one of two, with the flow there as its slope. */
function straightened({ value, flow }: Utility, laws: PhaseLaws, row: number): Utility {
  const fitted = laws.meanAt(row);
  const { low, high, highShare } = laws.valuesAround(fitted);
  const mean = (of: Utility['value']): number => (1 - highShare) * of(low) + highShare * of(high);
  return line(mean(value) - mean(flow) * fitted, mean(flow));
}

/** Straight between the points, and on beyond them. */
function joined(xs: number[], ys: number[], x: number): number {
  const j = bisectRight(xs, x, 1, xs.length - 1) - 1;
  return ys[j + 1] - ((ys[j + 1] - ys[j]) * (xs[j + 1] - x)) / (xs[j + 1] - xs[j]);
}
