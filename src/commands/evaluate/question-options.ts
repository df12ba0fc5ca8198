import { type Command, InvalidArgumentError, Option } from 'commander';

import { ANALYSIS_HELP as help } from './option-help.js';
import { addLogOptions } from './log-options.js';
import { workersOption } from '../run/flags.js';

export function parseNumber(text: string): number {
  if (/^(inf|infinity|∞)$/i.test(text.trim())) return Infinity;
  if (text.trim() === '' || Number.isNaN(Number(text)))
    throw new InvalidArgumentError(`"${text}" is not a single number.`);
  return Number(text);
}

export function parseNumbers(text: string, earlier: number[] = []): number[] {
  return [...earlier, ...text.split(',').map(parseNumber)];
}

/** The options that `evaluate` and `improve` share. */
export function addQuestionOptions(command: Command): Command {
  command
    .option('--confounded-steps <n>', help.confoundedSteps, parseNumber)
    .optionsGroup('What is valued:')
    .option('--horizon <t>', help.horizon, parseNumber)
    .option('--discount <d>', help.discount, parseNumber)
    .addOption(new Option('--time <choice>', help.time).choices(['pooled', 'per-step']))
    .option('--min-count <n>', help.minCount, parseNumber)
    .optionsGroup('Sampling error:')
    .option('--bootstrap <b>', help.bootstrap, parseNumber)
    .option('--level <level>', help.level, parseNumber)
    .option('--seed <n>', help.seed, parseNumber)
    .addOption(workersOption())
    .optionsGroup('Reading a table:')
    .option('--table <file>', help.table)
    .option('--initial <file>', help.initial);
  return addLogOptions(command);
}
