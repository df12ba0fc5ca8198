import test from 'ava';

import { cli, folderWith } from '../../support/commands.js';

test('the help opens with the dozen options that most people need', async (t) => {
  const { stdout } = await cli(folderWith(), ['evaluate', '--help']);
  const first = stdout.split('\n\n').find((part) => part.includes('\n  --'));
  t.regex(first, /^Main options:\n {2}--policy/);
  t.is(first.match(/^ {2}--/gm).length, 12);
});

for (const [command, typed, meant] of [
  ['evaluate', '--treatment', '--action'],
  ['evaluate', '--exposure=drug', '--action'],
  ['evaluate', '--ID_col', '--episode'],
  ['evaluate', '--time', '--step'],
  ['evaluate', '--reward-column', '--reward'],
  ['evaluate', '--polcy', '--policy'],
  ['improve', '--treatment', '--action'],
]) {
  test.serial(`${command} ${typed} is answered with ${meant}`, async (t) => {
    const { code, stderr } = await cli(folderWith(), [command, 'log.csv', typed, 'day']);
    t.is(code, 2);
    t.deepEqual(stderr.split('\n').slice(1), [`(Did you mean ${meant}?)`, '']);
  });
}
