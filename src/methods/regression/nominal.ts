import { median } from 'd3-array';

import type { Range, Sign } from '../../model/objective.js';
import { eachFold, type Partitions } from './cross-fitting.js';
import { type DoublyRobust, doublyRobust } from './doubly-robust.js';
import { Fold } from './fold.js';
import { hasMovers } from './offers.js';
import type { OrderedLog } from './ordered-log.js';
import type { Outcomes } from './outcomes.js';
import type { Phase } from './phases.js';
import type { Weights } from './weights.js';

/** A policy's value with no hidden factor, and all that a hidden factor's bounds are built on. */
export interface Nominal extends DoublyRobust {
  readonly log: OrderedLog;
  readonly phases: readonly Phase[];
  readonly weights: readonly Weights[];
  /** For each phase: μ from the folds that hold each offer out, and the folds' median extremes. */
  readonly crossFitted: readonly Outcomes[];
  /** Those of the first partition. A hidden factor's loss varies less than the value, so it needs no more. */
  readonly folds: readonly Fold[];
}

/** Whether the log followed the policy at every row and lost none, so that its value is a plain mean. */
export function isObserved(phases: readonly Phase[]): boolean {
  return !phases.some(hasMovers);
}

/** `sign` says only which outcome stands in for no data. */
export async function fitNominal(
  log: OrderedLog,
  allPartitions: Partitions,
  phases: readonly Phase[],
  weights: readonly Weights[],
  sign: Sign,
): Promise<Nominal> {
  const folds = allPartitions[0].map((holdOut) => new Fold(log, phases, holdOut, sign));
  const [partitions, modelled] = isObserved(phases)
    ? [allPartitions.slice(0, 1), phases.map((phase) => ({ ...phase, columns: [] }))]
    : [allPartitions, phases];
  const means = phases.map(({ arm }) => new Float64Array(arm.length));
  const extremes: Range[][] = phases.map(() => []);
  for await (const holdOut of eachFold(partitions, 'Fitting the outcome')) {
    const kept = modelled === phases ? folds.find((fold) => fold.holdOut === holdOut) : undefined;
    const fold = kept ?? new Fold(log, modelled, holdOut, sign);
    fold.addMeans(means);
    fold.shareLines(means, weights, partitions[0].length);
    fold.outcomes.forEach((own, index) => extremes[index].push(own.extremes));
  }
  for (const mean of means) for (let offer = 0; offer < mean.length; offer++) mean[offer] /= partitions.length;
  const crossFitted = means.map((mean, index) => ({
    mean,
    extremes: {
      lower: median(extremes[index], (own) => own.lower)!,
      upper: median(extremes[index], (own) => own.upper)!,
    },
  }));
  return { log, phases, weights, crossFitted, folds, ...doublyRobust(log, phases, means, weights) };
}
