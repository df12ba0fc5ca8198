// What all questions about a log share, and what all those about one policy do.
import { extent } from 'd3-array';

import { type CodedColumn, categoryColumn } from '../../learners/columns.js';
import { evenSample, examplesAt } from '../../learners/examples.js';
import { fitClasses, oddsOf } from '../../learners/logistic.js';
import { asksOfEarlySteps } from '../../model/early-steps.js';
import { CENSORED, END } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { once, perObject } from '../../model/memo.js';
import type { Objective, Range } from '../../model/objective.js';
import { AS_LOGGED, currentPractice, isCurrentPractice, type Policy } from '../../model/policy.js';
import { gathered } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import type { Sample } from '../method.js';
import { lastStepDiffers, rewardResiduals } from './checks.js';
import { type Design, designOf, type ModelTerms, MOST_COEFFICIENTS, offerValue } from './design.js';
import { type Features, regressorsOf } from './features.js';
import { type LinearModel, linearModel, crossProducts, regressed } from './fitted-q.js';
import { cellsIn, codesIn, groupingsNeeded } from './groupings.js';
import {
  NOTHING_SELECTED,
  type PolicyTerms,
  type SelectedTerms,
  TermSelector,
  termsOf,
  valuesOf,
} from './selection.js';
import { binned, poolOf, TESTED_ROWS, type TransitionPool } from './pool.js';
import { untriedRows } from './untried.js';

export interface PooledFit {
  readonly pool: TransitionPool;
  readonly features: Features;
  /** How much each episode's first row counts among the starts that are asked about. */
  readonly startWeight: Float64Array;
  /** Whether those starts were chosen by their own action. */
  readonly startsByAction?: boolean;
  /** The least and greatest that any reward differs from what its row's record predicts. */
  readonly rewardResidual: Range;
  readonly lastStepDiffers: boolean;
  modelOf(policy: Policy, objective: Objective): PolicyModel;
  /** The probability that the log takes an action at a complete row. Only its means over many rows are accurate. */
  propensityOf(action: number): (row: number) => number;
}

export interface PolicyModel extends Pick<PolicyTerms, 'failure' | 'drifts'> {
  /** By arm. */
  readonly selected: readonly SelectedTerms[];
  readonly design: Design;
  readonly whole: LinearModel;
  /** Without each fold in turn. */
  readonly withoutFold: readonly LinearModel[];
}

const FEWEST_ROWS = 100;

export function fitPooled(sample: Sample): PooledFit {
  const pool = poolOf(sample);
  const { episodes } = pool;
  let features = regressorsOf(pool);
  requireSize(pool, features);
  weighForCensoring(pool, features);
  const practice = currentPractice(episodes.stateCount);
  let selector = new TermSelector(pool, features);
  // Cells would differ wherever one of their columns' codes do, so codes come first.
  for (const candidatesIn of [codesIn, cellsIn]) {
    const needed = groupingsNeeded(candidatesIn(pool, features), pool, features, selector);
    if (needed.length === 0) continue;
    features = { ...features, categories: [...features.categories, ...needed] };
    requireSize(pool, features);
    selector = new TermSelector(pool, features);
  }
  const shared = selector.of(practice).ofArm(AS_LOGGED);

  const positivityColumns = once(() => codedFeatures(features, shared));
  const isUntried = byAction((action) => untriedRows(pool, positivityColumns(), action));
  const selectedFor = perObject((policy: Policy) => selector.of(policy));
  const fitTo = (policy: Policy, withTrend: boolean): PolicyModel => {
    const terms = selectedFor(policy);
    const termsFor = (action: number): ModelTerms => termsOf(features, terms, action, withTrend);
    const design = designOf(pool, termsFor, policy, pool.complete, isUntried);
    const folds = crossProducts(pool, design, pool.foldCount, (row) => pool.fold[pool.episode[row]]);
    const withoutFold = folds.map((_, fold) => linearModel(folds.toSpliced(fold, 1), design));
    const selected = design.arms.map(({ action }) => terms.ofArm(action));
    return {
      selected,
      failure: terms.failure,
      drifts: terms.drifts,
      design,
      whole: linearModel(folds, design),
      withoutFold,
    };
  };
  const [level, withTrend] = [false, true].map((own) => perObject((policy: Policy) => fitTo(policy, own)));
  const { design, whole } = level(practice);
  const residualsAt = rewardResiduals(pool, design, whole);
  const [lower, upper] = extent(residualsAt(pool.complete)) as [number, number];
  return {
    pool,
    rewardResidual: { lower, upper },
    features,
    startWeight: pool.episodeWeight,
    lastStepDiffers: lastStepDiffers(pool, residualsAt),
    modelOf: (policy, objective) =>
      (asksOfEarlySteps(episodes, objective) ? withTrend : level)(isCurrentPractice(policy) ? practice : policy),
    propensityOf: byAction((action) => {
      const { propensity, action: taken } = episodes;
      if (propensity) return (row: number) => propensity[row];
      const beta = regressed(design, whole, (row) => +(taken[row] === action));
      return (row: number) => offerValue(design, design.offerStart[row], beta);
    }),
  };
}

function byAction<Value>(make: (action: number) => Value): (action: number) => Value {
  const known: Value[] = [];
  return (action) => (known[action] ??= make(action));
}

function requireSize({ complete }: TransitionPool, { categories, numbers }: Features): void {
  if (complete.length < FEWEST_ROWS) {
    throw new InputError(
      `A pooled regression needs at least ${FEWEST_ROWS} rows with a known outcome before the log's last step, and the log has ${complete.length}.`,
    );
  }
  const columns = categories.reduce((sum, { size }) => sum + size, 2 * numbers.length);
  if (columns > MOST_COEFFICIENTS) {
    throw new InputError(
      `A pooled regression takes at most ${MOST_COEFFICIENTS} coefficients, one for each level of a category or of codes, and two for each number, and the log needs ${columns}.`,
    );
  }
}

/** The recorded columns and the selected history, for the learners. */
function codedFeatures({ categories, numbers }: Features, { added }: SelectedTerms): CodedColumn[] {
  const history = added.filter(({ kind }) => kind === 'history');
  return [...categories, ...[...numbers, ...history].map((own) => binned(valuesOf(own)))];
}

/** A row stands in for at most this many. */
const MOST_CENSORING_WEIGHT = 20;

/**
 * A censored row is known not to have ended, so leaving it out would overstate the chance of ending. The rows that went
 * on make up for it, by the inverse of their probability of staying in the log.
 */
function weighForCensoring({ episodes, next, steps, weight }: TransitionPool, features: Features): void {
  const { step, lost, action, reward } = episodes;
  const atRisk = indicesWhere(
    next.length,
    (row) => next[row] !== END && !lost?.[row] && step[row] < steps - 1 && weight[row] > 0,
  );
  if (!atRisk.some((row) => next[row] === CENSORED)) return;
  const columns = [
    ...codedFeatures(features, NOTHING_SELECTED),
    categoryColumn(action),
    binned(reward),
    binned(new Float64Array(step)),
  ];
  const training = evenSample(atRisk, TESTED_ROWS);
  const examples = examplesAt({ columns, weight, isCheck: new Uint8Array(next.length) }, training);
  const isCensored = gathered(next, training).map((to) => +(to === CENSORED));
  const [stays, leaves] = fitClasses(examples, isCensored, 2, { isPlain: true }).map((predict) => predict(atRisk));
  atRisk.forEach((row, i) => (weight[row] *= Math.min(MOST_CENSORING_WEIGHT, 1 + oddsOf(leaves[i] - stays[i]))));
}
