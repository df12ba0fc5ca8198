import { execSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { PLAIN, POLICY, type Shape, writeLog } from './logs.js';
import { duration, times } from './measure.js';
import { MAIN, timed } from './timed-command.js';

/** Version 0.1.0, which gives only the fresh bound. */
const RELEASE = '75a88b3';

const LOGS: readonly (readonly [name: string, shape: Shape, speedUp: number])[] = [
  ['2,000 rows', { ...PLAIN, rows: 2000 }, 1.5],
  ['A million rows, 20 states', PLAIN, 1.5],
  ['A million rows, continuous rewards', { ...PLAIN, continuous: true }, 3],
  ['A million rows, 10,000 states', { ...PLAIN, states: 10_000 }, 5],
  ['Ten million rows', { ...PLAIN, rows: 10_000_000 }, 2],
  ['Ten million distinct rewards', { ...PLAIN, rows: 10_000_000, continuous: true }, 4],
];

export const RELEASE_COLUMNS = [
  'Default `evaluate`',
  '0.1.0',
  'Now',
  'Faster by',
  'Target',
  'Result',
  'Peak memory, then and now',
];

/** The same command on the same log, with that release built from this repository's history. */
export async function* againstRelease(folder: string, pattern: RegExp): AsyncGenerator<string[]> {
  const old = join(folder, 'release');
  mkdirSync(old);
  execSync(`git archive ${RELEASE} | tar -x -C "$OLD" && make -C "$OLD" build`, {
    env: { ...process.env, OLD: old },
    stdio: 'ignore',
  });
  writeFileSync(join(folder, 'policy.csv'), POLICY);
  for (const [name, shape, target] of LOGS.filter(([title]) => pattern.test(title))) {
    await writeLog(join(folder, 'log.csv'), shape);
    const [then, now] = [join(old, 'dist/src/cli/main.js'), MAIN].map((main) =>
      timed(folder, [main, 'evaluate', 'log.csv', '--policy', 'policy.csv']),
    );
    rmSync(join(folder, 'log.csv'));
    const ratio = then.time / now.time;
    const memory = [then, now].map(({ peak }) => `${Math.round(peak / 1024)} MB`).join(', ');
    yield [
      name,
      duration(then.time),
      duration(now.time),
      times(ratio),
      times(target),
      ratio >= target ? 'met' : 'missed',
      memory,
    ];
  }
}
