import type { Command } from 'commander';

import { grouped } from '../../input/wording.js';
import type { PipelineStatus } from './status.js';
import { type Folders, STUDY_HELP, studyNamed, withFolders } from '../run/flags.js';

export function addStatus(program: Command): void {
  withFolders(program.command('status'))
    .description('say what a run would find fresh, what it would redo, and why')
    .argument('[study]', STUDY_HELP, 'paper')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  policy-bounds status sweep.json')
    .action(async (target: string, { json, ...folders }: Folders & { json?: boolean }) => {
      const { studyStatus } = await import('./status.js');
      const pipelines = await studyStatus(await studyNamed(target), folders);
      process.stdout.write(`${json ? JSON.stringify(pipelines, null, 2) : pipelines.flatMap(linesOf).join('\n')}\n`);
    });
}

function linesOf({ pipeline, fresh, cached, expected, stale }: PipelineStatus): string[] {
  const cells = expected > 0 ? `, ${grouped(cached)} of ${grouped(expected)} cells cached` : '';
  return [
    `${pipeline}: ${fresh ? 'fresh' : 'would run'}${cells}`,
    ...stale.map((item) => `  ${item.stage.padEnd(11)} ${grouped(item.count).padStart(10)}  ${item.reason}`),
  ];
}
