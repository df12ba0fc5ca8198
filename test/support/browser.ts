import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import { chromium } from 'playwright-core';

const executablePath = execFileSync('sh', ['-c', 'command -v chromium || true'], { encoding: 'utf8' }).trim();

export function inChromium(title, body) {
  if (executablePath) test(`in Chromium, ${title}`, body);
  else test.skip(`in Chromium, ${title} (chromium is not on PATH)`, body);
}

/** Opens a file or a local server's page, by default on a phone's screen. `complaints` gathers console messages, errors and other requests. */
export async function open(t, place, viewport = { width: 360, height: 740 }) {
  const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
  t.teardown(() => browser.close());
  const page = await (await browser.newContext({ viewport })).newPage();
  page.setDefaultTimeout(0);
  const url = place.startsWith('http:') ? place : pathToFileURL(place).href;
  const complaints = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => complaints.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || complaints.push(request.url()));
  await page.goto(url);
  return { page, complaints };
}

/** Chromium's `Math` differs from Node's in the last bit, and a tipping point is only searched for to this. */
const TOLERANCE = 1e-6;

export function alike(t, actual, expected, path) {
  if (typeof expected === 'number') {
    t.true(
      Math.abs(actual - expected) <= TOLERANCE * Math.max(1, Math.abs(expected)),
      `${path}: ${actual}, ${expected}`,
    );
  } else if (typeof expected === 'object' && expected !== null) {
    t.deepEqual(Object.keys(actual), Object.keys(expected), path);
    for (const key of Object.keys(expected)) alike(t, actual[key], expected[key], `${path}/${key}`);
  } else t.is(actual, expected, path);
}
