import type { Improvement } from '../../inference/evaluation.js';
import { splitEpisodes } from '../../inference/split.js';
import { dataSample, fitted, type Source } from '../../methods/sample.js';
import { episodeCount, loggedSteps } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { ROUNDING } from '../../model/objective.js';
import { AS_LOGGED, currentPractice, type Policy, ruleAt } from '../../model/policy.js';
import { randomStream } from '../../model/random.js';
import { indexLog } from '../../model/tabulate.js';
import { worded } from '../../report/words/worded.js';
import { assess } from '../evaluate/assess.js';
import { chooseFit, requireServes } from '../evaluate/choose-fit.js';
import { wishOf } from '../evaluate/choose-method.js';
import { withProgress } from '../evaluate/evaluate.js';
import { readEvidence } from '../evaluate/evidence.js';
import { checkImprovement, DEFAULTS, type ImproveOptions } from '../evaluate/options.js';
import { summaryOf } from '../evaluate/provenance.js';
import { type EvaluateOptions, isMinimising, withDefaults } from '../evaluate/settings.js';
import { policyCsv } from './policy-file.js';

/** The best of many thin pairs is mostly luck, and a pair with one outcome looks free of risk. */
const DEFAULT_MIN_COUNT = 5;

/** Learns the policy with the best worst case on some of the episodes, and certifies it on the others. */
export async function improve(
  given: ImproveOptions,
  options: Omit<EvaluateOptions, 'method'> = {},
): Promise<Improvement> {
  const { holdout = DEFAULTS.holdout, gamma, delta = Infinity, ...shared } = checkImprovement(given);
  const analysis = { ...shared, policy: [], gamma: [1, gamma], delta: [delta] };
  // It chooses on tables whichever way it certifies, so the least count implies nothing about the fit.
  const wish = wishOf({ ...analysis, minCount: undefined });
  const settings = withDefaults(analysis);

  return withProgress(options, async () => {
    const evidence = await readEvidence(settings, wish);
    const { data } = evidence;
    if ('episodes' in data && data.episodes.covariates?.some(({ origin }) => origin !== 'binned')) {
      throw new InputError(
        'improve chooses an action for each state, and cannot yet use covariates or a continuous state. Group what the policy should see with --state and --bins, or write a rule and give it to evaluate.',
      );
    }
    const fit = await chooseFit(evidence, settings, wish);
    const summary = summaryOf(evidence, fit);
    options.onRead?.(summary);

    const [learning, certifying] = split(fit.source, holdout, settings.seed);
    // A part may lack the longest episodes, and so the last steps.
    const isByStep = fit.source.time === 'per-step' || fit.method.family === 'regression';
    const stepsOf = (source: Source): number =>
      'episodes' in source && isByStep ? loggedSteps(source.episodes) : Infinity;
    const isCutShort =
      Math.min(stepsOf(learning), stepsOf(certifying)) < Math.min(fit.objective.horizon, stepsOf(fit.source));
    const horizon = isCutShort ? Math.min(stepsOf(learning), stepsOf(certifying)) : fit.objective.horizon;

    const chooser = wish.methodOf('tables');
    const side = isMinimising(settings) ? 'upper' : 'lower';
    const minCount = settings.minCount ?? ('episodes' in data ? DEFAULT_MIN_COUNT : 0);
    const learned = await chooser.improve!(await fitted(chooser, dataSample(learning, [settings.seed])), {
      objective: { ...fit.objective, horizon, minCount },
      confoundedSteps: settings.confoundedSteps,
      gamma,
      delta,
      side,
    });
    const practice = currentPractice(data.labels.states.length);
    // The last rule serves every later step, and nothing was learned about steps that a part lacks.
    const candidate: Policy = isCutShort
      ? { rules: [...Array.from({ length: horizon }, (_, step) => ruleAt(learned, step)), ...practice.rules] }
      : learned;

    const heldOut = { ...fit, source: certifying, objective: { ...fit.objective, horizon } };
    await requireServes(heldOut, settings);
    const policies = [{ name: 'The candidate', notes: [], ...candidate }];
    const evaluation = worded({
      ...(await assess({ ...evidence, policies }, heldOut, settings, options)),
      data: summary,
    });

    const { gain } = evaluation.bounds.at(-1)!;
    const margin = side === 'lower' ? (gain.ciLower ?? gain.lower) : -(gain.ciUpper ?? gain.upper);
    const certified = evaluation.verdicts[0].verdict === 'better' && margin > ROUNDING * evidence.scale;
    const rules = [...new Set(candidate.rules)];
    const candidateStates = data.labels.states.filter((_, state) =>
      rules.some(({ action }) => action[state] !== AS_LOGGED),
    ).length;
    const sizeOf = (source: Source): number => ('episodes' in source ? episodeCount(source.episodes) : 0);
    return {
      policy: policyCsv(certified ? candidate : practice, data.labels),
      changedStates: certified ? candidateStates : 0,
      candidateStates,
      certified,
      episodes:
        'episodes' in data
          ? { learnedOn: sizeOf(learning), heldOut: certifying === learning ? 0 : sizeOf(certifying) }
          : undefined,
      evaluation,
    };
  });
}

function split(source: Source, holdout: number, seed: number): Source[] {
  if (!('episodes' in source) || holdout === 0) return [source, source];
  return splitEpisodes(source.episodes, holdout, randomStream([seed, 'holdout'])).map((part) =>
    indexLog(part, source.time),
  );
}
