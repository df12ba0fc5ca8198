// What a method can say besides its bounds.
import { cross, greatest, sum } from 'd3-array';

import type { Benchmark, PolicyDiagnostics } from '../inference/evaluation.js';
import { type Labels, shownLabels } from '../inference/privacy.js';
import type { Comparison, Grid, Point } from '../inference/verdict.js';
import type { Verification } from '../methods/diagnosis.js';
import type { Question } from '../methods/method.js';
import { fitted } from '../methods/sample.js';
import type { BenchmarkColumn } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { randomStream } from '../model/random.js';
import { methodValues } from './choose-method.js';
import type { Detail, Inquiry } from './inquiry.js';

/** The width is explained at the Γ nearest this, a moderate amount of hidden bias. */
const FOCUS_GAMMA = 2;

export async function diagnosticsOf(inquiry: Inquiry, grid: Grid): Promise<PolicyDiagnostics> {
  const { method, sample, options } = inquiry;
  const [{ policy }] = grid;
  const width = widthOf(grid);
  // Only the drivers depend on Γ, and at 1 they cost next to nothing.
  const question = questionAt(inquiry, { policy, gamma: options.summaryOnly ? 1 : width.gamma, delta: width.delta });
  const { drivers = [], ...diagnosis } = (await method.diagnose?.(await fitted(method, sample), question)) ?? {};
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
  const strengths = policies.map(async (policy) =>
    method.benchmark!(fit, column, questionAt(inquiry, { policy, gamma: 1, delta: Infinity })),
  );
  // What follows an action depends on the policy, so the strongest over the policies stands for all.
  const { gamma, delta } = greatest(await Promise.all(strengths), (strength) => strength.delta.yardstick)!;
  const atYardstick = comparisons.map((comparison) => comparison.heldAgainst(gamma.yardstick, delta.yardstick));
  return { column: column.name, gamma, delta, atYardstick: await Promise.all(atYardstick) };
}

export async function detailsOf(inquiry: Inquiry): Promise<Detail[]> {
  const { method, sample, data } = inquiry;
  if (!method.details) throw new InputError(`The method ${method.name} has no bounds for --details. Leave it out.`);
  const fit = await fitted(method, sample);
  const nameOf = (index: number): Detail =>
    method.family === 'regression' && 'episodes' in data
      ? { episode: data.episodeLabel(index) }
      : { state: data.labels.states[index] };
  const rows: Detail[] = [];
  for (const point of pointsOf(inquiry)) {
    const { lower, upper } = await method.details(fit, questionAt(inquiry, point));
    const fresh = await method.fresh?.details?.(fit, questionAt(inquiry, point));
    lower.forEach((_, at) => {
      if (Number.isNaN(lower[at])) return;
      const beside = fresh && { freshLower: fresh.lower[at], freshUpper: fresh.upper[at] };
      rows.push({ ...point, policy: point.policy.name, ...nameOf(at), lower: lower[at], upper: upper[at], ...beside });
    });
  }
  return rows;
}

export async function verificationOf(inquiry: Inquiry): Promise<Verification> {
  const { method, sample, settings } = inquiry;
  const fit = await fitted(method, sample);
  const questions = pointsOf(inquiry).map((point) => questionAt(inquiry, point));
  const parts: Verification[] = [];
  for (const checked of [method, method.fresh]) {
    if (checked?.verify) parts.push(await checked.verify(fit, questions, randomStream([settings.seed, 'verify'])));
  }
  const backups = sum(parts, (part) => part.backups);
  return {
    backups,
    largestDifference: Math.max(...parts.map((part) => part.largestDifference)),
    largestViolation: Math.max(...parts.map((part) => part.largestViolation)),
    passed: backups > 0 ? parts.every(({ passed }) => passed !== false) : undefined,
  };
}

function pointsOf({ policies, settings }: Inquiry): Point[] {
  return policies.flatMap((policy) =>
    cross(settings.gamma, settings.delta, (gamma, delta) => ({ policy, gamma, delta })),
  );
}

function questionAt({ method, objective, settings }: Inquiry, point: Point): Question {
  return { ...methodValues(settings, method), ...point, objective };
}
