// Without covariates: an action for each state and step, chosen on tables.
import { WITHHELD } from '../../inference/evaluation.js';
import type { Method } from '../../methods/method.js';
import { dataSample, fitted } from '../../methods/sample.js';
import { type Episodes, loggedSteps } from '../../model/episodes.js';
import { perObject } from '../../model/memo.js';
import { AS_LOGGED, choicesAt, type DecisionRule, decisionRule, type Policy, ruleAt } from '../../model/policy.js';
import { indexLog } from '../../model/tabulate.js';
import { chooseFit, fitForPolicy } from '../choose-fit.js';
import { type MethodRequest, methodValues } from '../choose-method.js';
import type { Inquiry } from '../inquiry.js';
import { labelsToShow } from '../inspect.js';
import { isMinimising } from '../options.js';

/** The best of many thin pairs is mostly chance, and a pair with one outcome looks free of risk. */
const DEFAULT_MIN_COUNT = 5;

/** `parts` has the episodes to learn on and those to certify on, unless all the data serve for both. */
export async function candidateByState(
  whole: Inquiry,
  parts: readonly Episodes[] | undefined,
  request: MethodRequest,
): Promise<{ candidate: Policy; certifying: Inquiry }> {
  const isEarly = whole.reason === 'early steps';
  const { episodes } = whole.sample;
  const [learning, certifying] = isEarly
    ? earlyInquiriesOn(parts ?? [episodes!, episodes!], whole, request)
    : parts
      ? inquiriesOn(parts, whole)
      : [whole, whole];
  const learned = asLoggedWhereRare(await bestWorstCase(request.methodOf('tables'), learning), whole);
  // A pooled regression cannot certify a policy that depends on the step.
  const candidate =
    certifying.method.family === 'pooled'
      ? { rules: [ruleAt(learned, 0)] }
      : asLoggedFrom(learning.objective.horizon, learned, whole);
  const fit = isEarly && (await fitForPolicy(certifying, candidate, certifying));
  return { candidate, certifying: { ...certifying, ...fit } };
}

/** The last rule serves every later step, and nothing was learned about steps that a part lacks. */
function asLoggedFrom(horizon: number, learned: Policy, whole: Inquiry): Policy {
  if (horizon >= whole.objective.horizon) return learned;
  const known = Array.from({ length: horizon }, (_, step) => ruleAt(learned, step));
  return { rules: [...known, ...whole.practice.rules] };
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

/** Only the certificate must allow for a drift, so learning pools the steps. The held-out part may be too thin for the whole's fit. */
function earlyInquiriesOn(
  [learnedOn, heldOut]: readonly Episodes[],
  whole: Inquiry,
  request: MethodRequest,
): Inquiry[] {
  const horizon = Math.min(whole.objective.horizon, loggedSteps(heldOut));
  const evidence = { ...whole, data: { ...whole.data, episodes: heldOut }, fallback: undefined };
  const fit = chooseFit(evidence, { ...whole.settings, horizon }, request);
  const sample = dataSample(indexLog(learnedOn, 'pooled'), whole.sample.seed);
  return [
    { ...whole, sample, objective: fit.objective },
    { ...evidence, ...fit },
  ];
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
