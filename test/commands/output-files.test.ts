import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';

import { folderWith, launch, mainOf } from '../support/commands.js';

const LOG = `episode,step,state,action,reward\n${Array.from({ length: 40 }, (_, i) => `${i},0,s,${i % 2},${i % 3}\n`).join('')}`;

/** Runs a script beside a log, with `pb` for the command and `evaluate` for it with a policy. */
async function shell(script) {
  const folder = folderWith({ 'log.csv': LOG, 'old.csv': 'earlier' });
  const functions = `pb() { "${process.execPath}" "${mainOf()}" "$@"; }; evaluate() { pb evaluate --policy 'always 1' "$@"; }`;
  const result = await launch('bash', ['--norc', '-c', `${functions}; ${script}`], { cwd: folder }).ended;
  return { ...result, folder, read: (name) => readFileSync(join(folder, name), 'utf8') };
}

for (const script of [
  'evaluate - --csv log.csv < log.csv',
  'evaluate /dev/stdin --csv log.csv < log.csv',
  'evaluate log.csv --csv out/../log.csv',
  'ln -s log.csv link; evaluate log.csv --report a/b/../../link',
  'ln log.csv twin; evaluate log.csv --save twin',
  'ln -s new.csv link; evaluate log.csv --csv new.csv --report link',
]) {
  test.serial(`${script} is refused`, async (t) => {
    const { code, stderr, read } = await shell(script);
    t.is(code, 2);
    t.regex(stderr, /would overwrite another file/);
    t.is(read('log.csv'), LOG);
  });
}

test.serial('a write that is cut short leaves the earlier file, and nothing else', async (t) => {
  const { stderr, read, folder } = await shell('ulimit -f 1; evaluate log.csv --report old.csv');
  t.regex(stderr, /^error: Cannot write old\.csv \(EFBIG/m);
  t.is(read('old.csv'), 'earlier');
  t.deepEqual(readdirSync(folder), ['log.csv', 'old.csv']);
});

test.serial('an output keeps its mode and its links, and may be a pipe or standard output', async (t) => {
  const { read, folder } = await shell(
    'chmod 660 old.csv; ln -s old.csv link; evaluate log.csv --csv link --save /dev/stdout --details >(cat > piped) > printed; wait $!',
  );
  t.regex(read('old.csv'), /lower/);
  t.is(statSync(join(folder, 'old.csv')).mode & 0o777, 0o660);
  t.regex(read('piped'), /lower/);
  t.regex(read('printed'), /Worst case[^]*"policy"/);
});

for (const script of [
  'evaluate log.csv --csv old.csv > /dev/full',
  'pb simulate toy --episodes 9000 > /dev/full',
  'ulimit -f 1; evaluate log.csv --json > printed',
]) {
  test.serial(`${script} gives one message`, async (t) => {
    const { code, stderr, read } = await shell(script);
    t.is(code, 1);
    t.is(stderr.match(/error/gi).length, 1);
    t.regex(stderr, /^error: Cannot write to standard output \(E/m);
    t.is(read('old.csv') !== 'earlier', script.includes('old.csv'));
  });
}

test.serial('a closed stdout and stderr cost no file', async (t) => {
  const { code, read } = await shell('set -o pipefail; evaluate log.csv --save saved.json --csv old.csv 2>&1 | true');
  t.is(code, 0);
  t.regex(read('old.csv'), /lower/);
});
