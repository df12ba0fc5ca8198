import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { inChromium, open } from '../../support/browser.js';
import { folderWith, runSweep, SMALL_SWEEP, STEERED, steered } from '../../support/commands.js';

inChromium('the index shows and links all that a run made, even one with failures', async (t) => {
  const hostile = '<b>&amp; Γ';
  const folder = folderWith({
    fail: '',
    'steered.mjs': STEERED,
    'sweep.json': {
      ...SMALL_SWEEP,
      name: 'my sweep',
      environments: ['toy', { name: 'ope-graph', label: hostile }],
      datasets: 13,
      replicates: 0,
      estimators: [steered({ k: [0, 1, 2, 3] })],
      figures: [{ name: 'by k', caption: hostile }],
    },
  });
  t.is((await runSweep(folder, ['--workers', '1'])).code, 1);
  const { page, complaints } = await open(t, join(folder, 'artifacts/figures/my sweep/index.html'));

  t.regex(await page.locator('.failures li').textContent(), /k=2: no luck \(26 cells\)$/);
  t.deepEqual(await page.locator('h2').allTextContents(), [
    'by k (partial)',
    'environments.csv',
    'summary.csv (partial)',
    'datasets.csv (partial)',
  ]);
  const files = await page.locator('a:not([href^="#"])').evaluateAll((links) => links.map(({ href }) => href));
  t.deepEqual(
    files.map((url) => existsSync(fileURLToPath(url)) && url.split('.').at(-1)),
    ['json', 'svg', 'png', 'pdf', 'csv', 'csv', 'csv'],
  );
  t.is(await page.locator('figcaption').textContent(), hostile);
  t.deepEqual(await page.locator('tbody').evaluateAll((bodies) => bodies.map(({ rows }) => rows.length)), [2, 8, 100]);
  t.regex((await page.locator('caption').allTextContents()).join('|'), /true values.*\|.*mean.*\|.*each data set/);
  t.is(await page.getByText('the first 100 of 104 rows').count(), 1);
  t.is(await page.locator('td').getByText(hostile).first().textContent(), hostile);

  t.true(await page.locator('img').evaluate(({ width, naturalWidth }) => width === naturalWidth && width > 500));
  t.is(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await page.locator('nav a').first().click();
  t.is(await page.locator(':target').textContent(), 'by k (partial)');
  t.deepEqual(complaints, []);
});
