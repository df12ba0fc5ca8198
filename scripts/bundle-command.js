// Replaces the compiled entry point with a bundle, since loading hundreds of modules takes longer than a small analysis.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';

import { licencesIn } from './licences.js';

const FOLDER = 'dist/src/cli';
/** Sweeps run the very files that the cache hashes and that users' modules import. Both sides throw the same errors. */
const UNBUNDLED = /\/(run|status|prune|worker)\/command\.js$|\/errors\.js$/;
/** Sweeps share the first. The rest load their own files, or are large and seldom needed. */
const EXTERNAL = [
  'commander',
  'piscina',
  'bullmq',
  'ioredis',
  'glpk.js',
  'arquero',
  'vega*',
  'hyparquet*',
  '@exodus/*',
];

const fromBundle = (path) => relative(FOLDER, path).replaceAll('\\', '/');

const inPlace = {
  name: 'in-place',
  setup(bundler) {
    bundler.onResolve({ filter: UNBUNDLED }, ({ path, resolveDir }) =>
      resolveDir.startsWith(resolve('dist')) ? { path: fromBundle(join(resolveDir, path)), external: true } : undefined,
    );
    // Each module keeps the URL of its compiled file, which is what worker threads load.
    bundler.onLoad({ filter: /\.js$/ }, ({ path }) => {
      if (!path.startsWith(resolve('dist'))) return undefined;
      const url = `new URL('./${fromBundle(path)}', import.meta.url).href`;
      return { contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', url) };
    });
  },
};

const { metafile } = await build({
  entryPoints: { main: join(FOLDER, 'program.js') },
  outdir: FOLDER,
  chunkNames: 'chunk-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  // Packages' ES builds, from which unused code can be left out.
  conditions: ['module'],
  mainFields: ['module', 'main'],
  // RxJS gives Node its CommonJS build whatever the conditions.
  alias: { rxjs: join(dirname(createRequire(import.meta.url).resolve('rxjs/package.json')), 'dist/esm/index.js') },
  external: EXTERNAL,
  // CommonJS packages ask for Node's own modules with `require`.
  banner: {
    js: "#!/usr/bin/env node\nconst require = globalThis.process.getBuiltinModule('node:module').createRequire(import.meta.url);",
  },
  plugins: [inPlace],
  metafile: true,
});

writeFileSync(join(FOLDER, 'LICENSES.txt'), licencesIn(metafile));
