import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import test from 'ava';
import { EMPTY } from 'rxjs';

import { serveLive } from '../../../src/commands/run/live/server.js';
import { InputError } from '../../../src/model/errors.js';
import { inChromium, open } from '../../support/browser.js';
import { folderWith, SMALL_SWEEP, start, STEERED, steered, until, writeFiles } from '../../support/commands.js';

/** While it is held it sleeps, and does not block, so that the run's thread still serves the page. */
const HELD_ASLEEP = STEERED.replace('wait(10);', 'await sleep(10);')
  .replace('default function', 'default async function')
  .replace('let calls', "import { setTimeout as sleep } from 'node:timers/promises';\nlet calls");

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
  t.teardown(() => run.kill());
  const [url] = await run.printed(/http:\S+(?=\n)/);
  const { page, complaints } = await open(t, url, { width: 1280, height: 720 });

  const band = page.locator('.chart .mark-area path[d*="L"]').first();
  const early = await band.getAttribute('d');
  t.regex(await page.locator('output').textContent(), /^Partial: [\d,]+ of (at least )?[\d,]+ cells$/);

  rmSync(join(folder, 'slow'));
  t.is((await run.ended).code, 0);
  await page.getByText('Finished.').waitFor();
  await page.getByText('Complete: 20,000 of 20,000 cells').waitFor();
  await page.locator('.chart').getByText('<img').first().waitFor();
  t.not(await band.getAttribute('d'), early);
  t.is(await page.locator('figcaption').textContent(), hostile);
  t.is(await page.title(), 'Results: sweep');
  t.deepEqual(
    complaints.filter((text) => !text.includes('net::ERR_CONNECTION')),
    [],
  );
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

inChromium('an open page follows a resumed run, and says which cells failed and why', async (t) => {
  const estimators = [steered({ k: [1, 2], free: 1, pause: 450 })];
  const folder = folderWith({
    hold: '',
    fail: '',
    'steered.mjs': HELD_ASLEEP,
    'sweep.json': { ...SMALL_SWEEP, replicates: 0, datasets: 2, estimators },
  });
  const command = () => start(folder, ['run', 'sweep.json', '--live', '--workers', '1']);
  const first = command();
  const { page } = await open(t, (await first.printed(/http:\S+(?=\n)/))[0]);
  await until(() => existsSync(join(folder, `held-${first.child.pid}`)));
  await page.getByText('1 of 4 cells').waitFor();
  await first.kill('SIGINT');
  await page.getByText('The run has stopped').waitFor();

  const second = command();
  await page.getByText('Running.').waitFor();
  rmSync(join(folder, 'hold'));
  t.is((await second.ended).code, 1);
  await page.getByText('Ended with failures').waitFor();
  t.is(await page.locator('#cells').textContent(), '4 of 4 cells, 2 failed');
  t.regex(await page.locator('.failures li').textContent(), /estimator=steered k=2 .*: no luck \(2 cells\)$/);
});

inChromium('a page skips to the latest rows, and tells of an error that ends the run', async (t) => {
  const drawn = [];
  const spec = ([{ x }]) => (drawn.push(x), { data: { values: [{}] }, mark: { type: 'text', text: `frame ${x}` } });
  const live = await serveLive({
    name: 'fatal',
    pipelines: [{ name: 'p', rows: EMPTY, figures: { f: { caption: '', spec } } }],
  });
  const rows = (own, done) =>
    live.update({ type: 'rows', pipeline: 'p', rows: own, done, expected: 100, failed: 0, final: false });
  rows([], 0);
  const { page } = await open(t, live.url);
  await page.getByText('Partial: 0 of 100 cells').waitFor();
  for (let x = 1; x < 100; x++) rows([{ x }], x);
  await live.close('Cannot write summary.csv');
  await page.getByText('frame 99').waitFor();
  t.deepEqual(drawn, [99]);
  t.is(await page.locator('#state').textContent(), 'Stopped by an error: Cannot write summary.csv');
});

inChromium('a wholly cached rerun brings an open page its new figures, and no stop', async (t) => {
  const estimators = [steered({ k: [0.1, 0.2] })];
  const sweep = (...figures) => ({ 'sweep.json': { ...SMALL_SWEEP, estimators, figures } });
  // The first run is held, since a browser can take longer to start than a short run serves.
  const folder = folderWith({ hold: '', 'steered.mjs': HELD_ASLEEP, ...sweep({ name: 'first', caption: 'old' }) });
  const command = () => start(folder, ['run', 'sweep.json', '--live']);
  const first = command();
  const { page } = await open(t, (await first.printed(/http:\S+(?=\n)/))[0]);
  await page.getByText('Running.').waitFor();
  rmSync(join(folder, 'hold'));
  await first.ended;
  await page.getByText('Complete:').waitFor();
  const drawn = await page.locator('.chart svg').elementHandle();

  writeFiles(folder, sweep({ name: 'first', caption: 'new' }, { name: 'second' }));
  t.is((await start(folder, ['run', 'sweep.json']).ended).code, 0);
  t.true(await drawn.isVisible());
  // On a busy machine a page can miss so short a run.
  await until(async () => {
    t.regex((await command().ended).stderr, /\b0 computed/);
    return (await page.locator('section').count()) === 2;
  });
  await page.locator('section:nth-child(2) .chart svg').waitFor();
  t.deepEqual(await page.locator('h2').allTextContents(), ['first', 'second']);
  t.is(await page.locator('figcaption').first().textContent(), 'new');
  t.is(await page.locator('.chart svg').count(), 2);
  await page.locator('#state').getByText('Finished.').waitFor();
});

test('a run that ends at once serves for longer than a hidden tab waits to look again', async (t) => {
  const begun = performance.now();
  await (await serveLive({ name: 'brief', pipelines: [] })).close();
  t.true(performance.now() - begun > 1000);
});
