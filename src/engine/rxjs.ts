// RxJS from its one-file build, which loads in 10 ms where its 220 modules take 130. Streams from any other copy, such
// as a user's, work with these.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
const bundle = join(dirname(require.resolve('rxjs/package.json')), 'dist/bundles/rxjs.umd.js');

export const rx = require(bundle) as typeof import('rxjs');
