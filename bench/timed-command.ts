import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

import { median } from './measure.js';

export const MAIN = fileURLToPath(new URL('../src/cli/main.js', import.meta.url));
const PEAK = `data:text/javascript,import {isMainThread} from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;

export interface Run {
  /** In milliseconds. */
  readonly time: number;
  /** In kilobytes. */
  readonly peak: number;
  readonly stdout: string;
}

export const megabytes = ({ peak }: Run): string => `${Math.round(peak / 1024)} MB`;

/** The median of three runs, or a single one if it takes `slow` milliseconds. */
export function timed(cwd: string, args: readonly string[], slow = 1500): Run {
  const runs = [];
  do {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', PEAK, ...args], {
      cwd,
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    if (status !== 0) throw new Error(`${args.join(' ')} failed: ${stderr}`);
    runs.push({ time: performance.now() - start, peak: Number(/peak (\d+)/.exec(stderr)![1]), stdout });
  } while (runs.length < 3 && runs[0].time < slow);
  const middle = median(runs.map(({ time }) => time));
  return runs.find(({ time }) => time === middle)!;
}
