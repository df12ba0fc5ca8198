// The whole default analysis by regression, from the command line, beside R's lmtp where that is installed.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { duration, times } from './measure.js';
import { simulateWorld, type World, WORLDS } from './regression-worlds.js';
import { MAIN, megabytes, timed } from './timed-command.js';

const NHEFS = fileURLToPath(new URL('../../../shared/data/nhefs/nhefs.csv', import.meta.url));
const REWARD = WORLDS.find(({ name }) => name === 'Reward')!;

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

export async function* regressionSpeeds(folder: string): AsyncGenerator<string[]> {
  const own = timed(folder, [MAIN, 'evaluate', ...writeWorldLog(folder, 2000, 5, 6)]);
  yield ['Five steps, 2,000 episodes, 6 covariates', duration(own.time), megabytes(own), 'half of lmtp'];
  if (spawnSync('Rscript', ['-e', 'library(lmtp)']).status === 0) {
    writeFileSync(join(folder, 'lmtp.R'), LMTP);
    const time = 1000 * Number(execFileSync('Rscript', ['lmtp.R', 'log.csv'], { cwd: folder, stdio: 'pipe' }));
    const share = `ours takes ${times(own.time / time)}`;
    yield ['The same log in lmtp: one value, without starting R', duration(time), '', share];
  } else yield ['The same log in lmtp', 'skipped: no Rscript with lmtp on the PATH', '', ''];
  if (!existsSync(NHEFS)) return;
  const covariates = 'sex,race,age,education,smokeintensity,smokeyrs,exercise,active,wt71';
  const roles = ['--action', 'qsmk', '--reward', 'wt82_71', '--covariates', covariates];
  const nhefs = timed(folder, [MAIN, 'evaluate', NHEFS, ...roles, '--policy', 'always 1']);
  yield ['NHEFS, 9 covariates', duration(nhefs.time), megabytes(nhefs), '1.5 s'];
}

/** Writes `log.csv`, in which one of the covariates matters, and returns the arguments that evaluate a rule on it. */
export function writeWorldLog(folder: string, episodes: number, horizon: number, covariates: number): string[] {
  const record: World['record'] = (z, noise) => [z, ...Array.from({ length: covariates - 1 }, () => noise())];
  writeLog(join(folder, 'log.csv'), { ...REWARD, horizon, record }, episodes);
  const names = Array.from({ length: covariates }, (_, index) => `x${index + 1}`).join();
  return ['log.csv', '--covariates', names, '--episode-end', 'terminal', '--policy', '1 if x1 < 0 else 0'];
}

function writeLog(file: string, world: World, count: number): void {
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
}
