import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';

import { InputError } from '../../../../src/model/errors.js';
import { readStudy } from '../../../../src/commands/run/sweep/read.js';
import { filesUnder, folderWith, ROOT, SMALL_SWEEP, STEERED, steered } from '../../../support/commands.js';

const read = (content, name = 'sweep.json') =>
  readStudy(join(folderWith({ [name]: content, 'steered.mjs': STEERED, 'broken.mjs': 'export default (' }), name));
const estimator = (entry) => ({ estimators: [entry] });
const many = (length) => Array.from({ length }, (_, at) => 1 + at);
const OWN = JSON.parse(readFileSync(join(ROOT, 'examples/sweeps/own-mdp.json'), 'utf8')).environments[0];

const FAULTS: [object, RegExp][] = [
  [{ version: 2, future: true }, /version: 2 is not valid; this release reads only "version": 1/],
  [{ version: undefined }, /version: this is missing/],
  [{ replicates: undefined, replicate: 5 }, /replicate: there is no such option/],
  [{ replicates: '5' }, /replicates: "5" is not valid; expected number/],
  [{ steps: 100 }, /either "episodes" or "steps"/],
  [{ episodes: [10, 0] }, /episodes\[1\] must be a whole number from 1/],
  [{ episodes: 'many' }, /episodes must be a whole number from 1, or "inf"/],
  [{ episodes: 1e9 }, /episodes: in toy this passes the limit of 100000000 rows/],
  [{ environments: ['toy', 'grid'] }, /environments\[1\]: "grid" is not valid; expected one of "toy"/],
  [{ environments: [{ name: 'grid', horizon: 3 }] }, /environments\[0\]\.name: "grid" is not valid; expected 'toy'/],
  [{ environments: [{ name: 'toy', slip: 0.1 }] }, /environments\[0\]\.slip: there is no such option/],
  [{ environments: [{ name: 'ope-mc', slip: 2 }] }, /environments\[0\]\.slip: 2 is not valid; too big/],
  [{ environments: ['toy', { name: 'toy', phi: 0.4 }] }, /environments\[1\]: .*Give this one a "label"/],
  [{ environments: [{ ...OWN, horizon: undefined }] }, /environments\[0\]\.horizon: this is missing/],
  [
    { environments: [{ ...OWN, mdp: { ...OWN.mdp, start: [0.5, 0, 0] } }] },
    /environments\[0\]\.mdp\.start: probabilities must add up to 1/,
  ],
  [{ environments: [{ ...OWN, behaviour: [1] }] }, /environments\[0\]: behaviour must have the shape 3 × 2/],
  [estimator({ name: 'robust' }), /estimators\[0\]\.name: "robust" is not valid; expected .*'fqe'/],
  [estimator({ name: 'robust-mdp' }), /estimators\[0\]\.gamma must be a number, 1 or more/],
  [estimator({ name: 'nkyb', gamma: [2, 0.9] }), /estimators\[0\]\.gamma\[1\] must be a number, 1 or more/],
  [estimator({ name: 'nkyb', gamma: [] }), /estimators\[0\]\.gamma: \[\] is not valid/],
  [estimator({ name: 'confounded-fqe', gamma: 2, delta: 2 }), /estimators\[0\]\.delta: there is no such option/],
  [estimator({ name: 'fqe', horizon: 'inf', discount: 1 }), /estimators\[0\]\.horizon: "inf" needs a discount below 1/],
  [{ episodes: 'inf', ...estimator({ name: 'nkyb', gamma: 2 }) }, /estimators\[0\]: nkyb needs episodes/],
  [estimator({ name: 'mine', module: 'absent.js' }), /estimators\[0\]\.module: there is no file absent\.js/],
  [estimator({ name: 'mine', module: 'mine.ts' }), /estimators\[0\]\.module: .*compile TypeScript first/],
  [estimator({ name: 'mine', module: 'broken.mjs' }), /estimators\[0\]\.module: Unexpected end of input/],
  [estimator({ ...steered({}), export: 'other' }), /exports no function named "other"/],
  [estimator({ ...steered({}), name: 'fqe' }), /another estimator is also called "fqe"/],
  [estimator(steered({ env: 'x' })), /estimators\[0\]\.parameters\.env: this name has its own meaning/],
  [
    estimator({ name: 'robust-mdp', gamma: many(1e4), delta: many(1e4) }),
    /100000000 combinations of parameters pass the limit/,
  ],
  [{ datasets: 1e12 }, /datasets: 1000000000000 data sets pass the limit/],
  [{ datasets: 1e5, writeReplicates: true }, /writeReplicates: 2000000 rows pass the limit/],
  [
    { figures: [{ name: 'f', x: 'delta' }] },
    /figures\[0\]\.x: there is no column "delta"\. Use one of env, episodes, estimator, gamma/,
  ],
  [{ figures: [{ name: 'f', where: { gamma: 3 } }] }, /figures\[0\]\.where\.gamma: no row has the value 3/],
  [{ figures: [{ name: 'f' }, { name: 'f' }] }, /figures\[1\]\.name: another figure/],
  [{ figures: [{ name: '../f' }] }, /"\.\.\/f" cannot name a file/],
  [{ figures: undefined, ...estimator({ name: 'nkyb', gamma: many(6000) }) }, /a figure of 6000 rows passes the limit/],
  [
    { figures: undefined, ...estimator({ name: 'nkyb', gamma: [2, 'true'], horizon: many(40) }) },
    /a figure of 40 panels/,
  ],
  [
    { figures: undefined, ...estimator({ name: 'any-confounder', gamma: [2, 3], delta: many(31) }) },
    /a figure of 31 colours/,
  ],
  [{ name: '/tmp/x' }, /"\/tmp\/x" cannot name a folder/],
];

for (const [changes, message] of FAULTS) {
  test(`a sweep is refused with ${message}`, async (t) => {
    const error = await t.throwsAsync(read({ ...SMALL_SWEEP, ...changes }), { instanceOf: InputError, message });
    t.regex(error.message, /^\S+sweep\.json: [^\n]+\.$/);
  });
}

test('a file that is not a sweep is refused with its cause', async (t) => {
  const refuses = (reading, message) => t.throwsAsync(reading, { instanceOf: InputError, message });
  await refuses(read('{\n"version": 1,\n}'), /on line 3\. A sweep is plain JSON/);
  await refuses(read(''), /plain JSON/);
  await refuses(read('[]'), /expected object/);
  await refuses(read(Buffer.from('\uFEFF{}', 'utf16le')), /Save it as UTF-8/);
  await refuses(read('export const rows = [];', 'study.mjs'), /Export one as `pipelines`/);
  await refuses(readStudy('absent.json'), /^absent\.json: cannot be read \(ENOENT/);
  await refuses(readStudy(folderWith()), /cannot be read \(EISDIR/);
});

test('a sweep may start with a byte order mark, and takes its name from its file', async (t) => {
  t.like(await read(`\uFEFF${JSON.stringify(SMALL_SWEEP)}`, 'Γ sweep (v1.2).json'), { name: 'Γ-sweep-v1-2' });
});

test('the example sweeps are valid', async (t) => {
  const examples = filesUnder(join(ROOT, 'examples/sweeps')).filter((path) => path.endsWith('.json'));
  const studies = await Promise.all(examples.map(readStudy));
  t.true(studies.some(({ name }) => name === 'sample-size'));
});
