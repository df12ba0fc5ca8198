import { type ImproveResult, leavesOf } from '../inference/learned-rule.js';
import { unitCount } from '../inference/resample.js';
import { splitEpisodes } from '../inference/split.js';
import { splitList } from '../input/columns/field.js';
import { episodeCount, type Episodes } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { perObject, remembered } from '../model/memo.js';
import { ROUNDING } from '../model/objective.js';
import { AS_LOGGED } from '../model/policy.js';
import { randomStream, type SeedPath } from '../model/random.js';
import { withUnadjusted } from '../report/words/rule.js';
import { worded } from '../report/words/worded.js';
import { assess } from './assess.js';
import { chooseFit, requireServes } from './choose-fit.js';
import { type MethodRequest, methodRequest } from './choose-method.js';
import { type Context, watched } from './context.js';
import { sendDetails } from './details.js';
import { readEvidence } from './evidence.js';
import type { Inquiry } from './inquiry.js';
import {
  checkImprovement,
  clash,
  DEFAULT_DEPTH,
  DEFAULT_HOLDOUT,
  flag,
  type ImproveOptions,
  isMinimising,
  isSet,
  withDefaults,
} from './options.js';
import type { Platform } from './platform.js';
import { policyCsv } from './policy-file.js';
import { commandFor, rerunOf, summaryOf } from './provenance.js';
import { candidateByState } from './rules/by-state.js';
import type { RuleOptions } from './rules/candidate.js';

/** Any of these asks for a rule, as covariates do. */
const RULE_OPTIONS = ['ruleOn', 'depth', 'budget'];

/** Learns the policy with the best worst case on some of the episodes, and certifies it on the others. */
export type ImproveCall = (given: ImproveOptions, options?: Context['options']) => Promise<ImproveResult>;

export function improveOn(platform: Platform): ImproveCall {
  return (given, options = {}) => improveIn({ options, platform }, given);
}

/** What was learned, and the question that puts it to the held-out episodes. */
interface Learned extends Pick<ImproveResult, 'rule' | 'candidateStates'> {
  readonly certifying: Inquiry;
  /** The candidate and current practice, as `--policy` reads them. */
  readonly written: readonly [string, string];
}

async function improveIn(context: Context, given: ImproveOptions): Promise<ImproveResult> {
  const checked = checkImprovement(given);
  const { holdout = DEFAULT_HOLDOUT, gamma, delta = Infinity, ruleOn, depth, budget, ...shared } = checked;
  const analysis = { ...shared, policy: [], gamma: [1, gamma], delta: [delta] };
  // Without a rule it chooses on tables whichever way it certifies, so the least count implies nothing about the fit.
  const request = methodRequest({ ...analysis, minCount: undefined });
  const settings = withDefaults(analysis);
  const names = ruleOn === undefined ? undefined : [ruleOn].flat().flatMap(splitList).filter(Boolean);

  return watched(context, async () => {
    // A lag is part of the state, and no column of the file.
    const isLag = (name: string): boolean =>
      name.startsWith('previous_') && (isSet(shared, 'lag') || isSet(shared, 'previousAction'));
    const alsoRead = names?.filter((name) => !isLag(name)).map((name) => ({ flag: flag('ruleOn'), name }));
    const [evidence] = await readEvidence(settings, request, context, alsoRead);
    const whole = { ...evidence, ...chooseFit(evidence, settings, request), ...context, settings };
    const { episodes, seed } = whole.sample;
    const ruleOption = RULE_OPTIONS.find((name) => isSet(checked, name));
    const isRule = ruleOption !== undefined || episodes?.covariates?.some(({ origin }) => origin !== 'binned');
    if (isRule && (request.family === 'tables' || settings.minCount !== undefined)) {
      const tablesOnly = request.family === 'tables' ? request.because! : flag('minCount');
      throw clash(ruleOption ? flag(ruleOption) : 'a rule on covariates', tablesOnly);
    }
    context.options.onRead?.(summaryOf([whole]));

    const parts = episodes && holdout > 0 ? heldApart(episodes, holdout, seed) : undefined;
    const { certifying, written, ...learned } = isRule
      ? await byRule(whole, parts, request, { ruleOn: names, depth: depth ?? DEFAULT_DEPTH, budget: budget?.[0] })
      : await byState(whole, parts, request);
    await requireServes(certifying);
    const unadjusted = 'unadjusted' in evidence.data ? evidence.data.unadjusted : [];
    const data = { ...summaryOf([certifying]), command: commandOf(whole, checked) };
    const evaluation = withUnadjusted(worded({ ...(await assess(certifying)), data }), unadjusted);
    await sendDetails([certifying]);

    const { gain } = evaluation.bounds.at(-1)!;
    const margin = isMinimising(settings) ? -(gain.ciUpper ?? gain.upper) : (gain.ciLower ?? gain.lower);
    // A single held-out episode or cluster cannot tell a gain from luck.
    const isTested = !parts || evaluation.noIntervals !== 'one unit';
    const certified = isTested && evaluation.verdicts[0].verdict === 'better' && margin > ROUNDING * evidence.scale;
    const [learnedOn, heldOut = 0] = (parts ?? (episodes ? [episodes] : [])).map(episodeCount);
    return {
      policy: written[certified ? 0 : 1],
      changedStates: certified ? learned.candidateStates : 0,
      certified,
      episodes: episodes && { learnedOn, heldOut },
      ...learned,
      unadjusted,
      evaluation,
    };
  });
}

// The same log gives the same parts, so that a later call at another Γ finds their fits.
const partsOf = perObject((_episodes: Episodes) => new Map<string, Episodes[]>());

/** The episodes to learn on, and those to certify on. */
function heldApart(episodes: Episodes, holdout: number, seed: SeedPath): Episodes[] {
  if (unitCount(episodes) < 2) {
    throw new InputError(
      `The log has a single ${episodes.cluster ? 'cluster' : 'episode'}, so none can be held out. Use --holdout 0.`,
    );
  }
  return remembered(partsOf(episodes), `${holdout} ${seed.join()}`, () =>
    splitEpisodes(episodes, holdout, randomStream([...seed, 'holdout'])),
  );
}

async function byRule(
  whole: Inquiry,
  parts: Episodes[] | undefined,
  request: MethodRequest,
  options: RuleOptions,
): Promise<Learned> {
  // The learners load only when they are used.
  const { candidateRule } = await import('./rules/candidate.js');
  const all = whole.sample.episodes!;
  const { rule, certifying } = await candidateRule(whole, parts ?? [all, all], request, options);
  const candidateStates = leavesOf(rule.tree).filter(({ action }) => action !== undefined).length;
  return { rule, certifying, candidateStates, written: [`${rule.text}\n`, 'as logged\n'] };
}

async function byState(whole: Inquiry, parts: Episodes[] | undefined, request: MethodRequest): Promise<Learned> {
  const { candidate, certifying } = await candidateByState(whole, parts, request);
  const { labels } = whole.data;
  const rules = [...new Set(candidate.rules)];
  const departs = (state: number): boolean => rules.some(({ action }) => action[state] !== AS_LOGGED);
  return {
    certifying: { ...certifying, policies: [{ name: 'The candidate', notes: [], ...candidate }] },
    candidateStates: labels.states.filter((_, state) => departs(state)).length,
    written: [policyCsv(candidate, labels), policyCsv(whole.practice, labels)],
  };
}

/** The command that gives this result from a folder that holds the files. */
function commandOf(whole: Inquiry, given: ImproveOptions): string | undefined {
  const { analysis, command } = rerunOf(whole);
  const { log, table, initial } = analysis!;
  return command && commandFor('improve', { ...given, log, table, initial });
}
