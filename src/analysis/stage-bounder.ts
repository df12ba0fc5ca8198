import * as rx from 'rxjs';

import { runOn } from '../engine/engine.js';
import type { Estimate } from '../inference/evaluation.js';
import { ratioFrom } from '../inference/ratio.js';
import type { Answer, Bounder, Point } from '../inference/verdict.js';
import { METHODS } from '../methods/index.js';
import type { Method, Sample } from '../methods/method.js';
import type { Episodes } from '../model/episodes.js';
import { perObject } from '../model/memo.js';
import { mergeIdentical } from '../model/merge.js';
import type { Policy } from '../model/policy.js';
import { type Model, rewardRange } from '../model/table.js';
import { aggregate, type Aggregated } from '../stages/aggregate.js';
import { bootstrap } from '../stages/bootstrap.js';
import type { Cell } from '../stages/cell.js';
import { logSample } from '../stages/dataset.js';
import { estimate } from '../stages/estimate.js';
import type { Row } from '../stages/row.js';
import { methodValues } from './choose-method.js';
import type { Inquiry } from './inquiry.js';

/** Threads need their own copy of a log, which past this many rows costs more memory than they save time. */
const MOST_THREADED_ROWS = 2_000_000;
/** Each thread compiles the code, counts the tables and plans its bounds afresh, so less work is not worth sharing. */
const ALONE_MILLISECONDS = { least: 1000, perPattern: 0.002 };

export interface Stages {
  /** For one of the inquiry's levels of `--by`, if `part` names it, with intervals at another level. */
  bounder(method: Method, part?: { readonly group: number; readonly level: number }): Bounder;
  close(): Promise<void>;
}

type Figures = Omit<Answer, keyof Point>;

const isNeverNegative = perObject(
  (data: Episodes | Model): boolean => rewardRange('tables' in data ? data : { tables: [data] })[0] >= 0,
);
const mergedLog = perObject(mergeIdentical);
/** What is known of each policy against each baseline, which a later call on the same data need not ask again. */
const knownFigures = perObject((_sample: Sample) =>
  perObject((_method: Method) =>
    perObject((_baseline: Policy) => perObject((_policy: Policy) => new Map<string, Figures>())),
  ),
);

/** Sends the user's data through the same three stages as a sweep's. All its bounders share their fits and resamples. */
export function openStages(inquiry: Inquiry): Stages {
  const { method: main, source, sample, objective, groups, practice, baseline = practice, settings, options } = inquiry;
  // Cells name policies by position, so that none of the user's names can clash with current practice's.
  const policies = [practice, baseline, ...inquiry.policies];
  const own = [main, main.fresh].filter(
    (method): method is Method => method !== undefined && !METHODS.includes(method),
  );
  // Each thread would repeat a costly fit, and a user's method cannot leave this one.
  const mayUseThreads = !main.isCostlyToFit && own.length === 0;
  const rowCount = 'episodes' in source ? source.episodes.state.length : 0;
  const patternCount = 'patterns' in source ? source.patterns.next.length : 0;
  const engine = inquiry.platform.createEngine({
    workers: mayUseThreads && rowCount <= MOST_THREADED_ROWS ? options.workers : 1,
    inlineMilliseconds: ALONE_MILLISECONDS.least + ALONE_MILLISECONDS.perPattern * patternCount,
  });
  const merged = mayUseThreads && 'patterns' in source ? mergedLog(source) : source;
  const dataset = logSample(merged, policies, objective, settings.seed, {
    methods: own.length > 0 ? own : undefined,
    among: groups.among?.group,
    groups: groups.levels.map(({ group }) => group),
  });
  const hasRatio = isNeverNegative('episodes' in source ? source.episodes : source);

  async function run(cells: readonly Cell[], replicates: number, level: number): Promise<Figures[]> {
    const { signal, onProgress } = options;
    signal?.throwIfAborted();
    const report = ({ done, expected, final }: Aggregated): void => {
      if (!final && expected > 1) onProgress?.({ task: 'Computing bounds', done, total: expected });
    };
    const aborted = signal ? rx.fromEvent(signal, 'abort').pipe(rx.tap(() => signal.throwIfAborted())) : rx.NEVER;
    const { rows, done } = await rx.lastValueFrom(
      rx
        .of(dataset)
        .pipe(
          bootstrap({ replicates, onlyIfNeeded: true }),
          estimate(cells, { strict: true }),
          aggregate({ level }),
          runOn(engine),
          rx.tap(report),
          rx.takeUntil(aborted),
        ),
    );
    return rows.map((row) => ({ ...figuresOf(row), isResampled: done > cells.length }));
  }

  function bounder(method: Method, part?: { group: number; level: number }): Bounder {
    const { group, level = settings.level } = part ?? {};
    const { by, level: label } = groups.levels[group ?? -1] ?? {};
    const whom = [settings.among, by, label];
    const values = methodValues(settings, method);
    const known = knownFigures(sample)(method)(baseline);
    const cellOf = ({ policy, gamma, delta, side, horizon }: Point, point: number): Cell => ({
      estimator: own.includes(method) ? method : method.name,
      point,
      policy: policies.indexOf(policy),
      baseline: policy === practice || policy === baseline ? undefined : policies.indexOf(baseline),
      // Neither confounds anything at 1, so all such cells are the same one.
      gamma: delta === 1 ? 1 : gamma,
      delta: gamma === 1 || delta === 1 ? Infinity : delta,
      side,
      // A search for a tipping point asks for one side, and needs only the gain.
      ratio: (hasRatio && side === undefined) || undefined,
      group,
      horizon,
      ...values,
    });
    const ask = async (points: readonly Point[], replicates: number): Promise<Answer[]> => {
      const keyOf = ({ gamma, delta, side, horizon }: Point): string =>
        JSON.stringify([gamma, delta, side, horizon, objective, values, replicates, level, whom]);
      const missing = points.filter((point) => !known(point.policy).has(keyOf(point)));
      const figures = missing.length > 0 ? await run(missing.map(cellOf), replicates, level) : [];
      missing.forEach((point, at) => known(point.policy).set(keyOf(point), figures[at]));
      return points.map((point) => ({ ...point, ...known(point.policy).get(keyOf(point))! }));
    };
    return { bounds: (points) => ask(points, 0), withIntervals: (points) => ask(points, settings.bootstrap) };
  }
  return { bounder, close: () => engine.close() };
}

function figuresOf({ lower, upper, ciLower, ciUpper, gap = 0, ...row }: Row): Omit<Figures, 'isResampled'> {
  const part = (name: string): Estimate => {
    const [lower, upper, ciLower, ciUpper] = ['Lower', 'Upper', 'CiLower', 'CiUpper'].map(
      (end) => row[name + end] as number,
    );
    return { lower, upper, ciLower, ciUpper };
  };
  const ratio = row.portionLower === undefined ? undefined : ratioFrom(part('portion'));
  return { lower: lower!, upper: upper!, ciLower, ciUpper, gain: part('gain'), ratio, gap: Number(gap) };
}
