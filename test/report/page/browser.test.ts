import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

import { reportPage } from '../../../src/report/page/page.js';
import { inChromium, open } from '../../support/browser.js';
import { folderWith } from '../../support/commands.js';
import { benchmark, byHand } from '../by-hand.js';

inChromium('the report is drawn with no Node, and has the same bytes', async (t) => {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(import.meta.resolve('../../../src/report/page/page.js'))],
    bundle: true,
    platform: 'browser',
    globalName: 'report',
    write: false,
    logLevel: 'silent',
  });
  const folder = folderWith({
    'report.js': outputFiles[0].text,
    'page.html': '<meta charset="utf-8"><script src="report.js"></script>',
  });
  const { page } = await open(t, join(folder, 'page.html'));
  const result = byHand({ benchmarks: [benchmark('age', 1.1, 1.1, true, true)] });
  const html = await page.evaluate((evaluation) => globalThis.report.reportPage(evaluation), result);
  t.regex(html, /<svg.*worst case/s);
  t.is(html, await reportPage(result));
});
