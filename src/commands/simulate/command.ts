import { pipeline } from 'node:stream/promises';
import { Argument, type Command } from 'commander';

import { BENCHMARK_NAMES, type EnvironmentSpec } from '../../environments/spec.js';
import { LIMITS } from '../../model/limits.js';
import type { SimulateLogOptions } from './simulate.js';
import { wholeNumber } from '../run/flags.js';

export function addSimulate(program: Command): void {
  program
    .command('simulate')
    .description('write a log from a confounded benchmark, without its hidden factor')
    .addArgument(new Argument('<env>', 'the benchmark').choices(BENCHMARK_NAMES))
    .requiredOption('--episodes <n>', 'how many episodes', wholeNumber(1, LIMITS.simulatedRows))
    .option('--horizon <t>', "the most steps in an episode (default: the benchmark's)", wholeNumber(1, LIMITS.horizon))
    .option('--seed <n>', 'fixes every random draw (default: 1)', wholeNumber(0, Number.MAX_SAFE_INTEGER))
    .option('--persistent', 'draw the hidden factor once for each episode, not at every step')
    .option('--reveal', 'add the hidden factor as the column u, to try --benchmark on')
    .addHelpText('after', '\nExample:\n  policy-bounds simulate ope-graph --episodes 5000 > log.csv')
    .action(async (name: string, { horizon, ...options }: SimulateLogOptions & { horizon?: number }) => {
      const { simulateLog } = await import('./simulate.js');
      const chunks = simulateLog({ name, horizon } as EnvironmentSpec, options);
      await pipeline(chunks, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'EPIPE') throw error;
      });
    });
}
