#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';

import { InputError } from '../model/errors.js';
import { addEvaluate } from '../commands/evaluate/command.js';
import { addImprove } from '../commands/improve/command.js';
import { addPrune } from '../commands/prune/command.js';
import { addRun } from '../commands/run/command.js';
import { addSimulate } from '../commands/simulate/command.js';
import { addStatus } from '../commands/status/command.js';
import { addWorker } from '../commands/worker/command.js';

const BAD_INPUT = 2;
const manifest = createRequire(import.meta.url)('policy-bounds/package.json') as { version: string };

const program = new Command('policy-bounds')
  .description('How good or bad could a new policy be, if hidden factors influenced the logged decisions?')
  .version(manifest.version)
  .exitOverride();

addEvaluate(program);
addImprove(program);
addSimulate(program);
addRun(program);
addStatus(program);
addPrune(program);
addWorker(program);

// A reader such as `head` may close the pipe early; that is no reason to fail, or to leave files unwritten.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : BAD_INPUT;
  } else {
    process.stderr.write(`error: ${error instanceof Error ? error.message : String(error)}\n`);
    process.exitCode = error instanceof InputError ? BAD_INPUT : 1;
  }
}
