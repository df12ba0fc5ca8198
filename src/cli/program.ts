import { fstatSync, writeFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';

import { VERSION } from '../analysis/version.js';
import { fileFaultOf, messageOf } from '../engine/failure.js';
import { InputError } from '../model/errors.js';

const BAD_INPUT = 2;

const COMMANDS: Record<string, () => Promise<(program: Command) => void>> = {
  describe: async () => (await import('../commands/describe/command.js')).addDescribe,
  evaluate: async () => (await import('../commands/evaluate/command.js')).addEvaluate,
  improve: async () => (await import('../commands/improve/command.js')).addImprove,
  app: async () => (await import('../commands/app/command.js')).addApp,
  simulate: async () => (await import('../commands/simulate/command.js')).addSimulate,
  run: async () => (await import('../commands/run/command.js')).addRun,
  status: async () => (await import('../commands/status/command.js')).addStatus,
  prune: async () => (await import('../commands/prune/command.js')).addPrune,
  worker: async () => (await import('../commands/worker/command.js')).addWorker,
};

const program = new Command('policy-bounds')
  .description('How good or bad could a new policy be, if hidden factors influenced the logged decisions?')
  .version(VERSION)
  .exitOverride();

// Only the help, and the suggestion for a mistyped name, need every command.
const asked = process.argv[2];
const names = Object.hasOwn(COMMANDS, asked) ? [asked] : asked === '--version' ? [] : Object.keys(COMMANDS);
for (const add of await Promise.all(names.map((name) => COMMANDS[name]()))) add(program);

// Losing either stream is no reason to leave files unwritten, and a reader such as `head` may close its pipe early.
let stdoutFault: unknown;
process.stderr.on('error', () => {});
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE' || stdoutFault) return;
  stdoutFault = error;
  fail(`Cannot write to standard output (${fileFaultOf(error)}). Free some space or send it elsewhere.`);
});
// Node's own stream takes a write that a full disk cut short for a whole one.
// A plain stat of a pipe would stay in a buffer that `realpath` reads, which then leaves linked packages unresolved.
if (fstatSync(process.stdout.fd, { bigint: true }).isFile()) process.stdout._write = writeWhole;

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode ||= error.exitCode === 0 ? 0 : BAD_INPUT;
  else if (error !== stdoutFault) fail(messageOf(error), error instanceof InputError ? BAD_INPUT : 1);
}

function fail(message: string, exitCode = 1): void {
  process.stderr.write(`error: ${message}\n`);
  process.exitCode = exitCode;
}

function writeWhole(chunk: Uint8Array, _encoding: string, done: (error?: Error) => void): void {
  try {
    writeFileSync(process.stdout.fd, chunk);
  } catch (error) {
    return done(error as Error);
  }
  done();
}
