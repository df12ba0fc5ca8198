// Default `evaluate` beside the last release's, on the same logs. `RELEASE_FOLDER` may name a built checkout of it.
import { execFileSync, execSync, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import Papa from 'papaparse';

import { acicSettings } from './acic.js';
import { PLAIN, POLICY, type Shape, writeLog } from './logs.js';
import { duration, median, times } from './measure.js';
import { writeWorldLog } from './regression-speed.js';
import { MAIN, megabytes, timed } from './timed-command.js';

/** Version 0.2.0. */
const RELEASE = '8346553';
const LIGHTGBM = fileURLToPath(new URL('../../bench/lightgbm_effect.py', import.meta.url));
const ACIC = 'One setting of ACIC 2016, all values of Γ';
/** A run that takes fewer milliseconds than this is repeated. */
const SLOW = 5000;

/** Writes a log in a folder, and gives the arguments that evaluate a policy on it. */
type Writer = (folder: string) => string[] | Promise<string[]>;

const world =
  (episodes: number, steps: number, covariates: number): Writer =>
  (folder) =>
    writeWorldLog(folder, episodes, steps, covariates);

const tables =
  (shape: Partial<Shape>): Writer =>
  async (folder) => {
    await writeLog(join(folder, 'log.csv'), { ...PLAIN, ...shape });
    writeFileSync(join(folder, 'policy.csv'), POLICY);
    return ['log.csv', '--policy', 'policy.csv'];
  };

const LOGS: readonly (readonly [name: string, write: Writer, speedUp: number])[] = [
  ['2,000 episodes of five steps, 6 covariates', world(2000, 5, 6), 1.5],
  ['100,000 rows in five steps, 20 covariates', world(20_000, 5, 20), 2.5],
  ['500,000 single decisions, 20 covariates', world(500_000, 1, 20), 3],
  ['A million rows in five steps, 20 covariates', world(200_000, 5, 20), 3],
  ['Tables: 2,000 rows', tables({ rows: 2000 }), 1],
  ['Tables: a million rows', tables({}), 1],
  ['Tables: a million rows, continuous rewards', tables({ continuous: true }), 1],
  ['Tables: ten million rows', tables({ rows: 10_000_000 }), 1],
];

export const RELEASE_COLUMNS = [
  'Default `evaluate`',
  '0.2.0',
  'Now',
  'Faster by',
  'Target',
  'Result',
  'Peak memory, then and now',
];

export async function* againstRelease(folder: string, pattern: RegExp): AsyncGenerator<string[]> {
  const old = resolve(process.env.RELEASE_FOLDER ?? builtRelease(folder), 'dist/src/cli/main.js');
  const compared = (name: string, options: string[], target?: number): { row: string[]; time: number } => {
    const [then, now] = [old, MAIN].map((main) => timed(folder, [main, 'evaluate', ...options], SLOW));
    const memory = [then, now].map(megabytes).join(', ');
    return { row: [name, ...speedUp(then.time, now.time, target), memory], time: now.time };
  };
  for (const [name, write, target] of LOGS)
    if (pattern.test(name)) yield compared(name, await write(folder), target).row;

  if (!pattern.test(ACIC)) return;
  const acic = acicSettings();
  if (!acic) return yield [ACIC, 'skipped: its files are absent'];
  writeFileSync(join(folder, 'log.csv'), Papa.unparse(acic.settings[0].log));
  const { row, time } = compared(ACIC, ['log.csv', '--covariates', acic.covariates.join(), '--policy', 'always 0']);
  yield row;
  yield* againstLightGbm(folder, time);
}

function speedUp(other: number, own: number, target?: number): string[] {
  const ratio = other / own;
  const verdict = target ? [times(target), ratio >= target ? 'met' : 'missed'] : ['', ''];
  return [duration(other), duration(own), times(ratio), ...verdict];
}

function builtRelease(folder: string): string {
  const old = join(folder, 'release');
  mkdirSync(old);
  execSync(`git archive ${RELEASE} | tar -x -C "$OLD" && make -C "$OLD" build`, {
    env: { ...process.env, OLD: old },
    stdio: 'ignore',
  });
  return old;
}

/** `own` is the whole command's time on `log.csv`. `PYTHON` may name an interpreter that has LightGBM and pandas. */
function* againstLightGbm(folder: string, own: number): Generator<string[]> {
  const name = "The same, with cross-fitted LightGBM's one estimate in place of 0.2.0";
  const python = process.env.PYTHON ?? 'python3';
  if (spawnSync(python, ['-c', 'import lightgbm, pandas']).status !== 0) {
    return yield [name, `skipped: ${python} lacks lightgbm or pandas, which conda-forge has. Name another in PYTHON`];
  }
  const runs = [1, 2, 3].map(() => {
    const start = performance.now();
    const [, seconds] = execFileSync(python, [LIGHTGBM, 'log.csv'], { cwd: folder, encoding: 'utf8' }).split(' ');
    return { whole: performance.now() - start, fitting: 1000 * Number(seconds) };
  });
  yield [name, ...speedUp(median(runs.map(({ whole }) => whole)), own, 2), ''];
  yield [
    "The same, with only LightGBM's fitting timed",
    ...speedUp(median(runs.map(({ fitting }) => fitting)), own),
    '',
  ];
}
