import test from 'ava';

import { witnessViolation } from '../../src/methods/tables/pair-programs.js';
import { verify } from '../../src/methods/tables/verify.js';
import { PartitionFill } from '../../src/methods/tables/backups/partition-fill.js';
import { witness } from '../../src/methods/tables/witness.js';
import { randomStream } from '../../src/model/random.js';
import { benchmark } from '../support/models.js';

const { model, policy, environment } = benchmark('ope-gridworld');
const verified = (confounding) =>
  verify(model, [{ policy, objective: environment, ...confounding }], randomStream(['verify']));

test.serial('every method passes', async (t) => {
  for (const method of ['any-confounder', 'robust-mdp']) {
    for (const limits of [
      { gamma: 1 },
      { gamma: 3 },
      { gamma: 3, delta: 2, p: 0.3 },
      { gamma: Infinity, delta: 5 },
      { gamma: 4, maxSplits: 1 },
    ]) {
      const { passed, backups, largestDifference, largestViolation } = await verified({ method, ...limits });
      t.true(
        passed && backups === 20 && largestDifference < 1e-9 && largestViolation < 1e-9,
        JSON.stringify([method, limits]),
      );
    }
  }
});

test.serial('with no confounded step there is nothing to check, and so no pass', async (t) => {
  t.like(await verified({ gamma: 3, confoundedSteps: 0 }), { backups: 0, passed: undefined });
});

test.serial('a backup that is slightly too narrow is caught', async (t) => {
  const sound = Object.getOwnPropertyDescriptor(PartitionFill.prototype, 'run');
  t.teardown(() => Object.defineProperty(PartitionFill.prototype, 'run', sound));
  PartitionFill.prototype.run = function (future, q) {
    sound.value.call(this, future, q);
    q.forEach((value, row) => (q[row] = value + 1e-4));
    return 0;
  };
  const { passed, largestDifference } = await verified({ gamma: 3 });
  t.false(passed);
  t.true(Math.abs(largestDifference - 1e-4) < 1e-9);
});

test.serial('a witness outside its boxes is caught', (t) => {
  const [pair] = witness(model, policy, environment, { gamma: 3, delta: 3 }).pairs;
  t.true(witnessViolation(model.tables[0], pair, { gamma: 2, delta: 3 }) > 0.01);
  t.true(witnessViolation(model.tables[0], pair, { gamma: 3, delta: 2 }) > 0.01);
});
