// From a log to a rule, and to the question that puts that rule to the held-out episodes.
import { sum } from 'd3-array';

import type { LearnedRule, RuleLeaf, RuleTree } from '../../inference/learned-rule.js';
import type { Log } from '../../input/log.js';
import { tabulatePolicy } from '../../input/policies/function.js';
import { readPolicy, type ReadPolicy } from '../../input/policy.js';
import { grouped } from '../../input/wording.js';
import { choiceAt, type PolicyTree, subtreesOf } from '../../learners/policy-tree/tree.js';
import { episodeCount, type Episodes } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { chooseFit, fitForPolicy, requireServes } from '../choose-fit.js';
import type { MethodRequest } from '../choose-method.js';
import type { Inquiry } from '../inquiry.js';
import { labelsToShow } from '../inspect.js';
import { openStages } from '../stage-bounder.js';
import { budgetIn, rowShares } from './budget.js';
import { conditionText, type RuleLanguage, ruleLanguage, ruleText } from './language.js';
import { learnRule } from './learn.js';

export interface RuleOptions {
  readonly ruleOn?: readonly string[];
  readonly depth: number;
  readonly budget?: string;
}

/** The search's time grows as the cube of the columns at depth 3. */
const MOST_COLUMNS_AT_DEPTH_3 = 30;

/** `parts` has the episodes to learn on, and those to certify on. */
export async function candidateRule(
  whole: Inquiry,
  [learnedOn, heldOut]: readonly Episodes[],
  request: MethodRequest,
  { ruleOn, depth, budget: budgetText }: RuleOptions,
): Promise<{ rule: LearnedRule; certifying: Inquiry }> {
  const log = whole.data as Log;
  const language = ruleLanguage(log, labelsToShow(whole).actions, ruleOn);
  const budget = budgetText === undefined ? undefined : budgetIn(budgetText, log.labels);
  if (depth === 3 && language.columns.length > MOST_COLUMNS_AT_DEPTH_3) {
    throw new InputError(
      `A rule of --depth 3 chooses among at most ${MOST_COLUMNS_AT_DEPTH_3} columns, and this has ${language.columns.length}. Name some in --rule-on.`,
    );
  }

  /** Some episodes, with the fit that `evaluate` would give a policy on them. By default that is any tree's regression. */
  const inquiryOn = async (episodes: Episodes, policy?: ReadPolicy): Promise<Inquiry> => {
    const policies = [policy ?? { ...whole.practice, notes: [], keyOfRow: new Int32Array(episodes.step.length) }];
    const evidence = { ...whole, data: { ...log, episodes }, policies, everyPolicy: policies };
    const fit = chooseFit(evidence, whole.settings, request);
    return { ...evidence, ...(await fitForPolicy(fit, policy ?? whole.practice, evidence)) };
  };
  await requireServesPart(await inquiryOn(heldOut), log);
  const learning = await inquiryOn(learnedOn);
  const candidate = await learnRule(learning, { language, depth, budget, whole: log.episodes });

  // What is certified is the text, as `--policy` reads it.
  const policyOf = async (tree: PolicyTree): Promise<ReadPolicy> => {
    const text = ruleText(tree, language);
    const read = await (await readPolicy(text)).resolve(log);
    return {
      name: 'The candidate',
      text,
      notes: [],
      ...tabulatePolicy(read, { labels: log.labels, episodes: heldOut }),
    };
  };
  const policy = await policyOf(candidate.tree);
  const certifying = await inquiryOn(heldOut, policy);
  const rule = {
    text: policy.text!,
    tree: await described(candidate.tree, language, certifying, policyOf),
    ruleOn: language.columns.map(({ name }) => name),
    budget: budget && { action: log.labels.actions[budget.action], limit: budget.limit, ...candidate.spent! },
    retreat: whole.options.brief ? undefined : await candidate.retreat(),
  };
  return { rule, certifying };
}

/** A refusal counts the episodes that it was given, which the user would take for the whole log. */
async function requireServesPart(part: Inquiry, whole: Log): Promise<void> {
  try {
    await requireServes(part);
  } catch (error) {
    const [own, all] = [part.sample.episodes!, whole.episodes].map((episodes) => grouped(episodeCount(episodes)));
    if (!(error instanceof InputError) || own === all) throw error;
    throw new InputError(`Only ${own} of the ${all} episodes are held out to certify on. ${error.message}`);
  }
}

/** The tree in words, with each leaf's figures on the held-out episodes. */
async function described(
  tree: PolicyTree,
  language: RuleLanguage,
  certifying: Inquiry,
  policyOf: (tree: PolicyTree) => Promise<ReadPolicy>,
): Promise<RuleTree> {
  const { sample, objective, data, options } = certifying;
  const columns = language.columns.map((column) => column.codedIn(sample.episodes!));
  const shares = rowShares(sample.episodes!, objective.horizon);
  const isAlone = subtreesOf(tree).filter(({ node }) => typeof node === 'number' && node > 0).length === 1;

  /** `alone` gives the tree that makes a choice at this node, and acts as logged elsewhere. */
  const describe = async (node: PolicyTree, alone: (choice: PolicyTree) => PolicyTree): Promise<RuleTree> => {
    if (typeof node !== 'number') {
      return {
        condition: conditionText([node], language),
        yes: await describe(node.yes, (yes) => alone({ ...node, yes, no: 0 })),
        no: await describe(node.no, (no) => alone({ ...node, yes: 0, no })),
      };
    }
    const marked = alone(1);
    const share = sum(shares, (own, row) => own * choiceAt(marked, columns, row));
    if (node === 0) return { share };
    const leaf = { action: data.labels.actions[language.choices[node].action], share };
    if (options.brief) return leaf;
    const policies = isAlone ? certifying.policies : [await policyOf(alone(node))];
    return { ...leaf, gain: await gainOf({ ...certifying, policies }) };
  };
  return describe(tree, (own) => own);
}

async function gainOf(inquiry: Inquiry): Promise<RuleLeaf['gain']> {
  const { method, policies, settings } = inquiry;
  const stages = openStages(inquiry);
  try {
    const points = [1, settings.gamma.at(-1)!].map((gamma) => ({
      policy: policies[0],
      gamma,
      delta: settings.delta[0],
    }));
    const [nominal, confounded] = await stages.bounder(method).withIntervals(points);
    return { nominal: nominal.gain, confounded: confounded.gain };
  } finally {
    await stages.close();
  }
}
