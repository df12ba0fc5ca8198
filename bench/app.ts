// The browser page: its size, how soon it opens, and its time beside the command's on the same analysis.
import { execFileSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, type Page } from 'playwright-core';

import { covariateNames, PLAIN, type Shape, writeLog } from './logs.js';
import { duration, median, times } from './measure.js';
import { MAIN, timed } from './timed-command.js';

const PAGE = new URL('../policy-bounds.html', import.meta.url);
const LOGS: Record<string, Shape> = {
  '100,000 rows in five steps, 10 covariates': { ...PLAIN, rows: 100_000, length: 5, actions: 2, covariates: 10 },
  '100,000 single decisions, 10 covariates': { ...PLAIN, rows: 100_000, length: 1, actions: 2, covariates: 10 },
  'A million rows, tables': PLAIN,
};

export const APP_COLUMNS = ['Work', 'Page', 'Command', 'Target'];

export async function* appTimes(folder: string, pattern: RegExp): AsyncGenerator<string[]> {
  yield ['Size', `${(statSync(PAGE).size / 1e6).toFixed(2)} MB`, '', 'under 4 MB'];
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium || true'], { encoding: 'utf8' }).trim();
  if (!executablePath) return yield ['Times', 'skipped: no chromium on the PATH', '', ''];
  const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
  try {
    const openings = [];
    for (let round = 0; round < 5; round++) {
      const page = await browser.newPage();
      openings.push(await elapsed(() => opened(page)));
      await page.close();
    }
    yield ['Opening it', duration(median(openings)), '', 'under 1 s'];

    for (const [name, shape] of Object.entries(LOGS).filter(([own]) => pattern.test(own))) {
      await writeLog(join(folder, 'log.csv'), shape);
      const covariates = shape.covariates && covariateNames(shape);
      writeFileSync(
        join(folder, 'analysis.json'),
        JSON.stringify({ version: 1, log: 'log.csv', policy: 'always 1', covariates }),
      );
      const command = timed(folder, [MAIN, 'evaluate', '--analysis', 'analysis.json', '--report', 'report.html']).time;
      const page = await browser.newPage();
      page.setDefaultTimeout(0);
      await opened(page);
      const untilDone = (act: () => Promise<unknown>): Promise<number> =>
        elapsed(() =>
          act().then(() => page.waitForFunction(() => document.querySelector('.run .is-right'), null, { polling: 20 })),
        );
      const whole = await untilDone(() =>
        page.getByLabel('Choose a file').setInputFiles(['analysis.json', 'log.csv'].map((file) => join(folder, file))),
      );
      yield [
        `${name}: from the file to the report`,
        duration(whole),
        duration(command),
        `${times(whole / command)}; at most 1.5×`,
      ];
      yield [
        'Then moving Γ',
        duration(await untilDone(() => page.getByLabel('Γ: its pull').press('ArrowRight'))),
        '',
        '',
      ];
      yield [
        'Then moving Δ',
        duration(await untilDone(() => page.getByLabel('Δ: its pull').press('ArrowLeft'))),
        '',
        '',
      ];
      await page.close();
    }
  } finally {
    await browser.close();
  }
}

async function opened(page: Page): Promise<void> {
  await page.goto(PAGE.href);
  await page.getByLabel('Choose a file').waitFor();
}

async function elapsed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
