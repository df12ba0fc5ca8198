// The whole default analysis of a long log, from the command line.
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { duration } from '../measure.js';
import { MAIN, timed } from '../timed-command.js';
import { longRows, type LongWorld } from './world.js';
import { longWorld } from './worlds.js';

export const POOLED_SPEED_COLUMNS = ['Work', 'Time', 'Peak memory', 'Target'];

const CASES = [
  { work: '100 episodes of 100 steps', episodes: 100, steps: 100, target: '3 s' },
  { work: 'A million rows at horizon 200', episodes: 5000, steps: 200, target: '30 s and 1.5 GB' },
];

export function* pooledSpeeds(folder: string, pattern: RegExp): Generator<string[]> {
  for (const { work, episodes, steps, target } of CASES.filter((own) => pattern.test(own.work))) {
    writeLog(join(folder, 'long.csv'), { ...longWorld('Reward'), episodes, steps });
    const question = ['--covariates', 'x1,x2,x3,x4,x5', '--terminal', 'done', '--policy', '1 if x1 < 0 else 0'];
    const { time, peak } = timed(folder, [MAIN, 'evaluate', 'long.csv', ...question]);
    yield [work, duration(time), `${Math.round(peak / 1024)} MB`, target];
  }
}

function writeLog(file: string, world: LongWorld): void {
  writeFileSync(file, '');
  let text = '';
  for (const row of longRows(world, ['speed'])) {
    if (row.episode === 0 && row.step === 0) text = `${Object.keys(row).join()}\n`;
    text += `${Object.values(row)
      .map((value) => Math.round(1e4 * Number(value)) / 1e4)
      .join()}\n`;
    if (text.length < 1e6) continue;
    appendFileSync(file, text);
    text = '';
  }
  appendFileSync(file, text);
}
