import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import test from 'ava';

import { evaluate } from '../../../src/index.js';
import { near } from '../../support/models.js';

const DATA = fileURLToPath(new URL('../../../../../shared/data/', import.meta.url));

function withData(title, file, analysis, check) {
  const body = async (t) => {
    const result = await evaluate({ log: DATA + file, gamma: [1, 1.5], fit: 'regression', ...analysis });
    t.is(result.fit, 'regression');
    check(t, ...result.bounds, result);
  };
  if (existsSync(DATA)) test(title, body);
  else test.skip(`${title} (../shared/data is absent)`, body);
}

withData(
  'NHEFS: quitting adds about 3.4 kg',
  'nhefs/nhefs.csv',
  {
    action: 'qsmk',
    reward: 'wt82_71',
    covariates: ['sex', 'race', 'age', 'education', 'smokeintensity', 'smokeyrs', 'exercise', 'active', 'wt71'],
    policy: ['always 1'],
    baseline: 'always 0',
  },
  (t, nominal, confounded) => {
    near(t, nominal.gain.lower, 3.44, 0.25);
    t.is(nominal.gain.upper, nominal.gain.lower);
    // Each end also allows for one more extreme quitter: 46 kg from the mean, among 342 effective ones.
    near(t, (nominal.gain.ciUpper - nominal.gain.ciLower - (2 * 46) / 342) / 3.92, 0.5, 0.05);
    near(t, confounded.gain.lower, 0.97, 0.3);
    near(t, confounded.gain.upper, 5.94, 0.3);
  },
);

withData(
  'Open Bandit: the interval holds what the uniform policy really got',
  'open-bandit/bts.csv.gz',
  {
    action: 'item_id',
    reward: 'click',
    propensity: 'propensity_score',
    covariates: ['position', 'user_feature_0', 'user_feature_1', 'user_feature_2', 'user_feature_3'],
    policy: ['uniform'],
  },
  (t, nominal) => {
    near(t, nominal.lower, 0.003, 2 * 0.0008);
    t.true(nominal.ciLower < 0.0046 && nominal.ciUpper > 0.0046 && nominal.ciUpper < 0.01);
  },
);

withData(
  'HAART gets an answer with no bins, though late steps have few patients',
  'haart/haart.csv.gz',
  {
    episode: 'patient',
    step: 'fuptime',
    action: 'haartind',
    reward: 'event',
    terminal: 'event',
    covariates: ['sex', 'age', 'cd4.sqrt'],
    policy: ['always 0'],
    horizon: 10,
    gamma: [1],
  },
  (t, { lower, upper, ciLower, ciUpper }) => t.true(0 < ciLower && lower <= upper && ciUpper < 0.06),
);

withData(
  'HAART: with a handful of deaths to fit, a fresh factor still has bounds of some width, inside the lasting ones',
  'haart/haart.csv.gz',
  {
    episode: 'patient',
    step: 'tstart',
    stop: 'fuptime',
    action: 'haartind',
    reward: 'event',
    terminal: 'event',
    covariates: ['sex', 'age', 'cd4.sqrt'],
    policy: ['always 1'],
    horizon: 10,
    gamma: [3],
  },
  (t, { lower, upper, fresh }) => {
    t.true(lower <= fresh.lower && fresh.upper <= upper);
    t.true(fresh.upper - fresh.lower > (upper - lower) / 10);
  },
);
