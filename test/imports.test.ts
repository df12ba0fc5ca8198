import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, relative } from 'node:path';
import test from 'ava';
import { group, rollup } from 'd3-array';

import { filesUnder, ROOT } from './support/commands.js';

const LAYERS = [
  ['cli', 'index.ts', 'browser.ts', 'pipelines.ts'],
  ['commands', 'app'],
  ['pipelines'],
  ['analysis'],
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

const sources = ['src', 'pipelines']
  .flatMap((folder) => filesUnder(join(ROOT, folder)))
  .map((path) => ({ path, file: relative(ROOT, path), from: partOf(path), text: readFileSync(path, 'utf8') }));

const imports = sources.flatMap(({ path, file, from, text }) =>
  [...text.matchAll(/(?:\bfrom |\bimport\()'([^']+)'/g)].map(([, name]) => {
    const target = name.startsWith('.') ? join(dirname(path), name.replace(/\.js$/, '.ts')) : undefined;
    return { file, from, name, to: target && partOf(target), target: target && relative(ROOT, target) };
  }),
);

test('imports only run down the layers', (t) => {
  t.true(imports.length > 500 && imports.every(({ from }) => depthOf(from) >= 0));
  t.deepEqual(
    imports.filter(({ from, to }) => to && to !== from && depthOf(to) <= depthOf(from)),
    [],
  );
});

test('the mathematics imports no RxJS', (t) => {
  t.deepEqual(
    imports.filter(({ from, name }) => MATHEMATICS.includes(from) && name.startsWith('rxjs')),
    [],
  );
});

/** The engine's Node half, and what writes figures to files. */
const NODE_ONLY = /^src\/(engine\/node\/|report\/(figures\/render|gallery)\.ts)/;
const isPortable = ({ file, from }) =>
  from === 'app' || (depthOf(from) >= depthOf('analysis') && from !== 'pipelines' && !NODE_ONLY.test(file));

test('nothing from the analysis down imports Node, or a file that does', (t) => {
  const portable = imports.filter((own) => isPortable(own) || own.from === 'browser.ts');
  t.true(portable.length > 500);
  t.deepEqual(
    portable.filter(({ name, target = '', to }) => isBuiltin(name) || NODE_ONLY.test(target) || to === 'commands'),
    [],
  );
});

test("nothing from the analysis down uses Node's globals", (t) => {
  const using = sources.filter(
    (source) => isPortable(source) && /(?<![.\w])(process\.\w|Buffer\.|setImmediate\()/.test(source.text),
  );
  t.deepEqual(
    using.map(({ file }) => file),
    [],
  );
});

test('the engine knows nothing of MDPs', (t) => {
  t.deepEqual(
    imports.filter(({ from, to, name }) => from === 'engine' && to && to !== from && !name.endsWith('/errors.js')),
    [],
  );
});

test('no file imports itself through others, even for a type', (t) => {
  const importsOf = group(imports, ({ file }) => file);
  const cleared = new Set();
  const circles = [];
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(' → '));
    else if (!cleared.has(file)) for (const { target } of importsOf.get(file) ?? []) visit(target, [...trail, file]);
    cleared.add(file);
  };
  for (const { file } of sources) visit(file, []);
  t.deepEqual(circles, []);
});

test('the mathematics names no flag', (t) => {
  const naming = sources.filter(({ from, text }) => MATHEMATICS.includes(from) && /['`].*--[a-z]+.*['`]/.test(text));
  t.deepEqual(
    naming.map(({ file }) => file),
    [],
  );
});

test('an exported name has one meaning', (t) => {
  const declared = sources.flatMap(({ file, text }) =>
    [...text.matchAll(/^export (?:async |abstract )?(?:function\*?|const|class|interface|type) (\w+)/gm)].map(
      ([, name]) => ({ name, file }),
    ),
  );
  const filesOf = rollup(
    declared.filter(({ file }) => file.startsWith('src')),
    (same) => new Set(same.map(({ file }) => file)),
    ({ name }) => name,
  );
  t.true(filesOf.size > 500);
  t.deepEqual(
    [...filesOf].filter(([, files]) => files.size > 1),
    [],
  );
});
