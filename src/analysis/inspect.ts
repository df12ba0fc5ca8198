// What a method can say besides its bounds.
import { cross, greatest } from 'd3-array';

import { fittedAmong } from '../inference/estimator.js';
import type { Benchmark, PolicyDiagnostics } from '../inference/evaluation.js';
import { type Labels, shownLabels } from '../inference/privacy.js';
import type { Comparison, Grid, Point } from '../inference/verdict.js';
import type { Verification } from '../methods/diagnosis.js';
import type { Question } from '../methods/method.js';
import { fitted } from '../methods/sample.js';
import type { BenchmarkColumn } from '../model/episodes.js';
import type { NamedPolicy } from '../model/policy.js';
import { randomStream } from '../model/random.js';
import { methodValues } from './choose-method.js';
import type { Inquiry } from './inquiry.js';
import { mergeVerifications } from './merge.js';

/** The width is explained at the Γ nearest this, a moderate amount of hidden bias. */
const FOCUS_GAMMA = 2;

export async function diagnosticsOf(inquiry: Inquiry, grid: Grid): Promise<PolicyDiagnostics> {
  const { method, sample, groups, options } = inquiry;
  const [{ policy }] = grid;
  const width = widthOf(grid);
  // Only the drivers depend on Γ, and at 1 they cost next to nothing.
  const question = questionAt(inquiry, { policy, gamma: options.summaryOnly ? 1 : width.gamma, delta: width.delta });
  const { drivers = [], ...diagnosis } =
    (await method.diagnose?.(await fittedAmong(method, sample, groups.among?.group), question)) ?? {};
  const about = { policy: policy.name, ...(policy.oneOff && { oneOff: policy.oneOff }) };
  if (options.summaryOnly) return { ...about, ...diagnosis, width, drivers: [] };
  const { states } = labelsToShow(inquiry);
  const named = drivers.map(({ state, share }) => ({ state: states[state], share }));
  return { ...about, ...diagnosis, width, drivers: named };
}

/** The only labels that may go into a result. */
export function labelsToShow({ data, sample, policies, baseline }: Inquiry): Labels {
  const named = [...policies, baseline].map((policy) => policy?.named ?? {});
  return shownLabels(data.labels, sample, named);
}

function widthOf(grid: Grid): PolicyDiagnostics['width'] {
  const distance = (gamma: number): number => (gamma === 1 ? Infinity : Math.abs(Math.log(gamma / FOCUS_GAMMA)));
  const { gamma, delta, lower, upper, ciLower, ciUpper } = grid.reduce((best, point) =>
    distance(point.gamma) <= distance(best.gamma) ? point : best,
  );
  const missingData = grid[0].upper - grid[0].lower;
  return {
    gamma,
    delta,
    confounding: Math.max(0, upper - lower - missingData),
    missingData,
    sampling: ciUpper === undefined ? undefined : Math.max(0, ciUpper - ciLower! - (upper - lower)),
  };
}

export async function benchmarkOf(
  inquiry: Inquiry,
  column: BenchmarkColumn,
  comparisons: readonly Comparison[],
): Promise<Benchmark> {
  const { method, sample, policies } = inquiry;
  const fit = await fitted(method, sample);
  const strengths = policies.map(async (policy) => method.benchmark!(fit, column, nominalQuestion(inquiry, policy)));
  // What follows an action depends on the policy, so the strongest over the policies stands for all.
  const { gamma, delta } = greatest(await Promise.all(strengths), (strength) => strength.delta.yardstick)!;
  const atYardstick = comparisons.map((comparison) => comparison.heldAgainst(gamma.yardstick, delta.yardstick));
  return { column: column.name, gamma, delta, atYardstick: await Promise.all(atYardstick) };
}

export async function verificationOf(inquiry: Inquiry): Promise<Verification> {
  const { method, sample, settings } = inquiry;
  const fit = await fitted(method, sample);
  const questions = pointsOf(inquiry).map((point) => questionAt(inquiry, point));
  const parts: Verification[] = [];
  for (const checked of [method, method.fresh]) {
    if (checked?.verify) parts.push(await checked.verify(fit, questions, randomStream([settings.seed, 'verify'])));
  }
  return mergeVerifications(parts);
}

function pointsOf({ policies, settings }: Inquiry): Point[] {
  return policies.flatMap((policy) =>
    cross(settings.gamma, settings.delta, (gamma, delta) => ({ policy, gamma, delta })),
  );
}

export function questionAt({ method, objective, settings }: Inquiry, point: Point): Question {
  return { ...methodValues(settings, method), ...point, objective };
}

/** With no hidden factor. */
export function nominalQuestion(inquiry: Inquiry, policy: NamedPolicy): Question {
  return questionAt(inquiry, { policy, gamma: 1, delta: Infinity });
}
