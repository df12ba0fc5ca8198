import { type Command, Option } from 'commander';

import { messageOf } from '../../engine/failure.js';
import { InputError } from '../../model/errors.js';
import type { RunEvent } from './events.js';
import { Progress } from './progress.js';
import {
  type Folders,
  hideCredentials,
  STUDY_HELP,
  studyNamed,
  wholeNumber,
  withFolders,
  workersOption,
} from './flags.js';

interface Options extends Folders {
  readonly workers: number;
  readonly events?: boolean;
  readonly live?: boolean;
  readonly port?: number;
  readonly queue?: string;
  readonly patience: number;
}

const EXAMPLES = `
Examples:
  policy-bounds run paper
  policy-bounds run sweep.json --live
  policy-bounds run sweep.json --queue redis://queue.example.org`;

export function addRun(program: Command): void {
  withFolders(program.command('run'))
    .description('run a sweep and write its tables and figures; run it again to resume')
    .argument('<study>', STUDY_HELP)
    .addOption(workersOption())
    .option('--events', 'write each event to stdout as a line of JSON')
    .option('--live', 'serve a page on this machine whose figures fill in')
    .addOption(
      new Option('--port <n>', 'the port of that page').argParser(wholeNumber(1, 65_535)).implies({ live: true }),
    )
    .option('--queue <url>', 'send the work to "policy-bounds worker" processes through this Redis server')
    .option('--patience <seconds>', 'how long to wait for a lost queue or for workers', wholeNumber(0, 604_800), 30)
    .addHelpText('after', EXAMPLES)
    .configureOutput({ outputError: (text, write) => write(hideCredentials(text)) })
    .action(runAction);
}

// Ctrl-C keeps its default, which ends the process at once whatever it is doing. Finished work is already on disk.
async function runAction(target: string, options: Options): Promise<void> {
  const { artifacts, cache, workers, patience } = options;
  if (target.includes('://')) throw new InputError('Name a sweep file or "paper" first. A URL belongs after --queue.');
  const study = await studyNamed(target);
  const { runStudy } = await import('./run.js');
  const progress = new Progress(process.stderr);
  const live = options.live ? await (await import('./live/server.js')).serveLive(study, options.port) : undefined;
  if (live) progress.say(`Watch the figures at ${live.url}`);
  const queue = options.queue === undefined ? undefined : { url: options.queue, patience };
  const timer = setInterval(() => progress.show(), progress.interval).unref();
  let fatal: string | undefined;
  try {
    await runStudy(study, { artifacts, cache, workers, queue }).forEach((event) => {
      progress.update(event);
      live?.update(event);
      if (options.events) writeEvent(event);
    });
  } catch (error) {
    fatal = messageOf(error);
    throw error;
  } finally {
    clearInterval(timer);
    progress.clear();
    await live?.close(fatal);
  }
  progress.finish(artifacts);
  if (progress.hasFailures) process.exitCode = 1;
}

/** A `rows` event keeps its counts. The rows themselves can run to millions, and end up in the tables. */
function writeEvent(event: RunEvent): void {
  process.stdout.write(`${JSON.stringify({ ...event, rows: undefined })}\n`);
}
