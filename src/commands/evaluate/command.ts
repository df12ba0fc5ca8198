import type { Command } from 'commander';

import { workersOption } from '../run/flags.js';
import type { EvaluateFlags } from './action.js';
import { addFlags } from './flags.js';
import { addGuidance } from './guidance.js';
import { analysisSchema } from '../../analysis/options.js';

const EXAMPLES = `
Examples:
  policy-bounds evaluate log.csv --policy new.csv
  policy-bounds evaluate log.csv --covariates age,sbp --policy 'always 1' --baseline 'always 0' --report report.html
  policy-bounds evaluate --table counts.csv --initial start.csv --horizon 50 --policy new.csv
  policy-bounds evaluate --analysis saved.json`;

export function addEvaluate(program: Command): void {
  const command = program
    .command('evaluate')
    .description('bound the value of new policies, and say how much hidden bias would change the verdict')
    .argument('[log]', analysisSchema.shape.log.description)
    .option('--analysis <file>', 'take the options from a saved analysis; any given here replace them')
    .addOption(workersOption())
    .optionsGroup('Output:')
    .option('--json', 'print the whole result as JSON')
    .option('--diagnostics', 'print every diagnostic, not only the warnings')
    .option('--report <file>', 'also write a report for a reviewer, as one HTML file')
    .option('--figures <folder>', "also write each of the report's plots as SVG, PDF and PNG, with its Vega-Lite spec")
    .option('--csv <file>', 'also write the bounds as tidy CSV')
    .option('--details <file>', "also write each state's bounds as CSV or, for a regression, each episode's")
    .option('--save <file>', 'also write the options as an analysis file');
  addGuidance(addFlags(command, analysisSchema))
    .addHelpText('after', EXAMPLES)
    .action(async (log: string | undefined, flags: EvaluateFlags) => {
      await (await import('./action.js')).runEvaluate(log, flags);
    });
}
