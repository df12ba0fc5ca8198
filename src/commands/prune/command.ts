import type { Command } from 'commander';

import { counted } from '../../input/wording.js';
import { type Folders, studyNamed, withFolders } from '../run/flags.js';

interface Options extends Folders {
  readonly dryRun?: boolean;
  readonly keepOnly?: string[];
}

export function addPrune(program: Command): void {
  withFolders(program.command('prune'))
    .description('remove cache entries that are damaged or were made by earlier code')
    .option('--keep-only <study...>', 'also remove whatever none of these sweeps (or "paper") uses')
    .option('--dry-run', 'list what would go, and remove nothing')
    .addHelpText('after', '\nExample:\n  policy-bounds prune --keep-only paper sweep.json --dry-run')
    .action(async ({ keepOnly, ...options }: Options) => {
      const { prune } = await import('../status/status.js');
      const pruned = await prune({ ...options, keepOnly: keepOnly && (await Promise.all(keepOnly.map(studyNamed))) });
      const megabytes = pruned.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6;
      const lines = options.dryRun ? pruned.map(({ path, reason }) => `${path}: ${reason}\n`) : [];
      const files = counted(pruned.length, 'file');
      process.stdout.write(
        `${lines.join('')}${options.dryRun ? 'Would remove' : 'Removed'} ${files} (${megabytes.toFixed(1)} MB).\n`,
      );
    });
}
