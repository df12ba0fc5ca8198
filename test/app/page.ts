// The built page in Chromium, opened from disk.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';

import { open } from '../support/browser.js';
import { ROOT } from '../support/commands.js';

const DESKTOP = { width: 1280, height: 800 };
export const TABLET = { width: 768, height: 1024 };

export const fixture = (path) => readFileSync(join(ROOT, 'test/fixtures', path));

export async function openApp(t, viewport = DESKTOP) {
  const { page, complaints } = await open(t, join(ROOT, 'dist/policy-bounds.html'), viewport);
  page.setDefaultTimeout(90_000);
  const button = (name) => page.getByRole('main').getByRole('button', { name, exact: true });
  const app = {
    page,
    button,
    control: (label) => page.getByLabel(label, { exact: true }),
    field: (option) => page.locator(`[data-option="${option}"]`),
    step: (name) => page.getByRole('navigation').getByRole('button', { name }).click(),
    choose: (...paths) => page.getByLabel('Choose a file').setInputFiles(paths),
    understood: () => page.getByText(/^Read as/).textContent(),
    /** Gives the kinds of work that the run took. */
    async finished() {
      await page
        .getByText(/^Up to date/)
        .or(page.getByRole('alert'))
        .first()
        .waitFor();
      t.deepEqual(await page.getByRole('alert').allTextContents(), []);
      return page.locator('.run').getAttribute('data-tasks');
    },
    async saved(what, folder) {
      const [download] = await Promise.all([page.waitForEvent('download'), button(`Save the ${what}`).click()]);
      if (folder) await download.saveAs(join(folder, download.suggestedFilename()));
      return readFileSync(await download.path());
    },
    async result() {
      await app.finished();
      await app.step('Save');
      return JSON.parse(await app.saved('whole result'));
    },
    async isAccessible() {
      const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
      t.deepEqual(
        violations.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)]),
        [],
      );
      t.true(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), 'it fits the width');
    },
    /** No error, no breach of its policy, and no request but for its own workers and downloads. */
    isQuiet: () =>
      t.deepEqual(
        complaints.filter((complaint) => !/^(blob|data):/.test(complaint)),
        [],
      ),
  };
  return app;
}
