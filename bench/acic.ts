// The effect on the treated in 20 settings of the 2016 Atlantic Causal Inference Competition (Dorie, Hill, Shalit, Scott
// and Cervone). Its files are not ours to ship, and are read from ../shared/data.
import { existsSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { mean, median, sum } from 'd3-array';
import Papa from 'papaparse';

import { evaluate } from '../src/index.js';

const FOLDER = '../shared/data/acic-2016/';

export const ACIC_COLUMNS = ['Estimator', 'Root mean squared error', 'Covered', 'Median width', 'Seconds'];

function rowsOf(file: string): Record<string, number>[] {
  const bytes = readFileSync(FOLDER + file);
  const text = (file.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString();
  return Papa.parse<Record<string, number>>(text, { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
}

/** The covariates' names, and each setting with its log. Absent without the files. */
export function acicSettings():
  { covariates: string[]; settings: { truth: Record<string, number>; log: Record<string, number>[] }[] } | undefined {
  if (!existsSync(FOLDER)) return undefined;
  const [covariates, outcomes, truths] = ['covariates.csv.gz', 'outcomes.csv.gz', 'truth.csv'].map(rowsOf);
  const logOf = (setting: number): Record<string, number>[] =>
    covariates.map((row, at) => ({
      ...row,
      action: outcomes[at][`z_${setting}`],
      reward: outcomes[at][`y_${setting}`],
    }));
  return {
    covariates: Object.keys(covariates[0]),
    settings: truths.map((truth) => ({ truth, log: logOf(truth.setting) })),
  };
}

/** Errors and widths are in standard deviations of the outcome. */
export async function* acicAccuracy(): AsyncGenerator<string[]> {
  const acic = acicSettings();
  if (!acic) return yield [`skipped: ${FOLDER} is absent`];
  const { covariates, settings } = acic;
  const results = [];
  for (const { truth, log } of settings) {
    const start = performance.now();
    const analysis = { log, covariates, policy: 'always 0', gamma: 1 };
    const [{ gain }] = (await evaluate(analysis, { brief: true })).bounds;
    // Treating nobody loses the effect on the treated, times their share.
    const miss = (value: number): number =>
      (value / -mean(log, ({ action }) => action)! - truth.effect_on_treated) / truth.sd;
    const [low, high] = [miss(gain.ciUpper!), miss(gain.ciLower!)];
    const seconds = (performance.now() - start) / 1000;
    results.push({
      error: miss((gain.lower + gain.upper) / 2),
      isCovered: low <= 0 && 0 <= high,
      width: high - low,
      seconds,
    });
  }
  const rootMeanSquare = (errors: number[]): string => Math.sqrt(mean(errors, (error) => error * error)!).toFixed(4);
  yield [
    'policy-bounds',
    rootMeanSquare(results.map(({ error }) => error)),
    `${sum(results, ({ isCovered }) => +isCovered)} of ${results.length}`,
    median(results, ({ width }) => width)!.toFixed(3),
    median(results, ({ seconds }) => seconds)!.toFixed(1),
  ];
  for (const peer of ['lightgbm', 'grf']) {
    yield [
      peer,
      rootMeanSquare(settings.map(({ truth }) => (truth[peer] - truth.effect_on_treated) / truth.sd)),
      '',
      '',
      '',
    ];
  }
}
