// Simulated studies in which a named confounder is easy to adjust for in name only.
import { join } from 'node:path';
import test from 'ava';
import { range } from 'd3-array';

import { decisions, Draws, logistic } from '../../../bench/coverage/draws.js';
import { ROOT } from '../../support/commands.js';
import { covers, near } from '../../support/models.js';
import { gainOn } from './support.js';

const ask = (name, options) =>
  gainOn(join(ROOT, 'test/fixtures/questions', `${name}.csv.gz`), { action: 'treat', reward: 'y', ...options });

// Each width leaves out the answer that the confounder gives if it is not adjusted for.
const PERSON = { covariates: 'x,person,year', bins: ['person=none'] };
for (const [title, name, options, width] of [
  ['that is also the cluster', 'sites', { covariates: 'x,site', cluster: 'site' }, 0.5],
  ['held as whole-number codes', 'zip-codes', { covariates: 'zip,x' }, 0.3],
  ['with three rows a level', 'people', PERSON, 0.4],
  ['with three rows a level, that is also the cluster', 'people', { ...PERSON, cluster: 'person' }, 0.4],
] as const) {
  test(`a confounder ${title} is adjusted for`, async (t) => covers(t, await ask(name, options), 0, width));
}

test('a log that kept few of its non-buyers gives the gain within ±0.003', async (t) => {
  covers(t, await ask('downsampled', { reward: 'bought', covariates: 'x', weight: 'w' }), 0.0075, 0.006);
});

test('a dose has the same gain whatever else is asked', async (t) => {
  const doses = (policy) => ask('doses', { action: 'dose', covariates: 'x', policy, baseline: undefined });
  const alone = await doses(['always 2']);
  covers(t, alone, 0.34, 0.3);
  t.deepEqual(await doses(['always 2', 'column more']), alone);
});

/** 30 sites of 50 rows, half of them treated as a whole, with an effect of 2. */
function siteTrial(seed) {
  const draw = new Draws(['site trial', seed]);
  return range(30).flatMap((site) => {
    const [size, effect] = [draw.normal(), 0.5 * draw.normal()];
    const [action, beds] = [site % 2, Math.round(300 + 100 * size)];
    return decisions(50, () => ({ site: `S${site}`, size, beds, action, reward: 2 * action + effect + draw.normal() }));
  });
}

test('in a trial that randomises whole sites, a covariate of the site costs little width', async (t) => {
  for (const seed of range(3)) {
    const plain = await gainOn(siteTrial(seed), { state: [], cluster: 'site' });
    for (const covariates of ['size', 'beds']) {
      const adjusted = await gainOn(siteTrial(seed), { covariates, cluster: 'site' });
      covers(t, adjusted, 2, 1.5 * (plain.ciUpper - plain.ciLower));
    }
  }
});

test('rewards near 1e-200 give the same bounds in their own unit', async (t) => {
  const draw = new Draws(['tiny']);
  const rows = decisions(300, () => {
    const x = draw.normal();
    const action = draw.coin(logistic(x));
    return { x, action, reward: x + action + draw.normal() };
  });
  const inUnit = (unit) =>
    gainOn(
      rows.map((row) => ({ ...row, reward: unit * Number(row.reward) })),
      { covariates: 'x', gamma: 2 },
    );
  const [usual, tiny] = [await inUnit(1), await inUnit(2 ** -664)];
  // The folds are dealt anew, which may move each of the two by a quarter of its standard error of 0.13.
  for (const end of ['ciLower', 'lower', 'upper', 'ciUpper']) near(t, tiny[end] * 2 ** 664, usual[end], 0.13);
});
