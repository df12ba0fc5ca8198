import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import test from 'ava';
import { EMPTY } from 'rxjs';

import { serveLive } from '../../../src/commands/run/live/server.js';
import { InputError } from '../../../src/model/errors.js';
import { inChromium, open } from '../../support/browser.js';
import { folderWith, SMALL_SWEEP, start, STEERED, steered } from '../../support/commands.js';

inChromium('a figure fills in, its bands settle, and it stays when the run ends', async (t) => {
  const hostile = '<img src=x onerror="document.title=1"></script>';
  const folder = folderWith({
    // Cells are slow until the page has shown a partial figure.
    slow: '',
    'steered.mjs': STEERED.replace('if (pause)', "if (existsSync(beside('slow')))"),
    'sweep.json': {
      ...SMALL_SWEEP,
      environments: ['toy', { name: 'ope-graph', label: hostile }],
      replicates: 4999,
      estimators: [steered({ k: [0.1, 0.2], pause: 20 })],
      figures: [{ name: 'bounds', caption: hostile }],
    },
  });
  const run = start(folder, ['run', 'sweep.json', '--live', '--workers', '1']);
  const [url] = await run.printed(/http:\S+(?=\n)/);
  const { page, complaints } = await open(t, url, { width: 1280, height: 720 });

  const band = page.locator('.chart .mark-area path[d*="L"]').first();
  const early = await band.getAttribute('d');
  t.regex(await page.locator('output').textContent(), /^Partial: [\d,]+ of 20,000 cells$/);
  t.notRegex(await page.locator('.chart').textContent(), /img/);

  rmSync(join(folder, 'slow'));
  t.is((await run.ended).code, 0);
  await page.getByText('The run has ended.').waitFor();
  await page.locator('.chart').getByText('<img').first().waitFor();
  t.is(await page.locator('output').textContent(), 'Finished: 20,000 of 20,000 cells');
  t.not(await band.getAttribute('d'), early);
  t.is(await page.locator('figcaption').textContent(), hostile);
  t.is(await page.title(), 'Figures: sweep');
  t.deepEqual(complaints, []);
});

test('the server answers only on loopback, under its own name, and only its two paths', async (t) => {
  const live = await serveLive({ name: 'mine', pipelines: [] });
  t.teardown(() => live.close());
  const { hostname, port } = new URL(live.url);
  const status = async (path, host = `localhost:${port}`) =>
    (await once(get({ hostname, port, path, headers: { host }, agent: false }), 'response'))[0].resume().statusCode;
  t.is(hostname, '127.0.0.1');
  t.deepEqual([await status('/'), await status('/', 'site.example'), await status('/package.json')], [200, 403, 404]);
  await t.throwsAsync(serveLive({ name: 'mine', pipelines: [] }, Number(port)), {
    instanceOf: InputError,
    message: /--port/,
  });
});

test('a page opened late gets the latest rows, even if they make no figure yet', async (t) => {
  const figures = { f: { caption: '', spec: ([first]) => ({ title: first.x }) } };
  const live = await serveLive({ name: 'mine', pipelines: [{ name: 'p', rows: EMPTY, figures }] });
  const rows = (own, done) =>
    live.update({ type: 'rows', pipeline: 'p', rows: own, done, expected: 2, failed: 0, final: done === 2 });
  rows([], 1);
  const [response] = await once(get(`${live.url}events`), 'response');
  const messages = response.setEncoding('utf8')[Symbol.asyncIterator]();
  t.is((await messages.next()).value, 'data: {"figure":0,"status":"Partial: 1 of 2 cells","done":1,"expected":2}\n\n');
  rows([{ x: 'last' }], 2);
  const closed = live.close();
  let rest = '';
  for await (const text of messages) rest += text;
  await closed;
  t.regex(rest, /"spec":\{"title":"last"\},"status":"Finished: 2 of 2 cells".*\n\nevent: end\n/);
});
