import type { Command } from 'commander';

import { Progress } from './progress.js';
import { artifactsOption, STUDY_HELP, studyNamed, workersOption } from './run-options.js';

interface Options {
  readonly artifacts: string;
  readonly workers: number;
}

export function addRun(program: Command): void {
  program
    .command('run')
    .description('run a sweep and write its tables and figures; run it again to resume')
    .argument('<study>', STUDY_HELP)
    .addOption(artifactsOption())
    .addOption(workersOption())
    .action(run);
}

// Ctrl-C keeps its default, which ends the process at once whatever it is doing. Finished work is already on disk.
async function run(target: string, { artifacts, workers }: Options): Promise<void> {
  const study = await studyNamed(target);
  const { runStudy } = await import('../workflows/run/run.js');
  const progress = new Progress(process.stderr);
  try {
    await runStudy(study, { artifacts, workers }).forEach((event) => progress.update(event));
  } finally {
    progress.clear();
  }
  progress.finish(artifacts);
  if (progress.hasFailures) process.exitCode = 1;
}
