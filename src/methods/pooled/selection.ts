// Forward selection. The checks that steps are alike and that the past no longer predicts are its stopping rule.
import { deviation, greatest, mean, range, sum } from 'd3-array';

import type { CodedColumn } from '../../learners/columns.js';
import { evenSample } from '../../learners/examples.js';
import { perObject } from '../../model/memo.js';
import { AS_LOGGED, choicesAt, currentPractice, isCurrentPractice, type Policy, statesOf } from '../../model/policy.js';
import { gathered } from '../../model/sort.js';
import { kurtosisOf, meanSquare } from '../../model/sums.js';
import type { PoolingFailure } from '../diagnosis.js';
import { stepEffects } from './checks.js';
import { type Design, designOf, type ModelTerms } from './design.js';
import type { Features, Regressor } from './features.js';
import { crossProducts, linearModel } from './fitted-q.js';
import { binned, clustersAt, TESTED_ROWS, type TransitionPool } from './pool.js';
import { actionResiduals, bellmanResiduals, HEAVY_TAILS, regressionResiduals, type Trial } from './residuals.js';
import { type ScoreTest, scoreTest, SIGNIFICANT, SIGNIFICANT_TREND, type TestResult } from './score-test.js';

/** What a model has besides the categories and a coarse spline of each recorded number. */
export interface SelectedTerms {
  /** History and time. */
  readonly added: readonly Regressor[];
  /** Those that need a fine spline. */
  readonly refined: readonly Regressor[];
  readonly products: readonly (readonly [Regressor, Regressor])[];
  /** Whether the step was added for being significant for the outcome. */
  readonly drifts?: boolean;
}

export interface PolicyTerms {
  /** For an action, or `AS_LOGGED`. */
  readonly ofArm: (action: number) => SelectedTerms;
  /** What a row is worth, up to 1, which limits how rich the basis is. */
  readonly information?: number;
  /** The assumption that still fails once no more can be added. */
  readonly failure?: PoolingFailure;
  /** Whether the step predicts the outcome, so that nothing is known of steps past the log's last. */
  readonly drifts?: () => boolean;
}

/** The residuals of each of a model's examples. */
interface Unexplained {
  readonly examples: Design['examples'];
  readonly outcome: Float64Array;
  readonly actions: readonly Float64Array[];
}

export const NOTHING_SELECTED: SelectedTerms = { added: [], refined: [], products: [] };

const MOST_ROUNDS = 10;
/** No real log is exactly Markov. What does not predict the action too may explain this share of the residuals' variance. */
const TOLERATED = 0.02;
/** What explains less of the action, and shows in no test of the outcome, can bias a value by under 0.3 standard errors. */
const LEAST_FOR_ACTION = 0.005;
/** Only so many columns are tried in products. */
const MOST_FACTORS = 12;

export const valuesOf = perObject((regressor: Regressor) => regressor.values());

/** `withTrend` adds a straight line in the step, unless a spline of it was selected. */
export function termsOf(
  { categories, numbers, trend }: Features,
  { ofArm, information = 1 }: PolicyTerms,
  action: number,
  withTrend = false,
): ModelTerms {
  const { added, refined, products } = ofArm(action);
  const lines = withTrend && !added.includes(trend) ? [trend] : [];
  return {
    categories,
    information,
    lines: lines.map(valuesOf),
    coarse: [...numbers, ...added].filter((own) => !refined.includes(own)).map(valuesOf),
    fine: refined.map(valuesOf),
    products: products.map(([left, right]) => [valuesOf(left), valuesOf(right)]),
    clocks: new Map([...added, ...lines].flatMap((own) => (own.atStep ? [[valuesOf(own), own.atStep]] : []))),
  };
}

function without({ added, refined, products }: SelectedTerms, isLeftOut: (own: Regressor) => boolean): SelectedTerms {
  return {
    added: added.filter((own) => !isLeftOut(own)),
    refined: refined.filter((own) => !isLeftOut(own)),
    products: products.filter((pair) => !pair.some(isLeftOut)),
  };
}

const isSignificant = ({ chiSquare }: TestResult): boolean => chiSquare > SIGNIFICANT;

/** Whether a result for the outcome, at place 0, or for an action calls for one more term. */
function matters(result: TestResult, target: number): boolean {
  return isSignificant(result) && (target === 0 || result.explained > LEAST_FOR_ACTION);
}

/** Whether a model fails for lack of something, given its results for the outcome and then for each action. */
function isNeeded(results: readonly TestResult[]): boolean {
  const [outcome] = results;
  return isSignificant(outcome) && (outcome.explained > TOLERATED || results.filter(matters).length > 1);
}

/**
 * Adds whatever predicts a policy's Bellman residuals, until nothing does. Current practice also adds what predicts the
 * action, and other policies start from its terms: a confounder too weak to show in one test shows in the other (double
 * selection).
 */
export class TermSelector {
  private readonly ofPractice: PolicyTerms;
  private readonly practice: Policy;
  private readonly rows: Int32Array;
  /**
   * Current practice's last trial, its actions' residuals and the variance of its Bellman residuals. Every test assumes at
   * least that variance: where an action's outcome is all but certain, any pattern is significant, however little it matters.
   */
  private behaviour!: { readonly trial: Trial; readonly residuals: Float64Array[]; readonly variance: number };
  private readonly sampled = perObject((regressor: Regressor) => gathered(regressor.values(), this.rows));
  private readonly coded = perObject((regressor: Regressor) => binned(this.sampled(regressor)));
  private readonly standardised = perObject((regressor: Regressor) => standardised(this.sampled(regressor)));
  private readonly codedProduct = perObject((left: Regressor) =>
    perObject((right: Regressor) => binned(product(this.standardised(left), this.standardised(right)))),
  );

  constructor(
    private readonly pool: TransitionPool,
    private readonly features: Features,
  ) {
    this.rows = evenSample(pool.complete, TESTED_ROWS);
    this.practice = currentPractice(pool.episodes.stateCount);
    this.ofPractice = this.grown(this.practice, NOTHING_SELECTED);
  }

  of(policy: Policy): PolicyTerms {
    if (isCurrentPractice(policy)) return this.ofPractice;
    if (this.hasTimetable(policy)) return { ofArm: () => NOTHING_SELECTED, failure: 'timetable' };
    return this.grown(policy, this.ofPractice.ofArm(AS_LOGGED));
  }

  /** By current practice's model without its history, which takes over part of what an episode's level does. */
  unexplained(): Unexplained {
    const trial = this.trialOf(this.practice, (action) =>
      without(this.ofPractice.ofArm(action), ({ kind }) => kind === 'history'),
    );
    const [outcome, actions] = [bellmanResiduals(this.pool, trial), actionResiduals(this.pool, trial)];
    return { examples: trial.design.examples, outcome, actions };
  }

  /** Each arm grows by itself, since a rare action cannot afford the terms that a common one needs. */
  private grown(policy: Policy, start: SelectedTerms): PolicyTerms {
    const { pool } = this;
    const byArm = new Map<number, SelectedTerms>();
    const ofArm = (action: number): SelectedTerms => byArm.get(action) ?? start;
    for (let round = 0; ; round++) {
      const trial = this.trialOf(policy, ofArm);
      const residual = bellmanResiduals(pool, trial);
      const isPractice = policy === this.practice;
      if (isPractice)
        this.behaviour = { trial, residuals: actionResiduals(pool, trial), variance: meanSquare(residual) };
      const test = this.testOf(
        trial,
        [residual, ...(isPractice ? this.behaviour.residuals : [])],
        this.behaviour.variance,
      );
      const changes = trial.design.arms.flatMap(({ action }, arm) => {
        const extended = this.extended(ofArm(action), (column) => test(column)[arm]);
        return extended ? [[action, extended] as const] : [];
      });
      if (changes.length === 0 || round === MOST_ROUNDS) {
        const information = Math.min(1, HEAVY_TAILS / kurtosisOf(residual)) || 1;
        const selected = trial.design.arms.map(({ action }) => ofArm(action));
        const drifts = (): boolean =>
          selected.some((own) => own.drifts) ||
          (!isPractice && this.ofPractice.drifts!()) ||
          (selected.some(({ added }) => added.includes(this.features.trend)) && this.needsTrend(policy, ofArm));
        return { ofArm, information, failure: this.failureOf(trial, residual, ofArm, test), drifts };
      }
      for (const [action, extended] of changes) byArm.set(action, extended);
    }
  }

  private failureOf(
    { design }: Trial,
    residual: Float64Array,
    ofArm: PolicyTerms['ofArm'],
    test: ScoreTest,
  ): PoolingFailure | undefined {
    const { pool, behaviour } = this;
    const byStep = [
      stepEffects(pool, design, residual, behaviour.variance),
      ...behaviour.residuals.map((own) => stepEffects(pool, behaviour.trial.design, own)),
    ];
    if (isNeeded(byStep)) return 'unlike steps';
    const ofActions = this.testOf(behaviour.trial, behaviour.residuals);
    const pastPredicts = design.arms.some(({ action }, arm) => {
      const { added } = ofArm(action);
      // One step's logged propensities cannot undo what the logger knew at the steps before, if the past shows it.
      if (pool.episodes.propensity && added.some(({ kind }) => kind === 'history')) return true;
      return this.features.candidates.some((own) => {
        const outcome = added.includes(own) ? undefined : test(this.coded(own))[arm][0];
        return outcome && isSignificant(outcome) && isNeeded([outcome, ...ofActions(this.coded(own))[0]]);
      });
    });
    return pastPredicts ? 'past predicts' : undefined;
  }

  /**
   * Whether some arm's outcome changes with the step, in a model that took the step in for the action, for another arm or on
   * weak evidence. A straight line, which would go on past the log, needs only the evidence that admits a trend.
   */
  private needsTrend(policy: Policy, ofArm: PolicyTerms['ofArm']): boolean {
    const { trend } = this.features;
    const trial = this.trialOf(policy, (action) => without(ofArm(action), (own) => own === trend));
    const test = this.testOf(trial, [bellmanResiduals(this.pool, trial)], this.behaviour.variance);
    return test(this.coded(trend)).some(([outcome]) => isSignificant(outcome) || outcome.ofLine! > SIGNIFICANT_TREND);
  }

  /** The terms with the best of what is significant, first for the outcome and then for the action. */
  private extended(selected: SelectedTerms, test: (column: CodedColumn) => TestResult[]): SelectedTerms | undefined {
    const { numbers, levels, candidates, trend } = this.features;
    const { added, refined, products } = selected;
    const inUse = [...added, ...numbers];
    // The past of a column also predicts whatever shape of it the basis has missed, so shapes come first.
    const curved = inUse.filter((own) => !refined.includes(own) && test(this.coded(own)).some(matters));
    if (curved.length > 0) return { ...selected, refined: [...refined, ...curved] };

    const factors = [...new Set([...refined, ...inUse, ...levels])].slice(0, MOST_FACTORS);
    const pairs = factors
      .flatMap((left, at) => factors.slice(0, at).map((right) => [left, right] as const))
      .filter((pair) => !products.some((known) => known.every((own) => pair.includes(own))));
    const tried: { results: TestResult[]; change: Partial<SelectedTerms> }[] = [
      ...pairs.map((pair) => ({
        results: test(this.codedProduct(pair[0])(pair[1])),
        change: { products: [...products, pair] },
      })),
      ...candidates
        .filter((own) => !added.includes(own))
        .map((own) => {
          const results = test(this.coded(own));
          const drifts = selected.drifts || (own === trend && isSignificant(results[0]));
          return { results, change: { added: [...added, own], drifts } };
        }),
    ];
    for (const target of tried[0]?.results.keys() ?? []) {
      const best = greatest(tried, ({ results }) => results[target].chiSquare)!;
      if (matters(best.results[target], target)) return { ...selected, ...best.change };
    }
    const hasTrend = !added.includes(trend) && test(this.coded(trend))[0].chiSquare > SIGNIFICANT_TREND;
    return hasTrend ? { ...selected, added: [...added, trend] } : undefined;
  }

  /** Whether the policy's choice depends on the step. Rows from one step then cannot show what it does at another. */
  private hasTimetable({ rules, keyOfRow }: Policy): boolean {
    if (rules.length > 1 || !keyOfRow) return rules.length > 1;
    const meanAction = new Float64Array(statesOf(rules[0])).fill(NaN);
    for (const row of this.rows) {
      if (Number.isNaN(meanAction[keyOfRow[row]]))
        meanAction[keyOfRow[row]] = sum(
          range(rules[0].ownActions ?? 1).flatMap((own) => choicesAt(rules[0], keyOfRow[row], own)),
          ([action, probability]) => action * probability,
        );
    }
    const stepPredicts = (refined: readonly Regressor[]): boolean => {
      const trial = this.trialOf(this.practice, () => ({ ...NOTHING_SELECTED, refined }));
      const test = this.testOf(trial, [regressionResiduals(trial, (row) => meanAction[keyOfRow[row]])]);
      return this.features.candidates.some((own) => own.kind === 'time' && isNeeded(test(this.coded(own))[0]));
    };
    // If the state drifts, the step also predicts what coarse splines miss of a threshold, so fine ones must agree.
    const usual = this.ofPractice.ofArm(AS_LOGGED).refined.filter(({ kind }) => kind === 'recorded');
    return stepPredicts(usual) && stepPredicts(this.features.numbers);
  }

  private trialOf(policy: Policy, ofArm: PolicyTerms['ofArm']): Trial {
    const design = designOf(this.pool, (action) => termsOf(this.features, { ofArm }, action), policy, this.rows);
    return { design, model: linearModel(crossProducts(this.pool, design), design) };
  }

  private testOf({ design, model }: Trial, residuals: readonly Float64Array[], leastVariance = 0): ScoreTest {
    let place = 0;
    const places = design.examples.row.map((row) => (place = this.rows.indexOf(row, place)));
    return scoreTest(design, model.gram, residuals, places, leastVariance, clustersAt(this.pool, design.examples.row));
  }
}

function standardised(values: Float64Array): Float64Array {
  const [centre, scale] = [mean(values)!, deviation(values) || 1];
  return values.map((value) => (value - centre) / scale);
}

function product(left: Float64Array, right: Float64Array): Float64Array {
  const result = left.slice();
  for (let i = 0; i < result.length; i++) result[i] *= right[i];
  return result;
}
