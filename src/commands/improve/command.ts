import type { Command } from 'commander';

import { improvementSchema } from '../../analysis/options.js';
import { addFlags } from '../evaluate/flags.js';
import { addGuidance } from '../evaluate/guidance.js';
import { workersOption } from '../run/flags.js';
import type { ImproveFlags } from './action.js';

const EXAMPLES = `
Examples:
  policy-bounds improve log.csv --covariates age,sbp,ward --gamma 1.5 --report report.html > rule.txt
  policy-bounds improve log.csv --covariates '*' --rule-on age,ward --budget treat=0.2 --gamma 1.2
  policy-bounds improve log.csv --gamma 1.5 > safer.csv`;

export function addImprove(program: Command): void {
  const command = program
    .command('improve')
    .description('write the policy with the best worst case, which leaves current practice only where that is safe')
    .argument('[log]', improvementSchema.shape.log.description)
    .addOption(workersOption())
    .optionsGroup('Output:')
    .option('--json', 'print the whole result as JSON, in place of the policy')
    .option('--report <file>', 'also write a report for a reviewer, as one HTML file');
  addGuidance(addFlags(command, improvementSchema))
    .addHelpText('after', EXAMPLES)
    .action(async (log: string | undefined, flags: ImproveFlags) => {
      await (await import('./action.js')).runImprove(log, flags);
    });
}
