import test from 'ava';

import { behaviourValue } from '../../src/environments/truth.js';
import { populationModel } from '../../src/environments/population.js';
import { discountedReturns } from '../../src/model/episodes.js';
import { indexLog, tabulate } from '../../src/model/tabulate.js';
import { benchmark, NAMES, near, simulated } from '../support/models.js';

for (const persistent of [false, true]) {
  for (const name of NAMES) {
    test(`${name} returns its exact behaviour value on average, with ${persistent ? 'a lasting' : 'a fresh'} confounder`, (t) => {
      const { environment } = benchmark(name);
      const returns = discountedReturns(simulated(name, 20_000, 1, persistent), environment.discount);
      const mean = returns.reduce((sum, value) => sum + value) / returns.length;
      const error = Math.sqrt(returns.reduce((sum, value) => sum + (value - mean) ** 2, 0)) / returns.length;
      near(t, mean, behaviourValue(environment, { persistent }), 4 * error);
    });
  }

  test(`a large log's table approaches the population's, with persistent ${persistent}`, (t) => {
    const [sampled] = tabulate(indexLog(simulated('toy', 200_000, 1, persistent), 'pooled')).tables;
    const [exact] = populationModel(benchmark('toy').environment, { persistent }).tables;
    t.deepEqual(sampled.next, exact.next);
    exact.probability.forEach((probability, i) => near(t, sampled.probability[i], probability, 0.006));
  });
}

test('the seed decides the log', (t) => {
  t.deepEqual(simulated('toy', 50, 1), simulated('toy', 50, 1));
  t.notDeepEqual(simulated('toy', 50, 1), simulated('toy', 50, 11));
});
