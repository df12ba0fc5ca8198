// Builds the browser page: one HTML file with its script, worker, style, examples and licences inside.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

import { licencesIn } from './licences.js';

const PAGE = 'dist/policy-bounds.html';
const EXAMPLES = ['offers', 'relapse', 'clinic'];

const forThePage = {
  name: 'for-the-page',
  setup(bundler) {
    // Zod's `z` holds its messages in every language, which nothing reads. It imports the English ones apart.
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: 'export {}' }));
    bundler.onResolve({ filter: /^vega$/ }, ({ importer }) =>
      importer.startsWith(resolve('src/report')) ? { path: resolve('src/app/worker/vega.ts') } : undefined,
    );
  },
};

async function bundled(entry, define = {}) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    legalComments: 'none',
    target: 'es2023',
    // A page from disk cannot start a module as a worker, and only modules have a URL. The engine uses it as a name.
    define: { 'import.meta.url': '"file:///policy-bounds/engine/modules.js"', ...define },
    loader: { '.svg': 'dataurl' },
    plugins: [forThePage],
  });
  // esbuild escapes "</script", but this too can change where a script element ends.
  return { text: outputFiles[0].text.replaceAll('<!--', '\\x3c!--'), metafile };
}

const logs = EXAMPLES.map((name) => {
  const log = execFileSync(process.execPath, [`examples/${name}/simulate.mjs`]);
  return [name, gzipSync(log).toString('base64')];
});
const [main, worker, style] = await Promise.all([
  bundled('src/app/main.tsx', { EXAMPLE_LOGS: JSON.stringify(Object.fromEntries(logs)) }),
  bundled('src/app/worker/entry.ts'),
  bundled('src/app/style/page.css'),
]);

// Workers inherit this. Parquet's Snappy decoder is WebAssembly, and the report's figures have style attributes.
const policy = [
  "default-src 'none'",
  "connect-src 'none'",
  `script-src 'sha256-${createHash('sha256').update(main.text).digest('base64')}' 'wasm-unsafe-eval'`,
  'worker-src blob:',
  "style-src 'unsafe-inline'",
  'img-src data:',
  "form-action 'none'",
  "base-uri 'none'",
].join('; ');
const licences = `policy-bounds\n\n${readFileSync('LICENSE', 'utf8')}\n\n${licencesIn(main.metafile, worker.metafile)}`;
const icon = encodeURIComponent(readFileSync('src/app/style/icon.svg', 'utf8'));

mkdirSync('dist', { recursive: true });
writeFileSync(
  PAGE,
  `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:image/svg+xml,${icon}">
<title>policy-bounds</title>
<style>${style.text}</style>
</head>
<body>
<noscript>This page needs JavaScript. A mail program's preview has none: save the file, and open it in a browser.</noscript>
<div id="page"></div>
<script>${main.text}</script>
<script type="text/plain" id="worker">${worker.text}</script>
<template id="licences">${licences.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</template>
</body>
</html>
`,
);
