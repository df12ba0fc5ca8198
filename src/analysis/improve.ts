import { type Improvement, WITHHELD } from '../inference/evaluation.js';
import { unitCount } from '../inference/resample.js';
import { splitEpisodes } from '../inference/split.js';
import type { Method } from '../methods/method.js';
import { dataSample, fitted } from '../methods/sample.js';
import { episodeCount, loggedSteps } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { perObject } from '../model/memo.js';
import { ROUNDING } from '../model/objective.js';
import { AS_LOGGED, choicesAt, type DecisionRule, decisionRule, type Policy, ruleAt } from '../model/policy.js';
import { randomStream } from '../model/random.js';
import { indexLog } from '../model/tabulate.js';
import { worded } from '../report/words/worded.js';
import { assess } from './assess.js';
import { chooseFit, requireServes } from './choose-fit.js';
import { methodValues, methodRequest } from './choose-method.js';
import { type Context, watched } from './context.js';
import { sendDetails } from './details.js';
import { readEvidence } from './evidence.js';
import type { Inquiry } from './inquiry.js';
import { labelsToShow } from './inspect.js';
import { checkImprovement, DEFAULT_HOLDOUT, type ImproveOptions, isMinimising, withDefaults } from './options.js';
import type { Platform } from './platform.js';
import { summaryOf } from './provenance.js';
import { policyCsv } from './policy-file.js';

/** The best of many thin pairs is mostly chance, and a pair with one outcome looks free of risk. */
const DEFAULT_MIN_COUNT = 5;

/** Learns the policy with the best worst case on some of the episodes, and certifies it on the others. */
export type ImproveCall = (given: ImproveOptions, options?: Context['options']) => Promise<Improvement>;

export function improveOn(platform: Platform): ImproveCall {
  return (given, options = {}) => improveIn({ options, platform }, given);
}

async function improveIn(context: Context, given: ImproveOptions): Promise<Improvement> {
  const { holdout = DEFAULT_HOLDOUT, gamma, delta = Infinity, ...shared } = checkImprovement(given);
  const analysis = { ...shared, policy: [], gamma: [1, gamma], delta: [delta] };
  // It chooses on tables whichever way it certifies, so the least count implies nothing about the fit.
  const request = methodRequest({ ...analysis, minCount: undefined });
  const settings = withDefaults(analysis);

  return watched(context, async () => {
    const [evidence] = await readEvidence(settings, request, context);
    const { data, practice } = evidence;
    if ('episodes' in data && data.episodes.covariates?.some(({ origin }) => origin !== 'binned')) {
      throw new InputError(
        'improve chooses an action for each state, and cannot yet use covariates or a continuous state. Group what the policy should see with --state and --bins, or write a rule and give it to evaluate.',
      );
    }
    const whole = { ...evidence, ...chooseFit(evidence, settings, request), ...context, settings };
    const summary = summaryOf([whole]);
    context.options.onRead?.(summary);

    const [learning, certifying] = split(whole, holdout);
    const { horizon } = learning.objective;
    const learned = asLoggedWhereRare(await bestWorstCase(request.methodOf('tables'), learning), whole);
    // The last rule serves every later step, and nothing was learned about steps that a part lacks.
    const candidate: Policy =
      horizon < whole.objective.horizon
        ? { rules: [...Array.from({ length: horizon }, (_, step) => ruleAt(learned, step)), ...practice.rules] }
        : learned;

    await requireServes(certifying);
    const policies = [{ name: 'The candidate', notes: [], ...candidate }];
    const inquiry = { ...certifying, policies };
    const evaluation = worded({ ...(await assess(inquiry)), data: summary });
    await sendDetails([inquiry]);

    const { gain } = evaluation.bounds.at(-1)!;
    const margin = isMinimising(settings) ? -(gain.ciUpper ?? gain.upper) : (gain.ciLower ?? gain.lower);
    const certified = evaluation.verdicts[0].verdict === 'better' && margin > ROUNDING * evidence.scale;
    const rules = [...new Set(candidate.rules)];
    const candidateStates = data.labels.states.filter((_, state) =>
      rules.some(({ action }) => action[state] !== AS_LOGGED),
    ).length;
    const sizeOf = ({ sample }: Inquiry): number => episodeCount(sample.episodes!);
    return {
      policy: policyCsv(certified ? candidate : practice, data.labels),
      changedStates: certified ? candidateStates : 0,
      candidateStates,
      certified,
      episodes: whole.sample.episodes && {
        learnedOn: sizeOf(learning),
        heldOut: certifying === learning ? 0 : sizeOf(certifying),
      },
      evaluation,
    };
  });
}

/** The policy file names each state that it changes, so it may not change one that could single someone out. */
function asLoggedWhereRare(policy: Policy, whole: Inquiry): Policy {
  const { states } = labelsToShow(whole);
  const masked = perObject((rule: DecisionRule) =>
    decisionRule(states.length, (state) => (states[state] === WITHHELD ? [[AS_LOGGED, 1]] : choicesAt(rule, state))),
  );
  return { rules: policy.rules.map((rule) => masked(rule)) };
}

/** The episodes to learn on and those to certify on, with a horizon that both reach. */
function split(whole: Inquiry, holdout: number): Inquiry[] {
  const { episodes, time, seed } = whole.sample;
  if (!episodes || holdout === 0) return [whole, whole];
  if (unitCount(episodes) < 2) {
    throw new InputError(
      `The log has a single ${episodes.cluster ? 'cluster' : 'episode'}, so none can be held out. Use --holdout 0.`,
    );
  }
  const parts = splitEpisodes(episodes, holdout, randomStream([...seed, 'holdout']));
  // A part may lack the longest episodes, and so the last steps.
  const steps = Math.min(...parts.map(loggedSteps));
  const isByStep = time === 'per-step' || whole.method.time === 'per-step';
  const isCutShort = isByStep && steps < Math.min(whole.objective.horizon, loggedSteps(episodes));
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
