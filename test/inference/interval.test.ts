import test from 'ava';

import { confidenceLimit } from '../../src/inference/interval.js';
import { randomStream } from '../../src/model/random.js';
import { near } from '../support/models.js';

test('replicates centred on the estimate give the percentile interval', (t) => {
  const replicates = Array.from({ length: 199 }, (_, index) => index + 1);
  near(t, confidenceLimit('lower', 100, replicates), 5);
  near(t, confidenceLimit('upper', 100, replicates), 195);
});

test('replicates that lean inward push the limit outward', (t) => {
  const replicates = Array.from({ length: 199 }, (_, index) => index + 11);
  near(t, confidenceLimit('lower', 100, replicates), -5);
});

test('five replicates still give the level asked for', (t) => {
  const random = randomStream(['few']);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random.double())) * Math.cos(2 * Math.PI * random.double());
  let misses = 0;
  for (let trial = 0; trial < 4000; trial++) {
    const estimate = normal();
    misses += Number(
      confidenceLimit(
        'lower',
        estimate,
        Array.from({ length: 5 }, () => estimate + normal()),
      ) > 0,
    );
  }
  near(t, misses / 4000, 0.025, 0.008);
});
