// Remakes docs/app.png from the built page: the ward example, at its verdict.
import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 690 } });
  await page.goto(pathToFileURL('dist/policy-bounds.html').href);
  for (const name of [/ward/, 'Choose a policy', 'Get the verdict']) await page.getByRole('button', { name }).click();
  await page.getByText(/^Up to date/).waitFor({ timeout: 0 });
  await page.mouse.move(0, 0);
  await page.screenshot({ path: 'docs/app.png' });
} finally {
  await browser.close();
}
