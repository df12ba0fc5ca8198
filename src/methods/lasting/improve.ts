import { AS_LOGGED, currentPractice, type DecisionRule, decisionRule, type Policy } from '../../model/policy.js';
import { indices } from '../../model/sort.js';
import type { Model } from '../../model/table.js';
import type { Query } from '../method.js';
import { PlainBackup } from '../tables/backups/plain.js';
import { confoundedBefore } from '../tables/problem.js';
import { effectiveHorizon } from '../tables/recursion.js';
import { greedyActions } from '../tables/safest-policy.js';
import { everyChoice, fromEveryState, selectionAt } from '../tables/selection.js';
import { BandReader, Bands, mix } from './bands.js';
import { meanReturns } from './laws.js';
import { choosePlan, MOST_GRID_STEPS } from './plan/choose.js';
import { groupsOf, type Plan } from './plan/plan.js';
import { inputAt, lastLaws } from './recursion.js';
import { backUpLaws, type StepInput } from './step.js';
import { tiltedChance } from './tilt.js';

/** The share of each state that the policy of every option leaves to current practice. */
const LOGGED_SHARE = 0.5;

/**
 * Steps back, and in each state takes the option whose worst-case law has the greatest mean. "As logged" is one of them,
 * is not confounded and wins ties, so the policy's bound is never worse than current practice's.
 */
export function safestLastingPolicy(model: Model, query: Omit<Query, 'policy'>): Policy {
  const horizon = effectiveHorizon(model, query.objective);
  const objective = {
    ...query.objective,
    horizon: model.time === 'pooled' ? Math.min(horizon, MOST_GRID_STEPS) : horizon,
  };
  const policy = everyOption(model, objective);
  const { plan } = choosePlan(model, { ...query, objective, policy });
  if (!plan) return currentPractice(model.stateCount);

  const stateStart = indices(model.stateCount + 1);
  const probability = new Float64Array(model.stateCount).fill(1);
  const rules: DecisionRule[] = [];
  let laws = lastLaws(plan);
  let taken!: Pick<StepInput, 'selection' | 'groups'>;
  for (let step = plan.selections.length - 1; step >= 0; step--) {
    const input = inputAt(plan, query, step, laws);
    const action = bestActions(plan, input);
    const isAsLater = rules[step + 1]?.action.every((same, state) => same === action[state]);
    rules[step] = isAsLater ? rules[step + 1] : { stateStart, action, probability };
    if (!isAsLater || model.time !== 'pooled') {
      const selection = selectionAt(fromEveryState(model), { rules: [rules[step]] }, objective, step);
      taken = { selection, groups: groupsOf(selection, plan.sign, plan.mostLevels) };
    }
    laws = backUpLaws({ ...input, ...taken });
  }
  // Where the horizon goes on past these steps, its end is far off at all of them.
  const confounded = confoundedBefore(query, rules.length);
  if (rules.length < horizon && model.time === 'pooled') rules.splice((confounded < rules.length ? confounded : 0) + 1);
  else if (rules.length < horizon) rules.push(...currentPractice(model.stateCount).rules);
  while (rules.length > 1 && rules.at(-1) === rules.at(-2)) rules.pop();
  return { rules };
}

/** Takes every option with some chance, so that its nodes serve any choice among them. */
function everyOption(model: Model, objective: Query['objective']): Policy {
  const practice = currentPractice(model.stateCount);
  const rules = model.tables.map((_, step) => {
    const { table, pair, state } = everyChoice(
      selectionAt(fromEveryState(model), practice, objective, step),
      objective.minCount,
    );
    const actions = Array.from(model.start, (): number[] => []);
    pair.forEach((own, row) => actions[state[row]].push(table.action[own]));
    return decisionRule(model.stateCount, (own) => [
      [AS_LOGGED, actions[own].length > 0 ? LOGGED_SHARE : 1],
      ...actions[own].map((action) => [action, (1 - LOGGED_SHARE) / actions[own].length] as const),
    ]);
  });
  return { rules };
}

function bestActions({ model, sign }: Plan, input: StepInput): Int32Array {
  const { later, discount, tilt, candidates, worst = 0 } = input;
  const { chosen, logged, states, unseen } = input.selection;
  const future = meanReturns(later, discount);
  const [q, loggedQ] = [chosen, logged].map((rows) => {
    const plain = new Float64Array(rows.pair.length);
    new PlainBackup(rows, sign).run(future, plain);
    return plain;
  });
  const best = new Float64Array(model.stateCount);
  states.forEach((state, index) => (best[state] = (unseen[index] / LOGGED_SHARE) * worst));
  logged.state.forEach((state, row) => (best[state] += (logged.weight[row] / LOGGED_SHARE) * loggedQ[row]));

  // Each chosen row's mean falls by the area between its worst-case law and its logged one.
  for (const group of input.groups.filter(({ isChosen }) => isChosen)) {
    const reader = new BandReader(new Bands(candidates, later, discount), group);
    for (let band = 1; band < candidates.length; band++) {
      const after = reader.read(band);
      for (let row = 0; row < q.length; row++) {
        const m = mix(group.levelled, group.pair[row], after);
        const added = tiltedChance(m, group.table.propensity[group.pair[row]], tilt.a, tilt.b) - m;
        q[row] -= (candidates[band] - candidates[band - 1]) * added;
      }
    }
  }
  return greedyActions(chosen, q, best);
}
