import { truncateSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { parquetWriteBuffer } from 'hyparquet-writer';
import writeExcelFile from 'write-excel-file/node';

import { inChromium } from '../support/browser.js';
import { folderWith, ROOT } from '../support/commands.js';
import { openApp } from './page.js';

const COLUMNS = ['âge', 'treatment', 'outcome'];
const ROWS = Array.from({ length: 60 }, (_, row) => [
  20 + ((row * 7) % 41),
  row % 3 === 0 ? '<i>new</i>' : 'old',
  row * 1.5,
]);
const csv = (rows) => [COLUMNS, ...rows].map((row) => row.join()).join('\n');

inChromium('each fault stands beside its control with its remedy, and loses no choice', async (t) => {
  const folder = folderWith({ 'log.csv': Buffer.from(csv(ROWS.with(40, ['ask', 'old', 3])), 'latin1') });
  const app = await openApp(t);
  const { page, button, control, field } = app;
  const faultAt = (option) => field(option).getByRole('alert').textContent();
  await app.choose(join(folder, 'log.csv'));
  t.notRegex(await faultAt('encoding'), /--/);
  await app.isAccessible();
  await button('Read it as windows-1252').click();

  await control('Name in the report').fill('score');
  await field('covariates').getByLabel('âge').check();
  t.regex(await faultAt('covariates'), /42.*"ask".*“Texts that mean missing”/);
  await app.isAccessible();
  await button('Treat “ask” as missing').click();
  await app.understood();
  t.regex(await page.locator('.reading').textContent(), /"âge" \(1 blank\)/);

  await page.getByLabel('One, with follow-up').check();
  t.regex(await faultAt('stop'), /Choose the column/);
  await button('Confirm, and choose a policy').click();
  t.true(await control('Followed until').evaluate((own) => own === document.activeElement));
  await page.getByLabel('One decision').check();
  await app.understood();
  await button('Confirm, and choose a policy').click();

  const editor = page.getByRole('group', { name: 'Policy 1' });
  t.deepEqual(await editor.getByLabel('Always').getByRole('option').allTextContents(), [
    'as logged',
    '<i>new</i>',
    'old',
  ]);
  await editor.getByLabel('Type a rule').check();
  await control('Policy 1: rule').fill('always olf');
  t.regex(await faultAt('policy'), /Did you mean "old"/);
  await control('Policy 1: rule').fill('always old');

  await page.getByText('Sampling error', { exact: true }).click();
  await control('Confidence level').fill('ninety');
  t.regex(await faultAt('level'), /^“Confidence level” must/);
  await app.step('Report');
  await button('Go to “Confidence level”').click();
  await page.keyboard.press('Control+A');
  await page.keyboard.type('0.9');
  await button('Get the verdict').click();
  const { data } = await app.result();
  t.like(data.analysis, { encoding: 'windows-1252', outcome: 'score', covariates: ['âge'], level: 0.9 });
  t.true(data.analysis.missingValues.includes('NA'), 'the usual texts still mean missing');
  app.isQuiet();
});

inChromium('every format is read, and a file too large is refused with the command', async (t) => {
  const folder = folderWith({
    'log.tsv': csv(ROWS).replaceAll(',', '\t'),
    'log.jsonl': ROWS.map((row) => JSON.stringify(Object.fromEntries(COLUMNS.map((name, at) => [name, row[at]])))).join(
      '\n',
    ),
    'log.parquet': Buffer.from(
      parquetWriteBuffer({ columnData: COLUMNS.map((name, at) => ({ name, data: ROWS.map((row) => row[at]) })) }),
    ),
    'log.xlsx': await writeExcelFile([COLUMNS, ...ROWS]).toBuffer(),
    'my log.csv': '',
  });
  truncateSync(join(folder, 'my log.csv'), 201e6);
  const app = await openApp(t);
  const { page } = app;
  for (const name of ['log.tsv', 'log.jsonl', 'log.parquet', 'log.xlsx']) {
    await app.choose(join(folder, name));
    await page.getByRole('heading', { name }).waitFor();
    t.regex(await app.understood(), /60 rows.*2 actions/, name);
    await app.step('Data');
  }
  await page.getByLabel('a folder of Parquet').setInputFiles(join(ROOT, 'test/fixtures/files/partitioned.parquet'));
  t.regex(await page.locator('.columns').textContent(), /attendre.*opérer|opérer.*attendre/);
  await app.step('Data');

  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const dropped = new DataTransfer();
      dropped.items.add(new File([text], 'dropped.csv'));
      return dropped;
    },
    csv(ROWS.slice(10)),
  );
  await page.locator('.drop').dispatchEvent('drop', { dataTransfer });
  t.regex(await app.understood(), /50 rows/);

  await app.step('Data');
  await app.choose(join(folder, 'my log.csv'));
  t.regex(await page.getByRole('alert').textContent(), /201 MB.*policy-bounds describe 'my log.csv'/);
  await app.step('Meaning');
  t.regex(await app.understood(), /50 rows/);
  app.isQuiet();
});

inChromium('neither the page nor its worker can make a connection', async (t) => {
  const requests = [];
  const server = createServer((request, response) => (requests.push(request.url), response.end()));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.teardown(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/`;
  const { page } = await openApp(t);
  const [worker] = await Promise.all([
    page.waitForEvent('worker'),
    page.getByRole('button', { name: /discount/ }).click(),
  ]);
  const tried = (place) =>
    place.evaluate(
      (own) =>
        fetch(own, { mode: 'no-cors' }).then(
          () => 'sent',
          () => 'blocked',
        ),
      url,
    );
  t.deepEqual([await tried(page), await tried(worker), requests], ['blocked', 'blocked', []]);
  t.is(await tried(await page.context().newPage()), 'sent', 'a page with no policy does reach this server');
});
