import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import Papa from 'papaparse';

import { evaluate, evaluationJson, improve } from '../../src/index.js';
import { cli, folderWith } from '../support/commands.js';

/** Each state's episodes, and the rows in each. Zelda's one episode has more rows than Ten's ten. */
const SIZES = { Common: [60, 2], Ten: [10, 2], Nine: [9, 2], Zelda: [1, 24] };
const LOG = Object.entries(SIZES).flatMap(([state, [episodes, steps]]) =>
  Array.from({ length: episodes * steps }, (_, row) => {
    const [own, step] = [Math.floor(row / steps), row % steps];
    const action = (own + step) % 2;
    const reward = action * (row % 5 > 0 ? 2 : 1);
    const terminal = Number(step === steps - 1);
    return {
      episode: `${state.length}-${episodes}-${own}`,
      step,
      state,
      level: state,
      action,
      reward,
      terminal,
      w: 50,
    };
  }),
);
const TABLES = { log: LOG, fit: 'tables', time: 'pooled', gamma: [1, 2], horizon: 4 };

for (const [name, options] of Object.entries({
  tables: ['--fit', 'tables', '--time', 'pooled', '--weight', 'w'],
  'a crossed state': ['--fit', 'tables', '--time', 'pooled', '--state', 'state,level'],
  'a regression on the state': ['--fit', 'regression'],
  'a regression on a covariate': ['--state', '', '--covariates', 'level'],
})) {
  test(`no output of ${name} names a state or level with under 10 episodes`, async (t) => {
    const folder = folderWith({ 'log.csv': Papa.unparse(LOG) });
    const asked = [
      'evaluate',
      'log.csv',
      '--policy',
      'always 1',
      '--benchmark',
      'level',
      '--gamma',
      '1,2',
      '--horizon',
      '2',
      ...options,
    ];
    const runs = [
      await cli(folder, [...asked, '--json']),
      await cli(folder, [...asked, '--diagnostics', '--report', 'r.html', '--csv', 'r.csv']),
    ];
    for (const { code, stderr } of runs) t.is(code, 0, stderr);
    const files = ['r.html', 'r.csv'].map((file) => readFileSync(join(folder, file), 'utf8'));
    for (const text of [...runs.map(({ stdout, stderr }) => stdout + stderr), ...files]) t.notRegex(text, /Zelda|Nine/);
  });
}

test('a state with 10 episodes is named, and the changes in rarer ones are added up', async (t) => {
  const { verdicts, diagnostics } = await evaluate({ ...TABLES, policy: 'always 1' });
  // Half of each state's rows took action 0, and four of Zelda's lie within the horizon.
  const decisions = LOG.filter(({ step }) => step < TABLES.horizon).length;
  t.deepEqual(
    verdicts[0].changes.commonest.map(({ state, share }) => [state, Math.round(share * decisions)]),
    [
      ['Common', 60],
      ['(under 10 episodes)', 9 + 2],
      ['Ten', 10],
    ],
  );
  t.regex(diagnostics.findings.find(({ topic }) => topic === 'drivers').text, /Ten \(.*one with under 10 episodes \(/);
});

test('a rare state is named if a rule or a policy file names it, but not for a wildcard', async (t) => {
  const folder = folderWith({ 'p.csv': 'state,action\nNine,1\n*,1\n' });
  for (const policy of ['1 if state == "Nine" else 1', join(folder, 'p.csv')]) {
    const result = await evaluate({ ...TABLES, policy });
    t.true(result.verdicts[0].changes.commonest.some(({ state }) => state === 'Nine'));
    t.notRegex(evaluationJson(result), /Zelda/);
  }
});

test('a rare action is named only by a policy that spells it out', async (t) => {
  const log = LOG.map((row) => ({ ...row, state: 'all', action: row.state === 'Zelda' ? 'Transplant' : row.action }));
  const changesOf = async (policy) => JSON.stringify((await evaluate({ ...TABLES, log, policy })).verdicts[0].changes);
  t.notRegex(await changesOf('uniform'), /Transplant/);
  t.regex(await changesOf('always Transplant'), /Transplant/);
});

test('in a table, counts stand for episodes, and probabilities count nobody', async (t) => {
  const statesOf = async (common, rare) => {
    const rows = [0, 1].map(
      (action) => `Common,${action},Common,${action},1,${common}\nZelda,${action},Zelda,0,1,${rare}\n`,
    );
    const folder = folderWith({
      't.csv': `state,action,next_state,reward,terminal,weight\n${rows.join('')}`,
      'i.csv': 'state,weight\nCommon,1\nZelda,1\n',
    });
    const [table, initial] = ['t.csv', 'i.csv'].map((name) => join(folder, name));
    const { verdicts } = await evaluate({ table, initial, horizon: 1, policy: 'always 1' });
    return verdicts[0].changes.commonest.map(({ state }) => state);
  };
  t.deepEqual(await statesOf(5, 4), ['Common', '(under 10 episodes)']);
  t.deepEqual(await statesOf(0.5, 0.5), ['Common', 'Zelda']);
});

test('improve leaves a rare state as logged, since its policy file would name it', async (t) => {
  const result = await improve({ ...TABLES, gamma: 1, holdout: 0 });
  t.regex(result.policy, /Common,1.*Ten,1/s);
  t.notRegex(JSON.stringify(result), /Zelda|Nine/);
});
