import type { Command } from 'commander';

import { ANALYSIS_HELP as help } from './option-help.js';
import type { EvaluateFlags } from './action.js';
import { addQuestionOptions, parseNumber, parseNumbers } from './question-options.js';

const EXAMPLES = `
Examples:
  policy-bounds evaluate log.csv --policy new.csv
  policy-bounds evaluate log.csv --policy new.csv --gamma 1,2,4 --delta 2,inf --report report.html
  policy-bounds evaluate --table counts.csv --initial start.csv --horizon 50 --policy new.csv
  policy-bounds evaluate --analysis saved.json`;

export function addEvaluate(program: Command): void {
  const command = program
    .command('evaluate')
    .description('bound the value of new policies, and say how much hidden bias would change the verdict')
    .argument('[log]', help.log)
    .option('--policy <file>', help.policy, (source, earlier?: string[]) => [...(earlier ?? []), source])
    .option('--analysis <file>', 'take the options from a saved analysis; any given here replace them')
    .optionsGroup('Output:')
    .option('--json', 'print the whole result as JSON')
    .option('--diagnostics', 'print every diagnostic, not only the warnings')
    .option('--report <file>', 'also write a report for a reviewer, as one HTML file')
    .option('--csv <file>', 'also write the bounds as tidy CSV')
    .option('--save <file>', 'also write the options as an analysis file')
    .option('--verify', help.verify)
    .optionsGroup('The hidden factor:')
    .option('--gamma <list>', help.gamma, parseNumbers)
    .option('--delta <list>', help.delta, parseNumbers)
    .option('--binary <p>', help.binary, parseNumber)
    .option('--nkyb', help.nkyb)
    .option('--steady-state', help.steadyState);
  addQuestionOptions(command)
    .addHelpText('after', EXAMPLES)
    .action(async (log: string | undefined, flags: EvaluateFlags) => {
      await (await import('./action.js')).runEvaluate(log, flags);
    });
}
