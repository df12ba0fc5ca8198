// The forward pass of the exponential bound. Each term's share of its state's sum is both the chance of following it
// and, divided by θ, the fall in V when its weight grows.
import { signOf } from '../../../model/objective.js';
import { type Model, tableAt } from '../../../model/table.js';
import type { Query } from '../../method.js';
import { STATE_OFFSET, worstSeen } from '../../tables/branches.js';
import { imaginedOutcome, worstEnding } from '../../tables/extremes.js';
import { limitsOn } from '../../tables/problem.js';
import { recordStretches, StretchWalk } from '../../tables/scores/stretches.js';
import { ExponentialStepper, REWARD_LEVELS } from '../exponential.js';
import { onLevels } from '../plan/rewards.js';
import { tiltAt } from '../tilt.js';
import type { Credits } from './credits.js';

/** Each costs a pass over every level of reward. */
const MOST_STRETCHES = 2000;

export function creditExponential(credits: Credits, model: Model, query: Query, theta: number): void {
  const { discount } = query.objective;
  const sign = signOf(query.side);
  const stepper = new ExponentialStepper(model, query, theta);
  const { startValues, stretches } = recordStretches(model, query, stepper, MOST_STRETCHES);
  const walk = new StretchWalk(model, discount);
  for (const { step, count, future } of stretches) {
    const table = tableAt(model, step);
    const worst = worstSeen(table, sign, future);
    const values = new Float64Array(future.length).fill(worst.value);
    stepper.backUp({ step, future, values, worst: worst.value });
    const terms = stepper.termsAt(step, worst);
    const shares = terms.map(
      ({ from, to, weight, reward }) => weight * Math.exp(theta * (values[from] - reward - future[to])),
    );
    const visits = walk.take(count, (present, following) =>
      terms.forEach(({ from, to }, term) => (following[to] += discount * present[from] * shares[term])),
    );

    const { chosen, logged } = stepper.scope(step);
    const imagined = imaginedOutcome(model, table, sign, future).value;
    for (const rows of [chosen, logged].filter(({ pair }) => pair.length > 0)) {
      const levelled = onLevels(rows.table, REWARD_LEVELS);
      const { levels, slots, pairStart, probability, move } = levelled;
      const credit = credits.of(rows.table, levelled);
      const b = rows === chosen ? tiltAt(limitsOn(rows.table, query), step).b : 1;
      rows.pair.forEach((pair, row) => {
        const own = rows.state[row] + STATE_OFFSET;
        if (visits[own] === 0) return;
        const flow = visits[own] / theta;
        const propensity = rows.table.propensity[pair];
        const beta = 1 + (1 - propensity) * (b - 1);
        const shareAt = (loss: number): number => rows.weight[row] * beta * Math.exp(theta * loss);
        let mean = 0;
        for (let i = pairStart[pair]; i < pairStart[pair + 1]; i++) {
          const share = shareAt(values[own] - sign * levels[Math.floor(move[i] / slots)] - future[move[i] % slots]);
          credit.entry[i] -= flow * share;
          mean += probability[i] * share;
        }
        for (let i = pairStart[pair]; i < pairStart[pair + 1]; i++) credit.entry[i] += flow * mean;
        const { moved } = rows;
        if (moved) credit.action[moved.from[row]] -= (flow * mean) / moved.propensity[moved.from[row]];
        else credit.action[pair] -= flow * mean * (rows === chosen ? (1 - b) / beta : 1 / propensity);
        // A stretch's values may lack what the steps after it add, which an ending would lose too.
        const loss = Math.max(values[own] - imagined, startValues[rows.state[row]] - worstEnding(model, table, sign));
        credit.imagined[pair] += flow * Math.log1p((shareAt(loss) - mean) / (credit.rows[pair] + 1));
      });
    }
  }
}
