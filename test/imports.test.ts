import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import test from 'ava';

import { filesUnder, ROOT } from './support/commands.js';

const LAYERS = [
  ['cli', 'index.ts', 'pipelines.ts'],
  ['commands'],
  ['pipelines'],
  ['stages'],
  ['report'],
  ['engine', 'inference', 'input'],
  ['methods', 'environments'],
  ['learners'],
  ['model'],
];
const MATHEMATICS = ['model', 'learners', 'environments', 'methods', 'inference'];

const partOf = (path) =>
  relative(ROOT, path)
    .replace(/^src\//, '')
    .split('/')[0];
const depthOf = (part) => LAYERS.findIndex((layer) => layer.includes(part));

const imports = ['src', 'pipelines']
  .flatMap((folder) => filesUnder(join(ROOT, folder)))
  .flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:\bfrom |\bimport\()'([^']+)'/g)].map(([, name]) => ({
      file: relative(ROOT, file),
      from: partOf(file),
      name,
      to: name.startsWith('.') ? partOf(join(dirname(file), name)) : undefined,
    })),
  );

test('imports only run down the layers', (t) => {
  t.true(imports.length > 500 && imports.every(({ from }) => depthOf(from) >= 0));
  t.deepEqual(
    imports.filter(({ from, to }) => to && to !== from && depthOf(to) <= depthOf(from)),
    [],
  );
});

test('the mathematics imports neither RxJS nor the file system', (t) => {
  t.deepEqual(
    imports.filter(({ from, name }) => MATHEMATICS.includes(from) && /^(rxjs|node:fs)/.test(name)),
    [],
  );
});

test('the engine knows nothing of MDPs', (t) => {
  t.deepEqual(
    imports.filter(({ from, to, name }) => from === 'engine' && to && to !== from && !name.endsWith('/errors.js')),
    [],
  );
});
