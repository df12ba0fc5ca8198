import type { Evaluation } from '../../inference/evaluation.js';
import { safestPolicy } from '../../methods/tables/safest-policy.js';
import { splitEpisodes } from '../../inference/split.js';
import { policyCsv } from './policy-file.js';
import { episodeCount } from '../../model/episodes.js';
import { AS_LOGGED, currentPractice, type DecisionRule, ruleAt } from '../../model/policy.js';
import { randomStream } from '../../model/random.js';
import { indexLog, tabulate } from '../../model/tabulate.js';
import { checkImprovement, type ImproveOptions } from '../evaluate/analysis.js';
import { assess } from '../evaluate/assess.js';
import { readEvidence } from '../evaluate/evidence.js';
import { type Evidence, type RunOptions, settingsOf } from '../evaluate/settings.js';

/** The best of many thin pairs is mostly luck, and a pair with one outcome looks free of risk. */
const DEFAULT_MIN_COUNT = 5;

export interface Improvement {
  /** A policy file that `evaluate` accepts. */
  readonly policy: string;
  /** In how many states it ever departs from current practice. */
  readonly changedStates: number;
  /** Absent for a table. With no episode held out, the bounds come from those that it was learned on. */
  readonly episodes?: { readonly learnedOn: number; readonly heldOut: number };
  readonly evaluation: Evaluation;
}

/** Learns the policy with the best worst case on some of the episodes, and bounds its value on the others. */
export async function improve(options: ImproveOptions, runOptions: RunOptions = {}): Promise<Improvement> {
  const { holdout = 0.5, gamma, delta = Infinity, ...question } = checkImprovement(options);
  const { evidence, objective, summary } = await readEvidence(question);
  runOptions.onRead?.(summary);
  const settings = settingsOf({ ...question, gamma: [1, gamma], delta: [delta] }, objective, runOptions);
  const { log, labels } = evidence;
  const [learning, reporting] =
    log && holdout > 0
      ? splitEpisodes(log.episodes, holdout, randomStream([settings.seed, 'holdout'])).map((episodes): Evidence => {
          const part = indexLog(episodes, log.time);
          return { model: tabulate(part), log: part, benchmarkColumns: [], labels };
        })
      : [evidence, evidence];

  // A part may lack the longest episodes, and so the last steps' tables.
  const stepsOf = ({ model }: Evidence): number => (model.time === 'pooled' ? Infinity : model.tables.length);
  const horizon = Math.min(objective.horizon, stepsOf(learning), stepsOf(reporting));
  const minCount = question.minCount ?? (log ? DEFAULT_MIN_COUNT : 0);
  const learned = safestPolicy(learning.model, { ...objective, horizon, minCount }, { ...question, gamma, delta });
  // The last rule serves every later step, and nothing was learned about steps that a part lacks.
  const isCutShort = horizon < Math.min(objective.horizon, stepsOf(evidence));
  const ruleOfEachStep = (): DecisionRule[] =>
    Array.from({ length: horizon }, (_, step) => ruleAt(learned.policy, step));
  const policy = isCutShort
    ? { rules: [...ruleOfEachStep(), ...currentPractice(labels.states.length).rules] }
    : learned.policy;
  const assessment = await assess(reporting, [{ name: 'The improved policy', ...policy }], {
    ...settings,
    objective: { ...objective, horizon },
  });
  const rules = [...new Set(policy.rules)];
  return {
    policy: policyCsv(policy, labels),
    changedStates: labels.states.filter((_, state) => rules.some(({ action }) => action[state] !== AS_LOGGED)).length,
    episodes: log && {
      learnedOn: episodeCount(learning.log!.episodes),
      heldOut: reporting === learning ? 0 : episodeCount(reporting.log!.episodes),
    },
    evaluation: { ...assessment, data: summary },
  };
}
