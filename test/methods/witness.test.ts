import test from 'ava';

import { policyImbalance, witnessViolation } from '../../src/methods/tables/pair-programs.js';
import tightness from '../../src/methods/tables/tightness.js';
import { trueLaw, witness } from '../../src/methods/tables/witness.js';
import { benchmark, eachSeed, near, ONE_STEP, randomEnvironment, setting } from '../support/models.js';

for (const method of ['confounded-fqe', 'any-confounder', 'robust-mdp-per-action', 'robust-mdp']) {
  test(`the witness of ${method} is feasible and attains its bound`, (t) => {
    eachSeed(method, 60, (random, seed) => {
      const environment = randomEnvironment(random);
      // Every third policy never takes the last action, which must then offset the others.
      if (seed % 3 === 0)
        environment.evaluation = environment.evaluation.map((row) => [row[0] + row.at(-1), ...row.slice(1, -1), 0]);
      const { model, policy } = setting(environment);
      const [table] = model.tables;
      const delta = method === 'confounded-fqe' || seed % 5 === 0 ? Infinity : 1 + 8 * random.double();
      const confounding = {
        method,
        gamma: 1 + 8 * random.double(),
        delta,
        p: seed % 4 ? 0.1 + 0.8 * random.double() : 0.5,
      };
      const { value, pairs } = witness(model, policy, ONE_STEP, confounding, seed % 2 ? 'lower' : 'upper');
      let attained = 0;
      for (const part of pairs) {
        t.true(witnessViolation(table, part, confounding) < 1e-12);
        if (method === 'robust-mdp') t.true(policyImbalance(pairs.filter(({ state }) => state === part.state)) < 1e-12);
        const reward = trueLaw(part).reduce(
          (sum, mass, i) => sum + mass * table.reward[table.pairStart[part.pair] + i],
          0,
        );
        attained += model.start[part.state] * environment.evaluation[part.state][table.action[part.pair]] * reward;
      }
      near(t, attained, value, 1e-8);
    });
  });
}

test('with two actions, one confounder attains the any-confounder bound for both', (t) => {
  const { model, policy, environment } = benchmark('ope-graph');
  const [first, second] = witness(model, policy, environment, { gamma: 3, delta: 4 }).pairs;
  near(t, first.levels[1].prior, second.levels[0].prior);
  near(t, first.levels[1].propensity + second.levels[0].propensity, 1);
});

test('a stationary witness is tight where no state repeats, and never beats the bound', (t) => {
  const check = ({ model, policy, environment }) =>
    tightness({ model, policy, objective: environment }, { gamma: 10, delta: 10 });
  near(t, check(benchmark('ope-graph')).gap, 0, 1e-12);
  t.true(check(benchmark('ope-gridworld')).gap > 1e-4);
});
