import { createEngine, runOn } from '../engine/engine.js';
import { rx } from '../engine/rxjs.js';
import type { Answer, Bounder, Point } from '../inference/verdict.js';
import { METHODS } from '../methods/index.js';
import type { Method } from '../methods/method.js';
import { mergeIdentical } from '../model/merge.js';
import type { NamedPolicy } from '../model/policy.js';
import { aggregate } from '../stages/aggregate.js';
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

interface Stages {
  bounder(method: Method): Bounder;
  close(): Promise<void>;
}

/** Sends the user's data through the same three stages as a sweep's. All its bounders share their fits and resamples. */
export function openStages(inquiry: Inquiry, practice: NamedPolicy): Stages {
  const { method: main, source, objective, baseline = practice, settings, options } = inquiry;
  const policies = [practice, baseline, ...inquiry.policies];
  const { level, seed } = settings;
  // Policies go by position, so that none of the user's names can clash with current practice's.
  const numbered = policies.map((policy, index) => ({ ...policy, name: `${index}` }));
  const own = [main, main.fresh].filter(
    (method): method is Method => method !== undefined && !METHODS.includes(method),
  );
  // Each thread would repeat a costly fit, and a user's method cannot leave this one.
  const isShared = !main.isCostlyToFit && own.length === 0;
  const rowCount = 'episodes' in source ? source.episodes.state.length : 0;
  const patternCount = 'patterns' in source ? source.patterns.next.length : 0;
  const engine = createEngine({
    workers: isShared && rowCount <= MOST_THREADED_ROWS ? options.workers : 1,
    inlineMilliseconds: ALONE_MILLISECONDS.least + ALONE_MILLISECONDS.perPattern * patternCount,
  });
  const merged = isShared && 'patterns' in source ? mergeIdentical(source) : source;
  const dataset = logSample(merged, numbered, objective, seed, own.length > 0 ? own : undefined);

  function bounder(method: Method): Bounder {
    const cellOf = ({ policy, gamma, delta, side, horizon }: Point, point: number): Cell => ({
      estimator: own.includes(method) ? method : method.name,
      point,
      policy: `${policies.indexOf(policy)}`,
      baseline: policy === practice || policy === baseline ? undefined : `${policies.indexOf(baseline)}`,
      // Neither confounds anything at 1, so all such cells are the same one.
      gamma: delta === 1 ? 1 : gamma,
      delta: gamma === 1 || delta === 1 ? Infinity : delta,
      side,
      horizon,
      ...methodValues(settings, method),
    });
    const ask = async (points: readonly Point[], replicates: number): Promise<Answer[]> => {
      if (points.length === 0) return [];
      const { rows, done } = await rx.lastValueFrom(
        rx
          .of(dataset)
          .pipe(
            bootstrap({ replicates, onlyIfNeeded: true }),
            estimate(points.map(cellOf), { strict: true }),
            aggregate({ level }),
            runOn(engine),
          ),
      );
      return rows.map((row, at) => ({ ...points[at], ...figuresOf(row), isResampled: done > points.length }));
    };
    return { bounds: (points) => ask(points, 0), withIntervals: (points) => ask(points, settings.bootstrap) };
  }
  return { bounder, close: () => engine.close() };
}

function figuresOf({
  lower,
  upper,
  ciLower,
  ciUpper,
  gap = 0,
  ...row
}: Row): Omit<Answer, keyof Point | 'isResampled'> {
  const gain = { lower: row.gainLower!, upper: row.gainUpper!, ciLower: row.gainCiLower, ciUpper: row.gainCiUpper };
  return { lower: lower!, upper: upper!, ciLower, ciUpper, gain, gap: Number(gap) };
}
