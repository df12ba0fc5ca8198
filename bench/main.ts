// `make bench` runs everything. `node dist/bench/main.js PART [PATTERN]` runs one part, and only the matching features.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';

import { BENCHMARK_NAMES } from '../src/environments/spec.js';
import { ACIC_COLUMNS, acicAccuracy } from './acic.js';
import { APP_COLUMNS, appTimes } from './app.js';
import { dataTargets } from './data.js';
import { overheadPerCell, queueOverheadPerTask, warmAgainstCold } from './engine.js';
import { FEATURE_COLUMNS, featureTimes } from './features.js';
import { FOLLOW_UP_COLUMNS, followUpCoverage } from './follow-up.js';
import { groupTargets } from './groups.js';
import { kernelTargets, stepTimes } from './kernels.js';
import { lastingTargets } from './lasting.js';
import { MARKOV_COLUMNS, markovRates } from './markov.js';
import { duration, printTable } from './measure.js';
import { POOLED_SPEED_COLUMNS, pooledSpeeds } from './pooled/speed.js';
import { REGRESSION_SPEED_COLUMNS, regressionSpeeds } from './regression-speed.js';
import { REGRESSION_COLUMNS, regressionStudy } from './regression.js';
import { againstRelease, RELEASE_COLUMNS } from './release.js';
import { ruleTargets } from './rules/speed.js';

const TARGET_COLUMNS = ['Work', 'Time', 'Baseline', 'Ratio', 'Target', 'Result'];

async function* engineFigures(): AsyncGenerator<string[]> {
  const { cold, warm, share } = await warmAgainstCold();
  yield ['Cold `run paper`', duration(1000 * cold), 'about 30 s'];
  yield [
    'Warm `run paper`',
    `${duration(1000 * warm)}, ${(100 * share).toFixed(1)}% of cold`,
    'under a tenth, or about 1 s',
  ];
  const cell = await overheadPerCell();
  yield ['Overhead for each cell', `${duration(cell.cold / 1000)} cold, ${duration(cell.warm / 1000)} warm`, ''];
  const queue = await queueOverheadPerTask().then(
    ({ roundTrip, pipelined }) => `${duration(roundTrip)} alone, ${duration(pipelined)} among many`,
    (error: Error) => `skipped: ${error.message}`,
  );
  yield ['Overhead for each queued task', queue, ''];
}

const [only, pattern = ''] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), 'policy-bounds-bench-'));
const parts = {
  kernels: () => printTable('Backups', TARGET_COLUMNS, kernelTargets()),
  lasting: () => printTable('The lasting bound', TARGET_COLUMNS, lastingTargets()),
  steps: () => printTable('One Bellman step (published in brackets)', ['Method', ...BENCHMARK_NAMES], stepTimes()),
  data: () => printTable('Data', TARGET_COLUMNS, dataTargets()),
  groups: () => printTable('Groups', TARGET_COLUMNS, groupTargets(folder, new RegExp(pattern))),
  engine: () => printTable('Sweeps', ['Work', 'Measured', 'Target'], engineFigures()),
  markov: () => printTable('Share of logs that fail the Markov test', MARKOV_COLUMNS, markovRates()),
  regression: () => printTable('Regression', REGRESSION_COLUMNS, regressionStudy(new RegExp(pattern))),
  acic: () => printTable('ACIC 2016', ACIC_COLUMNS, acicAccuracy()),
  'regression-speed': () => printTable('Regression', REGRESSION_SPEED_COLUMNS, regressionSpeeds(folder)),
  pooled: () =>
    printTable('One regression for all steps', POOLED_SPEED_COLUMNS, pooledSpeeds(folder, new RegExp(pattern))),
  'follow-up': () => printTable('Logs of 100 covered', FOLLOW_UP_COLUMNS, followUpCoverage(new RegExp(pattern))),
  app: () => printTable('The browser page', APP_COLUMNS, appTimes(folder, new RegExp(pattern))),
  release: () => printTable('Against 0.2.0', RELEASE_COLUMNS, againstRelease(folder, new RegExp(pattern))),
  rules: () => printTable('Learning a rule', TARGET_COLUMNS, ruleTargets(folder)),
  features: () => printTable('Features', FEATURE_COLUMNS, featureTimes(folder, new RegExp(pattern))),
};
try {
  if (only) await parts[only as keyof typeof parts]();
  else {
    console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
    // Each part gets its own process, so that none inherits another's heap or compiled code.
    for (const name of Object.keys(parts))
      execFileSync(process.execPath, [process.argv[1], name], { stdio: 'inherit' });
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
