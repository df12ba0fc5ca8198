import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';

import { checkOutputs, writeOutput } from '../output-files.js';

const PAGE = new URL('../../../policy-bounds.html', import.meta.url);
/** What opens a file in the user's browser. */
const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' };

export function addApp(program: Command): void {
  program
    .command('app')
    .description('open the browser page, which does all this from menus and sends nothing anywhere')
    .option('--out <file>', 'save the page instead, as one HTML file that can be mailed')
    .action(async ({ out }: { out?: string }) => {
      if (out === undefined) return openPage();
      checkOutputs({ out }, []);
      await writeOutput(out, await readFile(PAGE, 'utf8'));
    });
}

async function openPage(): Promise<void> {
  // The address comes first, for a machine where nothing opens.
  process.stdout.write(`${PAGE.href}\n`);
  const opener = process.env.BROWSER || (OPENERS[process.platform] ?? 'xdg-open');
  const child = spawn(opener, [fileURLToPath(PAGE)], { detached: true, stdio: 'ignore' });
  await once(child, 'spawn').catch(() => {
    process.stderr.write(`Cannot start ${opener}. Open that address in a browser, or save the page with --out.\n`);
  });
  child.unref();
}
