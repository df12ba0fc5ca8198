import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { galleryPage } from '../../../src/report/figures/gallery.js';
import { inChromium, open } from '../../support/browser.js';

inChromium('the gallery shows each figure under its caption, offline', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'gallery-'));
  t.teardown(() => rmSync(folder, { recursive: true }));
  const figures = [700, 300].map((width) => ({
    name: `"><i>${width}`,
    caption: `Γ <b>&amp; ${width}`,
    svg: `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="10"><text>Δ</text></svg>`,
  }));
  writeFileSync(join(folder, 'index.html'), galleryPage(figures));
  const { page, complaints } = await open(t, join(folder, 'index.html'));

  t.deepEqual(await page.locator('img').evaluateAll((images) => images.map((image) => image.naturalWidth)), [700, 300]);
  t.deepEqual(
    await page.locator('figcaption').allTextContents(),
    figures.map(({ caption }) => caption),
  );
  await page.locator('nav a').last().click();
  t.is(await page.locator(':target').textContent(), figures[1].name);
  t.is(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  t.deepEqual(complaints, []);
});
