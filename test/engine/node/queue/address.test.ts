import test from 'ava';

import { parseAddress } from '../../../../src/engine/node/queue/address.js';
import { InputError } from '../../../../src/model/errors.js';

test('an address is shown as its host and port alone', (t) => {
  const { name, options, redact } = parseAddress('rediss://ann:p%40ss%2F@[::1]/3');
  t.is(name, '[::1]:6379');
  t.deepEqual(options, {
    host: '::1',
    port: 6379,
    username: 'ann',
    password: 'p@ss/',
    db: 3,
    tls: { servername: undefined },
  });
  t.is(redact("unknown command 'auth' p@ss/"), "unknown command 'auth' ***");
});

test('a malformed address is refused without being quoted', (t) => {
  for (const url of [
    'secret',
    'http://:secret@h',
    'redis://secret:12/34@h',
    'redis://secret:12#@h',
    'redis://:secret%@h',
    'redis://:secret%de@h',
    'redis://h?password=secret',
  ]) {
    t.notRegex(t.throws(() => parseAddress(url), { instanceOf: InputError }).message, /secret/);
  }
});
