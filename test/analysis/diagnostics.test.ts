import test from 'ava';

import { decisions, Draws } from '../../bench/coverage/draws.js';
import { evaluate } from '../../src/index.js';
import { near } from '../support/models.js';
import { resultOf } from './support.js';

const draw = new Draws(['overlap']);

test('overlap among the treated counts the treated, who all follow "always 1"', async (t) => {
  const log = decisions(2000, (row) => ({ x: draw.normal(), action: +(row % 80 === 0), reward: draw.normal() }));
  const { diagnostics } = await resultOf(log, { covariates: 'x', among: 'action == 1' });
  for (const { overlap } of diagnostics.policies) {
    t.is(overlap[0].episodes, 25);
    near(t, overlap[0].effective, 25);
  }
  t.false(diagnostics.findings.some(({ topic, warning }) => topic === 'overlap' && warning));
});

test("on tables, a group's overlap and estimators are of its own episodes", async (t) => {
  const log = decisions(400, (row) => ({ state: row % 2, action: +(row % 8 < 2), reward: 10 * (row % 2) }));
  const [{ overlap, estimators }] = (await resultOf(log, { among: 'state == 1' })).diagnostics.policies;
  t.deepEqual(overlap, [{ step: 0, episodes: 200, effective: 50 }]);
  for (const value of Object.values(estimators)) near(t, value, 10);
});

test('decisions past the horizon are not counted among those that a policy changes', async (t) => {
  const log = decisions(400, (row) => ({
    episode: row >> 1,
    step: row % 2,
    state: 0,
    action: 1 - (row % 2),
    reward: 1,
  }));
  const changesAt = async (horizon) =>
    (await evaluate({ log, policy: 'always 1', episodeEnd: 'terminal', time: 'per-step', horizon, gamma: 1 }))
      .verdicts[0].changes;
  t.like(await changesAt(1), { decisions: 0, episodes: 0 });
  t.like(await changesAt(2), { decisions: 0.5, episodes: 1 });
});

test('the account of the data names the columns that were not adjusted for', async (t) => {
  const log = decisions(100, (row) => ({ x: row % 7, sofa: row % 5, action: row % 2, reward: draw.normal() }));
  t.regex((await resultOf(log, { covariates: 'x' })).data.description, /Not adjusted for: "sofa"\.$/);
  t.notRegex((await resultOf(log, { covariates: 'x,sofa' })).data.description, /Not adjusted/);
});
