import test from 'ava';

import { defaultTime, requireHorizon, requireStationary } from '../../src/analysis/time.js';
import { tabulated } from '../../src/environments/mdp.js';
import { CENSORED, END } from '../../src/model/episodes.js';
import { randomStream } from '../../src/model/random.js';
import { indexLog, tabulate } from '../../src/model/tabulate.js';
import { episodesOf, integer, NAMES, simulated } from '../support/models.js';

const episode = (length, ending, rewardAt = () => 1) =>
  tabulated(length, (step) => [0, 0, rewardAt(step), step + 1 < length ? 0 : ending]);
const check = (log, horizon = Infinity, discount = 1) =>
  requireStationary(log, tabulate(indexLog(log, 'pooled')), horizon, discount);

test('the clock is blamed when ten, or all, reach the last step and end there', (t) => {
  const time = (finishers, others) =>
    defaultTime(episodesOf([...tabulated(finishers, () => episode(3, END)), ...others]));
  t.is(time(2, []), 'per-step');
  t.is(time(10, [episode(1, END)]), 'per-step');
  t.is(time(9, [episode(1, END)]), 'pooled');
  t.is(time(10, [episode(3, CENSORED)]), 'pooled');
});

test('stationary logs pass, however they are censored', (t) => {
  for (const name of NAMES) t.notThrows(() => check(simulated(name, 5000), 3, 0.99));
  const random = randomStream(['censored']);
  const life = () => {
    const [lasts, followed] = [Math.ceil(Math.log(random.double()) / Math.log(0.9)), integer(random, 1, 15)];
    return episode(Math.min(lasts, followed), lasts <= followed ? END : CENSORED);
  };
  t.notThrows(() => check(episodesOf(tabulated(5000, life))));
});

test('a log whose rewards grow with time is refused where pooling would mislead', (t) => {
  const log = episodesOf(tabulated(200, (index) => episode(6, 0, (step) => step + (index % 2))));
  t.notThrows(() => check(log));
  t.throws(() => check(log, Infinity, 0.7), { name: 'InputError', message: /not stationary.*--time per-step/ });
  t.throws(() => check(log, 2), { message: /return 2 on average over 2 steps.*gives 6/ });
});

test('a horizon that tables cannot reach is refused with the options that would do', (t) => {
  const log = episodesOf([episode(2, 0), episode(2, 0)]);
  const ask = (time, horizon) => () => requireHorizon(tabulate(indexLog(log, time)), { horizon, discount: 1 });
  t.throws(ask('per-step', 9), {
    name: 'InputError',
    message: /longer horizon\. Use --horizon 2 or less, or --time pooled/,
  });
  t.throws(ask('pooled', Infinity), { message: /discount below 1\. Give --discount, or a finite --horizon/ });
  t.notThrows(ask('per-step', 2));
  t.notThrows(ask('pooled', 9));
});
