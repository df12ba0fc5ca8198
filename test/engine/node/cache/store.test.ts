import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';

import { Store } from '../../../../src/engine/node/cache/store.js';
import { filesUnder, folderWith, urlOf } from '../../../support/commands.js';

const ID = 'a'.repeat(32);
const VALUE = { numbers: Float64Array.of(0.1, -0, Infinity), names: new Map([['a', 1]]) };

function storeWithEntry() {
  const folder = folderWith({ 'one/f.mjs': '1', 'two/f.mjs': '2' });
  const store = new Store(join(folder, 'cache'));
  const modules = [urlOf(folder, 'one/f.mjs')];
  store.write(ID, modules, VALUE);
  const values = (id = ID, code = modules) => [...store.read(id, code)].map(({ value }) => value);
  return { folder, store, values, path: filesUnder(store.folder)[0] };
}

test('a value comes back exactly, and only for the code that made it', (t) => {
  const { folder, values } = storeWithEntry();
  t.deepEqual(values(), [VALUE]);
  t.deepEqual(values(ID, [urlOf(folder, 'two/f.mjs')]), []);
});

test('an entry cut short or altered at any byte is a miss', (t) => {
  const { values, path } = storeWithEntry();
  const bytes = readFileSync(path);
  for (let at = 0; at < bytes.length; at++) {
    for (const damaged of [bytes.subarray(0, at), bytes.with(at, bytes[at] ^ 1)]) {
      writeFileSync(path, damaged);
      t.deepEqual(values(), []);
    }
  }
});

test("an entry copied to another task's folder is a miss", (t) => {
  const { store, values } = storeWithEntry();
  cpSync(join(store.folder, ID), join(store.folder, 'b'.repeat(32)), { recursive: true });
  t.deepEqual(values('b'.repeat(32)), []);
});
