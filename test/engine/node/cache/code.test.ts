import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';

import { codeHash } from '../../../../src/engine/node/cache/code.js';
import { folderWith, urlOf } from '../../../support/commands.js';

const BASE = {
  'main.mjs': "import { a } from './a.mjs'; import 'node:fs'; import 'lib'; export default () => import('./lazy.cjs');",
  'a.mjs': "export * from './main.mjs'; export function a() { return 1; }",
  'lazy.cjs': "module.exports = require('./data.json');",
  'data.json': '[1]',
  'unused.mjs': '1',
  'node_modules/lib/package.json': { version: '1.0.0' },
};
const hashWith = (changes) => codeHash(urlOf(folderWith({ ...BASE, ...changes }), 'main.mjs'));

test('comments, layout, location and files that are not imported make no difference', (t) => {
  const a = "// import './unused.mjs'\nexport * from './main.mjs'\n/** Why. */\nexport function a() {\n  return 1\n}";
  t.is(hashWith({ 'a.mjs': a, 'unused.mjs': '2' }), hashWith({}));
});

for (const [what, changes] of Object.entries({
  'an import': { 'a.mjs': BASE['a.mjs'].replace('1', '2') },
  'a line break that ends a statement': { 'a.mjs': BASE['a.mjs'].replace('return 1', 'return\n1') },
  'a file that a lazy import requires': { 'data.json': '[2]' },
  'the version of a package': { 'node_modules/lib/package.json': { version: '1.0.1' } },
})) {
  test(`a change to ${what} changes the hash`, (t) => t.not(hashWith(changes), hashWith({})));
}

test('text that only looks like a comment is code', (t) => {
  t.not(hashWith({ 'a.mjs': 'export const a = "x // 1";' }), hashWith({ 'a.mjs': 'export const a = "x // 2";' }));
});

test('a linked package is hashed by its files, since they change within a version', (t) => {
  const [first, second] = ['1', '2'].map((code) => {
    const folder = folderWith({
      'main.mjs': "import 'linked';",
      'node_modules/.keep': '',
      'linked/package.json': { version: '1.0.0' },
      'linked/index.js': code,
    });
    symlinkSync(join(folder, 'linked'), join(folder, 'node_modules/linked'));
    return codeHash(urlOf(folder, 'main.mjs'));
  });
  t.not(first, second);
});
