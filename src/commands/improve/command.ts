import type { Command } from 'commander';

import { printable } from '../../input/wording.js';
import type { ImproveOptions } from '../evaluate/analysis.js';
import type { Improvement } from './improve.js';
import { ANALYSIS_HELP as help } from '../evaluate/option-help.js';
import { addQuestionOptions, parseNumber } from '../evaluate/question-options.js';
import { summary } from '../../report/terminal/summary.js';

export function addImprove(program: Command): void {
  const command = program
    .command('improve')
    .description('write the policy with the best worst case, which leaves current practice only where that is safe')
    .argument('[log]', help.log)
    .option('--holdout <share>', help.holdout, parseNumber)
    .optionsGroup('The hidden factor:')
    .requiredOption('--gamma <g>', 'Γ, the hidden bias that every gain must survive', parseNumber)
    .option('--delta <d>', 'Δ, the most that it shifts the odds of an outcome (default: inf)', parseNumber);
  addQuestionOptions(command)
    .addHelpText('after', '\nExample:\n  policy-bounds improve log.csv --gamma 1.5 > safer.csv')
    .action(async (log: string | undefined, { workers, ...options }: ImproveOptions & { workers?: number }) => {
      const { improve } = await import('./improve.js');
      const improvement = await improve(
        { ...options, log },
        { workers, onRead: ({ description }) => process.stderr.write(`${printable(description)}\n`) },
      );
      process.stdout.write(improvement.policy);
      process.stderr.write(account(improvement));
    });
}

function account({ changedStates, episodes, evaluation }: Improvement): string {
  if (changedStates === 0)
    return 'No change to current practice survives that much hidden bias: the policy acts as logged.\n';
  const source = episodes?.heldOut
    ? `It was learned on ${episodes.learnedOn} episodes, and its bounds below come from the other ${episodes.heldOut}.`
    : 'Its bounds below come from the data that it was learned on, so any sampling error flatters them.';
  const states = `${changedStates} state${changedStates === 1 ? '' : 's'}`;
  return `The policy departs from current practice in ${states}.\n${source}\n\n${summary(evaluation, { columns: process.stderr.columns })}`;
}
