// The whole default analysis by regression, from the command line, beside R's lmtp where that is installed.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { duration, milliseconds, times } from './measure.js';
import { simulateWorld, type World, WORLDS } from './regression-worlds.js';

const MAIN = fileURLToPath(new URL('../src/cli/main.js', import.meta.url));
const NHEFS = fileURLToPath(new URL('../../../shared/data/nhefs/nhefs.csv', import.meta.url));
const REWARD = WORLDS.find(({ name }) => name === 'Reward')!;
const PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

export const REGRESSION_SPEED_COLUMNS = ['Work', 'Time', 'Peak memory', 'Target'];

/** The same policy's value with no hidden factor, by lmtp's doubly robust estimator with its default learner and folds. */
const LMTP = `
suppressMessages(library(lmtp))
long <- read.csv(commandArgs(TRUE)[1])
wide <- reshape(long, idvar = "episode", timevar = "step", direction = "wide", sep = "_")
wide$total <- rowSums(wide[paste0("reward_", 0:4)])
history <- lapply(0:4, function(t) c(paste0("x", 1:6, "_", t), if (t > 0) paste0("reward_", t - 1)))
rule <- function(data, trt) as.integer(data[[sub("action", "x1", trt)]] < 0)
seconds <- system.time(
  fit <- lmtp_sdr(wide, paste0("action_", 0:4), "total", time_vary = history, shift = rule, mtp = FALSE, outcome_type = "continuous")
)[["elapsed"]]
cat(seconds)
`;

export async function* regressionSpeeds(folder: string, pattern: RegExp): AsyncGenerator<string[]> {
  if (pattern.test('five steps')) {
    const file = writeLog(join(folder, 'five-steps.csv'), REWARD, 2000);
    const own = await timed(onWorld(file, 6), 3);
    yield ['Five steps, 2,000 episodes, 6 covariates', duration(own.time), own.memory, 'half of lmtp'];
    if (spawnSync('Rscript', ['-e', 'library(lmtp)']).status === 0) {
      const script = join(folder, 'lmtp.R');
      writeFileSync(script, LMTP);
      const time = 1000 * Number(execFileSync('Rscript', [script, file], { encoding: 'utf8', stdio: 'pipe' }));
      yield [
        'The same log in lmtp: one value, without starting R',
        duration(time),
        '',
        `ours takes ${times(own.time / time)}`,
      ];
    } else yield ['The same log in lmtp', 'skipped: no Rscript with lmtp on the PATH', '', ''];
  }
  if (pattern.test('nhefs') && existsSync(NHEFS)) {
    const covariates = 'sex,race,age,education,smokeintensity,smokeyrs,exercise,active,wt71';
    const own = await timed(
      [NHEFS, '--action', 'qsmk', '--reward', 'wt82_71', '--covariates', covariates, '--policy', 'always 1'],
      3,
    );
    yield ['NHEFS, 9 covariates', duration(own.time), own.memory, '1.5 s'];
  }
  if (pattern.test('million')) {
    const world: World = { ...REWARD, record: (z, noise) => [z, ...Array.from({ length: 19 }, () => noise())] };
    const own = await timed(onWorld(writeLog(join(folder, 'million.csv'), world, 200_000), 20), 0);
    yield ['A million rows in five steps, 20 covariates', duration(own.time), own.memory, '60 s and 2 GB'];
  }
}

function onWorld(file: string, covariates: number): string[] {
  const names = Array.from({ length: covariates }, (_, index) => `x${index + 1}`).join();
  return [file, '--covariates', names, '--episode-end', 'terminal', '--policy', '1 if x1 < 0 else 0'];
}

/** The median of some rounds after one to warm up, or with none, that one. */
async function timed(options: string[], rounds: number): Promise<{ time: number; memory: string }> {
  let kilobytes = 0;
  const work = (): void => {
    const { status, stderr } = spawnSync(process.execPath, ['--import', PEAK, MAIN, 'evaluate', ...options], {
      encoding: 'utf8',
    });
    if (status !== 0) throw new Error(stderr);
    kilobytes = Number(stderr.trim().split('\n').at(-1));
  };
  const start = performance.now();
  const time = rounds > 0 ? await milliseconds(work, rounds) : (work(), performance.now() - start);
  return { time, memory: `${Math.round(kilobytes / 1024)} MB` };
}

function writeLog(file: string, world: World, count: number): string {
  const { episodeStart, step, action, reward, covariates = [] } = simulateWorld(world, count, ['speed']).episodes;
  writeFileSync(file, `episode,step,action,reward,${covariates.map(({ name }) => name).join()}\n`);
  let lines = '';
  for (let episode = 0; episode < count; episode++) {
    for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++) {
      const numbers = [reward[row], ...covariates.map(({ values }) => values[row])].map((value) => value.toFixed(4));
      lines += `${episode},${step[row]},${action[row]},${numbers.join()}\n`;
    }
    if (lines.length < 1e6 && episode + 1 < count) continue;
    appendFileSync(file, lines);
    lines = '';
  }
  return file;
}
