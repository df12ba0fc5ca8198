import type { Command } from 'commander';

import { type LogOptions, logOptionsSchema } from '../../input/options.js';
import { addFlags } from '../evaluate/flags.js';
import { addGuidance } from '../evaluate/guidance.js';

const ROLES = { action: true, reward: true, episode: true, step: true, stop: true, wide: true } as const;
const READING = {
  format: true,
  sheet: true,
  encoding: true,
  decimal: true,
  dateOrder: true,
  missingValues: true,
} as const;

export function addDescribe(program: Command): void {
  const command = program
    .command('describe')
    .description("list a file's columns, and suggest an evaluate command around any roles that you name")
    .argument('<log>', 'a file of any format that evaluate reads, or - for standard input')
    .option('--json', 'print the description as JSON');
  addGuidance(addFlags(command, logOptionsSchema.pick({ ...ROLES, ...READING })))
    .addHelpText(
      'after',
      '\nExamples:\n  policy-bounds describe log.csv\n  policy-bounds describe log.csv --action quit --reward gain',
    )
    .action(async (log: string, { json, ...given }: LogOptions & { json?: boolean }) => {
      await (await import('./action.js')).runDescribe(log, given, json);
    });
}
