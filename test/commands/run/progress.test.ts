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

test('while resamples may add to the total, the time left is only a floor', (t) => {
  const { progress, written } = halfway({});
  progress.update({ type: 'planned', stage: 'estimate', count: 500, mayGrow: true });
  progress.show();
  t.is(written.at(-1), '5,000/10,500+ cells, 4,000 cached, at least 11 s left\n');
});

test('in a terminal, one line is redrawn and never wraps', (t) => {
  t.deepEqual(halfway({ isTTY: true, columns: 36 }).written, ['\r\u001B[K████████░░░░░░░░ 5,000/10,000 cells']);
});

test('each cause of failure is shown once, as text, and summed up at the end', (t) => {
  const { progress, written } = halfway({});
  const fail = (setting, cause) =>
    progress.update({ type: 'failed', stage: 'estimate', count: 3, message: `${setting}: ${cause}`, setting, cause });
  for (let at = 0; at < 30; at++) fail(`k=${at % 2}`, `a\u001B[Jb ${at / 7}`);
  fail('k=5', 'rare');
  t.deepEqual(written.splice(0).slice(1), ['failed: k=0: a [Jb 0\n', 'failed: k=5: rare\n']);
  progress.finish('artifacts');
  t.deepEqual(written.slice(1, 3), ['  k=0: a [Jb 0 (90 cells, also with k=1)\n', '  k=5: rare (3 cells)\n']);
  t.true(progress.hasFailures);
});
