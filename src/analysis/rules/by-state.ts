// Without covariates: an action for each state and step, chosen on tables.
import { WITHHELD } from '../../inference/evaluation.js';
import type { Method } from '../../methods/method.js';
import { dataSample, fitted } from '../../methods/sample.js';
import { type Episodes, loggedSteps } from '../../model/episodes.js';
import { perObject } from '../../model/memo.js';
import { AS_LOGGED, choicesAt, type DecisionRule, decisionRule, type Policy, ruleAt } from '../../model/policy.js';
import { indexLog } from '../../model/tabulate.js';
import { methodValues } from '../choose-method.js';
import type { Inquiry } from '../inquiry.js';
import { labelsToShow } from '../inspect.js';
import { isMinimising } from '../options.js';

/** The best of many thin pairs is mostly chance, and a pair with one outcome looks free of risk. */
const DEFAULT_MIN_COUNT = 5;

/** `parts` has the episodes to learn on and those to certify on, unless all the data serve for both. */
export async function candidateByState(
  whole: Inquiry,
  parts: readonly Episodes[] | undefined,
  tables: Method,
): Promise<{ candidate: Policy; certifying: Inquiry }> {
  const [learning, certifying] = parts ? inquiriesOn(parts, whole) : [whole, whole];
  const { horizon } = learning.objective;
  const learned = asLoggedWhereRare(await bestWorstCase(tables, learning), whole);
  if (horizon >= whole.objective.horizon) return { candidate: learned, certifying };
  // The last rule serves every later step, and nothing was learned about steps that a part lacks.
  const known = Array.from({ length: horizon }, (_, step) => ruleAt(learned, step));
  return { candidate: { rules: [...known, ...whole.practice.rules] }, certifying };
}

/** The policy file names each state that it changes, so it may not change one that could single someone out. */
function asLoggedWhereRare(policy: Policy, whole: Inquiry): Policy {
  const { states } = labelsToShow(whole);
  const masked = perObject((rule: DecisionRule) =>
    decisionRule(states.length, (state) => (states[state] === WITHHELD ? [[AS_LOGGED, 1]] : choicesAt(rule, state))),
  );
  return { rules: policy.rules.map((rule) => masked(rule)) };
}

/** An inquiry for each part, with a horizon that both reach. */
function inquiriesOn(parts: readonly Episodes[], whole: Inquiry): Inquiry[] {
  const { episodes, time, seed } = whole.sample;
  // A part may lack the longest episodes, and so the last steps.
  const steps = Math.min(...parts.map(loggedSteps));
  const isByStep = time === 'per-step' || whole.method.time === 'per-step';
  const isCutShort = isByStep && steps < Math.min(whole.objective.horizon, loggedSteps(episodes!));
  const objective = isCutShort ? { ...whole.objective, horizon: steps } : whole.objective;
  return parts.map((part) => {
    const source = indexLog(part, time);
    return { ...whole, source, sample: dataSample(source, seed), objective };
  });
}

async function bestWorstCase(tables: Method, { sample, objective, settings }: Inquiry): Promise<Policy> {
  const minCount = settings.minCount ?? (sample.episodes ? DEFAULT_MIN_COUNT : 0);
  return tables.improve!(await fitted(tables, sample), {
    ...methodValues(settings, tables),
    objective: { ...objective, minCount },
    gamma: settings.gamma.at(-1)!,
    delta: settings.delta[0],
    side: isMinimising(settings) ? 'upper' : 'lower',
  });
}
