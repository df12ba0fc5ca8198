import test from 'ava';

import { tabulated } from '../../src/environments/mdp.js';
import { evaluate, type InputFile, Session } from '../../src/index.js';
import { lasting } from '../../src/methods/lasting/method.js';

const TEXT = `z,state,action,reward\n${tabulated(400, (row) => `${Number(row % 5 < 2)},${row % 2},${(row >> 1) % 2},${Number(row % 7 < 3)}\n`).join('')}`;

/** A file and a method that note all that they are asked to do. */
function watchedWork() {
  const work = [];
  const file = { name: 'log.csv', bytes: () => (work.push('read'), new TextEncoder().encode(TEXT)) };
  const method = {
    ...lasting,
    name: 'watched',
    module: undefined,
    fresh: undefined,
    fit: (sample) => (work.push('fit'), sample),
    scores: (sample, query) => (work.push(`${query.policy.name} at ${query.gamma}`), lasting.scores(sample, query)),
  };
  return { file, method, taken: () => [...new Set(work.splice(0))] };
}

test.serial('with a session, a call repeats only the work that depends on what changed', async (t) => {
  const { file, method, taken } = watchedWork();
  const options = { files: [file], method, session: new Session() };
  const ask = (analysis, own = options) =>
    evaluate({ log: 'log.csv', policy: 'always 1', gamma: [1, 2], ...analysis }, own);
  await ask({});
  t.deepEqual(taken(), ['read', 'fit', 'current practice at 1', 'always 1 at 1', 'always 1 at 2']);
  await ask({ gamma: [1, 2, 3] });
  t.deepEqual(taken(), ['always 1 at 3']);
  const both = { policy: ['always 1', 'always 0'] };
  const again = await ask(both);
  t.deepEqual(taken(), ['always 0 at 1', 'always 0 at 2']);
  t.deepEqual(again, await ask(both, { ...options, session: undefined }));
});

test.serial('a session gives what a first call would, whatever changes', async (t) => {
  const { file } = watchedWork();
  const other = { name: 'log.csv', bytes: () => new TextEncoder().encode(TEXT.replace(/0\n$/, '9\n')) };
  const session = new Session();
  for (const [change, files = [file]] of [
    [{}],
    [{ level: 0.8 }],
    [{ bootstrap: 0 }],
    [{ baseline: 'always 0' }],
    [{ policy: 'p: always 0' }],
    [{ policy: '1 if state == 0 else 0' }],
    [{ policy: '1 if z == 0 else 0' }],
    [{ policy: 'column z', fit: 'tables' }],
    [{ fit: 'tables' }],
    [{ minCount: 101 }],
    [{ confoundedSteps: 0 }],
    [{ binary: 0.2, bootstrap: 5 }],
    [{ binary: 0.2, bootstrap: 5, seed: 2 }],
    [{ reward: '-reward' }],
    [{}],
    [{}, [other]],
  ] as [object, InputFile[]?][]) {
    const analysis = { log: 'log.csv', policy: 'p: always 1', gamma: [1, 2], ...change };
    t.deepEqual(await evaluate(analysis, { files, session }), await evaluate(analysis, { files }));
  }
});

test.serial('a call that is cancelled stops, and leaves its session usable', async (t) => {
  const { file, method, taken } = watchedWork();
  const options = { files: [file], method, session: new Session() };
  const analysis = { log: 'log.csv', policy: 'always 1', gamma: [1, 2] };
  const stop = new AbortController();
  await t.throwsAsync(
    evaluate(analysis, { ...options, signal: stop.signal, onRead: () => stop.abort(new Error('enough')) }),
    {
      message: 'enough',
    },
  );
  t.deepEqual(taken(), ['read']);
  t.deepEqual(await evaluate(analysis, options), await evaluate(analysis, { ...options, session: undefined }));
});

test.serial('cancelling stops the reading of a file that never ends', async (t) => {
  const stop = new AbortController();
  async function* bytes() {
    yield new TextEncoder().encode(TEXT);
    stop.abort(new Error('enough'));
    for (;;) yield new TextEncoder().encode('0,0,0,0\n');
  }
  const options = { files: [{ name: 'log.csv', bytes }], signal: stop.signal };
  await t.throwsAsync(evaluate({ log: 'log.csv', policy: 'always 1' }, options), { message: 'enough' });
});

test.serial('a policy that needs a further column leaves the fits of the others alone', async (t) => {
  const options = { files: [watchedWork().file], session: new Session() };
  const analysis = { log: 'log.csv', fit: 'regression', gamma: 1 } as const;
  const stepsOf = async (policy, own) => {
    let steps = 0;
    const result = await evaluate(
      { ...analysis, policy },
      { ...own, onProgress: (step) => (steps += Number(step?.task.startsWith('Fit') ?? 0)) },
    );
    return { steps, result };
  };
  const rule = '1 if z == 0 else 0';
  await stepsOf(['always 1'], options);
  const added = await stepsOf(['always 1', rule], options);
  const afresh = { files: options.files };
  t.true(added.steps > 0);
  t.is(added.steps, (await stepsOf([rule], afresh)).steps);
  t.deepEqual(added.result, (await stepsOf(['always 1', rule], afresh)).result);
});
