// The rule with the best worst case on the episodes to learn from.
import { range, sort } from 'd3-array';

import type { LearnedRule, RuleAtGamma } from '../../inference/learned-rule.js';
import { quoted } from '../../input/wording.js';
import { isWithin } from '../../learners/policy-tree/cuts.js';
import { learnTree } from '../../learners/policy-tree/learn.js';
import { choiceAt, type PolicyTree, type ScoredRows, totalScore } from '../../learners/policy-tree/tree.js';
import type { Strengths } from '../../methods/lasting/tilt.js';
import { ruleScorer, type ScoresAt } from '../../methods/rules/scorer.js';
import { episodeCount, type Episodes } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { perObject } from '../../model/memo.js';
import { ROUNDING } from '../../model/objective.js';
import { AS_LOGGED, decisionRule, type Policy } from '../../model/policy.js';
import { nextTurn } from '../../model/progress.js';
import { gathered } from '../../model/sort.js';
import type { Inquiry } from '../inquiry.js';
import { DEFAULT_GAMMAS, isMinimising } from '../options.js';
import { type ActionBudget, rowShares, shareScores } from './budget.js';
import { arranged, type RuleLanguage, ruleText } from './language.js';
import { type Found, overSteps } from './rounds.js';

export interface RuleSearch {
  readonly language: RuleLanguage;
  readonly depth: number;
  readonly budget?: ActionBudget;
  /** All the episodes. Only shares of their decisions are read, and no outcome. */
  readonly whole: Episodes;
}

export interface Candidate {
  readonly tree: PolicyTree;
  /** The share of the log's decisions at which it takes the budget's action, and current practice's. */
  readonly spent?: Pick<NonNullable<LearnedRule['budget']>, 'share' | 'logged'>;
  retreat(): Promise<RuleAtGamma[]>;
}

export async function learnRule(learning: Inquiry, { language, depth, budget, whole }: RuleSearch): Promise<Candidate> {
  const { method, sample, objective, settings, options } = learning;
  const episodes = sample.episodes!;
  const { choices } = language;
  const strengthsAt = (gamma: number): Strengths => ({
    gamma,
    delta: settings.delta[0],
    confoundedSteps: settings.confoundedSteps,
  });
  const asked = strengthsAt(settings.gamma.at(-1)!);

  const shares = rowShares(whole, objective.horizon);
  const wholeColumns = language.columns.map((column) => column.codedIn(whole));
  const shareOf = (counts: (chosen: number, logged: number) => boolean): ScoredRows => ({
    columns: wholeColumns,
    ...shareScores(language, whole.action, shares, counts),
  });
  const spends = (chosen: number, logged: number): boolean =>
    (chosen === AS_LOGGED ? logged : chosen) === budget!.action;
  const limit = budget && { costs: shareOf(spends), limit: budget.limit + ROUNDING };
  if (!range(choices.length).some((choice) => isWithin(choice, limit))) {
    throw new InputError(
      `No rule can keep to --budget, since it has no action to take but ${quoted(choices[1].text)}.`,
    );
  }

  const scorer = await ruleScorer(method, sample, objective, isMinimising(settings) ? 'upper' : 'lower');
  const { rows } = scorer;
  const coded = language.columns.map((column) => column.codedIn(episodes));
  const columns = coded.map((column) => ({ ...column, codes: gathered(column.codes, rows) }));
  const cluster = episodes.cluster && gathered(rowClusters(episodes), rows);
  const ownShares = gathered(rowShares(episodes, Infinity), rows);
  const priced = limit && {
    ...limit,
    ownCosts: shareScores(language, gathered(episodes.action, rows), ownShares, spends).scores,
  };

  const searched = async (scoresAt: ScoresAt, gamma: number): Promise<Found> => {
    const byAction = scoresAt(strengthsAt(gamma));
    const scores = new Float64Array(rows.length * choices.length);
    choices.forEach(({ action }, choice) => {
      for (let row = 0; action !== AS_LOGGED && row < rows.length; row++)
        scores[row * choices.length + choice] = byAction[row * episodes.actionCount + action];
    });
    await nextTurn();
    options.signal?.throwIfAborted();
    const data = { columns, choices: choices.length, scores, cluster };
    return { tree: arranged(learnTree(data, depth, priced), language), data, scoresAt };
  };
  const policyOf = perObject(({ tree }: Found): Policy => ({
    rules: [decisionRule(choices.length, (choice) => [[choices[choice].action, 1]])],
    keyOfRow: episodes.step.map((_, row) => choiceAt(tree, coded, row)),
  }));

  const byReturn = await searched(scorer.byReturn, asked.gamma);
  const { later } = scorer;
  const best = later
    ? await overSteps(later, byReturn, {
        searched: (scoresAt) => searched(scoresAt, asked.gamma),
        worstCase: (found) => later.worstCase(policyOf(found), asked),
        policyOf,
      })
    : byReturn;

  return {
    tree: best.tree,
    spent: limit && { share: totalScore(best.tree, limit.costs), logged: totalScore(0, limit.costs) },
    async retreat() {
      const asLogged = shareOf((chosen) => chosen === AS_LOGGED);
      const changed = shareOf((chosen, logged) => chosen !== AS_LOGGED && chosen !== logged);
      const rules: RuleAtGamma[] = [];
      for (const gamma of sort(new Set([...DEFAULT_GAMMAS, asked.gamma]))) {
        const { tree } = gamma === asked.gamma ? best : await searched(best.scoresAt, gamma);
        const text = ruleText(tree, language);
        rules.push({ gamma, text, asLogged: totalScore(tree, asLogged), changed: totalScore(tree, changed) });
        if (tree === 0 && gamma >= asked.gamma) break;
      }
      return rules;
    },
  };
}

function rowClusters(episodes: Episodes): Int32Array {
  const { episodeStart, cluster, step } = episodes;
  const clusters = new Int32Array(step.length);
  for (let episode = 0; episode < episodeCount(episodes); episode++)
    clusters.fill(cluster![episode], episodeStart[episode], episodeStart[episode + 1]);
  return clusters;
}
