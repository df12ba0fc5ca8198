// The lasting bound, written to be read. It keeps every atom, so it suits small problems only.
import { END } from '../../model/episodes.js';
import { signOf } from '../../model/objective.js';
import { AS_LOGGED, ruleAt } from '../../model/policy.js';
import { findPair, type Model, type OutcomeTable, tableAt } from '../../model/table.js';
import type { Query } from '../method.js';
import { kappa, type Tilt, tiltAt } from './tilt.js';

type Law = (readonly [value: number, mass: number])[];

const mean = (law: Law): number => law.reduce((sum, [value, mass]) => sum + value * mass, 0);
const scaled = (law: Law, share: number): Law => law.map(([value, mass]) => [value, share * mass]);

/** The law whose distribution function is π·m + (1 − π)·κ(m), where m is that of `law`. */
function tilted(law: Law, propensity: number, { a, b }: Tilt): Law {
  const masses = new Map<number, number>();
  for (const [value, mass] of law) masses.set(value, (masses.get(value) ?? 0) + mass);
  const bent = (m: number): number => propensity * m + (1 - propensity) * kappa(m, a, b);
  let m = 0;
  return [...masses].sort(([x], [y]) => x - y).map(([value, mass]) => [value, -bent(m) + bent((m += mass))]);
}

/**
 * From a point mass at 0, with F the distribution function of the remaining return:
 *
 *     m(y|x,a) = Σ_i P̂_i · F_next((y − reward_i)/discount | next_i)
 *     F(y|x)   = Σ_a π_e(a|x) · [ π·m + (1 − π)·κ(m) ]
 *
 * "As logged" takes m itself, and a pair with no data is a point mass at the least mean of any outcome.
 */
export function referenceBound(model: Model, query: Query): number {
  const { horizon, discount, minCount = 0 } = query.objective;
  const sign = signOf(query.side);
  let later: Law[] = Array.from(model.start, () => [[0, 1]]);
  let laterUnknown: Law = [[0, 1]];
  for (let step = horizon - 1; step >= 0; step--) {
    const logged = tableAt(model, step);
    const chosen = logged.whenChosen ?? logged;
    const rule = ruleAt(query.policy, step);
    const after = (i: number): Law =>
      (logged.next[i] === END ? [[0, 1]] : (later[logged.next[i]] ?? laterUnknown)).map(([value, mass]) => [
        sign * logged.reward[i] + discount * value,
        mass,
      ]);
    const unknown: Law = [[Math.min(...Array.from(logged.next, (_, i) => mean(after(i)))), 1]];
    const lawOf = ({ pairStart, probability }: OutcomeTable, pair: number): Law =>
      pairStart[pair] === pairStart[pair + 1]
        ? unknown
        : range(pairStart, pair).flatMap((i) => scaled(after(i), probability[i]));
    const taking = (state: number, action: number): Law => {
      const pairs = range(logged.stateStart, state);
      if (action === AS_LOGGED && pairs.length > 0)
        return pairs.flatMap((pair) => scaled(lawOf(logged, pair), logged.propensity[pair]));
      const pair = findPair(logged, state, action);
      if (pair < 0 || logged.count[pair] < minCount) return unknown;
      return tilted(lawOf(chosen, pair), chosen.propensity[pair], tiltAt(query, step));
    };
    later = later.map((_, state) => {
      const entries = range(rule.stateStart, state);
      if (entries.length === 0) return unknown;
      return entries.flatMap((entry) => scaled(taking(state, rule.action[entry]), rule.probability[entry]));
    });
    laterUnknown = unknown;
  }
  return sign * later.reduce((sum, law, state) => sum + model.start[state] * mean(law), 0);
}

function range(start: Int32Array, owner: number): number[] {
  return Array.from({ length: start[owner + 1] - start[owner] }, (_, index) => start[owner] + index);
}
