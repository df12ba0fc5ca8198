import test from 'ava';

import { Progress } from '../../../src/commands/run/progress.js';

function halfway(stream) {
  const written = [];
  let now = 0;
  const progress = new Progress({ ...stream, write: (text) => written.push(text) }, () => now);
  const cells = (type, count) => progress.update({ type, stage: 'estimate', count });
  cells('planned', 10_000);
  cells('cached', 4000);
  progress.update({ type: 'computed', stage: 'simulate', count: 7 });
  now = 3000;
  cells('computed', 500);
  now = 4000;
  cells('computed', 500);
  progress.show();
  return { progress, written };
}

test('outside a terminal, progress is a plain line whose time left ignores cache hits and starting up', (t) => {
  t.deepEqual(halfway({}).written, ['5,000/10,000 cells, 4,000 cached, about 10 s left\n']);
});

test('in a terminal, one line is redrawn and never wraps', (t) => {
  t.deepEqual(halfway({ isTTY: true, columns: 36 }).written, ['\r\u001B[K████████░░░░░░░░ 5,000/10,000 cells']);
});

test('failures are shown as text, and only the first ten', (t) => {
  const { progress, written } = halfway({});
  for (let at = 0; at < 30; at++)
    progress.update({ type: 'failed', stage: 'estimate', count: 3, message: 'a\u001B[2Jb' });
  t.deepEqual(written.slice(1), Array(10).fill('failed: a [2Jb (and 2 more like it)\n'));
  t.true(progress.hasFailures);
});
