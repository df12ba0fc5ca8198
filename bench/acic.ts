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

/** Errors and widths are in standard deviations of the outcome. */
export async function* acicAccuracy(): AsyncGenerator<string[]> {
  if (!existsSync(FOLDER)) return yield [`skipped: ${FOLDER} is absent`];
  const [covariates, outcomes, settings] = ['covariates.csv.gz', 'outcomes.csv.gz', 'truth.csv'].map(rowsOf);
  const results = [];
  for (const { setting, effect_on_treated: truth, sd } of settings) {
    const log = covariates.map((row, at) => ({
      ...row,
      action: outcomes[at][`z_${setting}`],
      reward: outcomes[at][`y_${setting}`],
    }));
    const start = performance.now();
    const analysis = { log, covariates: Object.keys(covariates[0]), policy: 'always 0', gamma: 1 };
    const [{ gain }] = (await evaluate(analysis, { brief: true })).bounds;
    // Treating nobody loses the effect on the treated, times their share.
    const miss = (value: number): number => (value / -mean(log, ({ action }) => action)! - truth) / sd;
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
    yield [peer, rootMeanSquare(settings.map((row) => (row[peer] - row.effect_on_treated) / row.sd)), '', '', ''];
  }
}
