import type { Command } from 'commander';

import { addFlags } from '../evaluate/flags.js';
import { addGuidance } from '../evaluate/guidance.js';
import { terminalListeners } from '../evaluate/listeners.js';
import { improvementSchema, type ImproveOptions } from '../../analysis/options.js';
import { workersOption } from '../run/flags.js';

export function addImprove(program: Command): void {
  const command = program
    .command('improve')
    .description('write the policy with the best worst case, which leaves current practice only where that is safe')
    .argument('[log]', improvementSchema.shape.log.description)
    .addOption(workersOption());
  addGuidance(addFlags(command, improvementSchema))
    .addHelpText('after', '\nExample:\n  policy-bounds improve log.csv --gamma 1.5 > safer.csv')
    .action(async (log: string | undefined, { workers, ...options }: ImproveOptions & { workers?: number }) => {
      const [{ improveOn }, { NODE }, { improvementText }] = await Promise.all([
        import('../../analysis/improve.js'),
        import('../node-platform.js'),
        import('../../report/terminal/summary.js'),
      ]);
      const improvement = await improveOn(NODE)({ ...options, log }, { ...terminalListeners(), workers, brief: true });
      process.stdout.write(improvement.policy);
      process.stderr.write(improvementText(improvement, process.stderr.columns));
    });
}
