import test from 'ava';
import { Command } from 'commander';

import { addLogOptions } from '../../src/commands/evaluate/log-options.js';
import { logOptionsSchema } from '../../src/input/options.js';
import { logOf, refuses } from './support.js';

test('every option has a flag of the same name', (t) => {
  const flags = addLogOptions(new Command()).options.map((option) => option.attributeName());
  t.deepEqual(flags.toSorted(), Object.keys(logOptionsSchema.shape).toSorted());
});

test('parsed flags fit the schema, and repeated ones accumulate', (t) => {
  const line = '--state a,b --state c --bins a=1,2 --bins b=q3 --terminal-states x,y --drop-missing --reward -d.cost';
  const values = addLogOptions(new Command()).parse(line.split(' '), { from: 'user' }).opts();
  t.deepEqual(logOptionsSchema.parse(values), {
    state: ['a,b', 'c'],
    bins: ['a=1,2', 'b=q3'],
    terminalStates: ['x', 'y'],
    dropMissing: true,
    reward: '-d.cost',
  });
});

test('a misspelt option is refused, not ignored', async (t) => {
  await refuses(t, logOf('state,action,reward\nx,a,1', { previousaction: true }), /Unrecognized key: "previousaction"/);
});
