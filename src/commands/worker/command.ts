import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';

import { InputError } from '../../model/errors.js';
import { hideCredentials, workersOption } from '../run/flags.js';

interface Options {
  readonly queue: string;
  readonly workers: number;
  readonly module?: string[];
}

export function addWorker(program: Command): void {
  program
    .command('worker')
    .description('compute for "run --queue", on any machine, until stopped')
    .requiredOption('--queue <url>', 'the Redis server')
    .addOption(workersOption())
    .option('--module <file...>', 'your own estimators and stages, which tasks may then run')
    .addHelpText(
      'after',
      '\nExample:\n  policy-bounds worker --queue redis://queue.example.org --module my-estimator.js',
    )
    .configureOutput({ outputError: (text, write) => write(hideCredentials(text)) })
    .action(async ({ queue, workers, module: files = [] }: Options) => {
      const missing = files.find((file) => !existsSync(file));
      if (missing)
        throw new InputError(`There is no file ${hideCredentials(missing)}. Give --module this machine's copy.`);
      const { startWorker } = await import('../../engine/node/queue/worker.js');
      const modules = files.map((file) => pathToFileURL(file).href);
      await startWorker({ url: queue, workers, modules, onNotice: (message) => process.stderr.write(`${message}\n`) });
    });
}
