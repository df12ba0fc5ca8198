import test from 'ava';

import { exported } from '../../../../src/engine/modules.js';
import { jobOf, requestFor } from '../../../../src/engine/node/queue/message.js';
import { task } from '../../../../src/engine/task.js';
import { BUILT_IN } from '../../../../src/stages/cell.js';
import { folderWith, ROOT, urlOf } from '../../../support/commands.js';

const requestTo = (module, name) =>
  requestFor({ task: task({ stage: 's', fn: exported(module, name), params: Infinity }) });
const moduleWith = (source) => urlOf(folderWith({ 'own.mjs': source }), 'own.mjs');

test("a job runs the worker's own copy of a module, and only an offered one with the same code", (t) => {
  const request = requestTo(moduleWith('export const f = 1;'), 'f');
  const [same, different] = [moduleWith('export const f = 1; // A copy.'), moduleWith('export const f = 2;')];
  t.like(jobOf(request, [different, same]).task, { fn: { module: same, name: 'f' }, params: '1e999' });
  t.throws(() => jobOf(request, [different]), { message: /own.mjs is different code/ });
  t.throws(() => jobOf(request, []), { message: /lacks own.mjs/ });
  t.notRegex(JSON.stringify(request) + Buffer.from(request.job, 'base64').toString(), /file:/);
});

test("a job can call only the package's tasks", (t) => {
  t.throws(() => jobOf(requestTo(urlOf(ROOT, 'dist/src/engine/node/files.js'), 'writeAtomically'), []), {
    message: /not a task/,
  });
  const outside = { code: [['policy-bounds/../pipelines/index.js', '']], job: '' };
  t.throws(() => jobOf(outside, []), { message: /lacks/ });
});

test('a worker accepts every built-in estimator', (t) => {
  t.true(BUILT_IN.has('tightness'));
  for (const { fn } of BUILT_IN.values()) t.deepEqual(jobOf(requestTo(fn.module, fn.name), []).task.fn, fn);
});
