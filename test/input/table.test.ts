import test from 'ava';

import { describeAccounting } from '../../src/input/episodes/accounting.js';
import { openFile } from '../../src/commands/open-file.js';
import { readTable } from '../../src/input/table.js';
import { CENSORED, END } from '../../src/model/episodes.js';
import { csv, refuses, saved } from './support.js';

const HEADER = 'state,action,next_state,reward,terminal,weight';
const TABLE = csv(`${HEADER}
  ill,treat,well,-0.5,0,30
  ill,treat,gone,-2,1,10
  ill,wait,ill,0,0,60
  ill,never,ill,9,0,0
  well,wait,,1,1,5`);
const INITIAL = 'state,weight\nILL,1.5\nwell,0.5\n';

function read(table = TABLE, initial = INITIAL, options = {}) {
  return readTable(openFile(saved(table, 'table.csv')), openFile(saved(initial, 'initial.csv')), options);
}

/** Each outcome as `next reward probability`. */
function outcomes({ tables: [{ next, reward, probability }] }) {
  return Array.from(next, (to, at) => [to === END ? 'END' : to, reward[at], probability[at]].join(' ')).toSorted();
}

test('weights become propensities and outcome probabilities', async (t) => {
  const { model, labels, accounting } = await read();
  t.like(labels, { states: ['ill', 'well'], actions: ['treat', 'wait'] });
  t.deepEqual([...model.start], [0.75, 0.25]);
  const [table] = model.tables;
  t.deepEqual([...table.propensity], [0.4, 0.6, 1]);
  t.deepEqual(outcomes(model), ['0 0 1', '1 -0.5 0.75', 'END -2 0.25', 'END 1 1']);
  t.is(
    describeAccounting(accounting),
    'Read 4 rows of a table, with 2 states and 2 actions: 2 ended; 0 rows censored.',
  );
});

test('a table and initial file from a European spreadsheet give the same model', async (t) => {
  const european = (text) =>
    `\ufeffCounts\r\n\r\n${text.replaceAll(',', ';').replaceAll('.', ',').replaceAll('\n', '\r\n')}`;
  t.deepEqual((await read(european(TABLE), european(INITIAL))).model, (await read()).model);
});

test('terminal states can stand in for the terminal column', async (t) => {
  const table = 'state,action,next_state,reward,weight\nill,a,dead,-1,1\nill,a,ill,0,3\ndead,a,dead,0,1';
  await refuses(t, read(table, 'state,weight\nill,1'), /no column "terminal".*--terminal-states/);
  const { model } = await read(table, 'state,weight\nill,1', { terminalStates: ['dead'] });
  t.deepEqual(outcomes(model), ['0 0 0.75', 'END -1 0.25']);
});

test('a blank next state that is not terminal is censored', async (t) => {
  t.deepEqual([...(await read(`${HEADER}\nill,a,,1,0,2`, 'state,weight\nill,1')).model.tables[0].next], [CENSORED]);
});

test('a start that the table lacks has no data, unless it looks like a slip', async (t) => {
  const { model, labels } = await read(TABLE, 'state,weight\nill,3\nnew,1');
  t.deepEqual(labels.states, ['ill', 'well', 'new']);
  t.deepEqual([...model.start], [0.75, 0, 0.25]);
  t.deepEqual([...model.tables[0].stateStart], [0, 2, 3, 3]);
  await refuses(t, read(TABLE, 'state,weight\nill,3\nwlel,1'), /initial\.csv, line 3: .*Did you mean "well"/);
  await refuses(t, read(TABLE, 'state,weight\n0,1'), /no state of the table has a positive weight/);
});

test('a row of totals is not a start', async (t) => {
  await refuses(t, read(TABLE, 'state,weight\nill,3\nTotal,3'), /line 3: "Total" .*looks like a total/);
  await refuses(t, read(TABLE, 'state,weight\nill,3\nwell,2\nGesamt,5'), /line 4: "Gesamt" .*looks like a total/);
});

test('the states of a table may have several columns', async (t) => {
  const table = 'x,y,action,next_x,next_y,reward,terminal,n\n0,0,a,0,1,0,0,1\n0,1,a,,,1,1,1';
  const options = { state: 'x,y', weight: 'n' };
  const { model, labels } = await read(table, 'y,x,weight\n1,0,1', options);
  t.deepEqual(labels.states, ['x=0, y=0', 'x=0, y=1']);
  t.deepEqual([...model.start], [0, 1]);
  t.deepEqual([...model.tables[0].next], [1, END]);
  await refuses(t, read(table, 'x,weight\n0,1', options), /no column "y"/);
});

test('bad weights are refused', async (t) => {
  await refuses(t, read(`${HEADER}\nill,a,ill,0,0,-1`), /table\.csv, line 2: .*negative/);
  await refuses(t, read(`${HEADER}\nill,a,ill,0,0,`), /table\.csv, line 2: .*missing/);
  await refuses(t, read(`${HEADER}\nill,a,ill,0,0,0`), /table\.csv: .*weight/);
  await refuses(t, read(TABLE, 'state,weight\nill,-1'), /initial\.csv, line 2: .*negative/);
});

test('transition probabilities without the propensities are refused', async (t) => {
  const table = `${HEADER}\nill,a,ill,0,0,0.3\nill,a,well,1,1,0.7\nill,b,ill,0,0,1`;
  await refuses(t, read(table, 'state,weight\nill,1'), /look like transition probabilities alone/);
});

test('options that need episodes are refused, not ignored', async (t) => {
  await refuses(t, read(TABLE, INITIAL, { previousAction: true }), /--previous-action needs the rows of a log/);
});
