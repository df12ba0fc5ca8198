// Each safeguard of the regression, on a log that goes wrong without it.
import test from 'ava';
import { mean, range } from 'd3-array';

import { asColumns, columnNames, decisions, Draws, episodesOf, logistic } from '../../../bench/coverage/draws.js';
import { covers, near } from '../../support/models.js';
import { gainOn, resultOn } from './support.js';

const drawing = (seed = 0) => new Draws(['corrections', seed]);
const BY_STEP = { episodeEnd: 'terminal', fit: 'regression' };
const boundsOn = async (log, options) => (await resultOn(log, { baseline: undefined, ...options })).bounds;

test('one row that acted against all odds does not take over the estimate', async (t) => {
  const draw = drawing();
  const rows = decisions(1000, () => {
    const x = draw.normal();
    return { x, action: draw.coin(logistic(2 * x)), reward: draw.normal() };
  });
  const gainWith = async (more) => (await gainOn([...rows, ...more], { covariates: 'x' })).lower;
  // Its propensity is about 1 in 1,000, so its reward would add 3. The floor leaves 0.13, and balance at most doubles that.
  near(t, await gainWith([{ x: -3.5, action: 1, reward: 3 }]), await gainWith([]), 0.26);
});

test('fitted weights do not compound over many steps', async (t) => {
  const draw = drawing();
  const rows = episodesOf(1000, 8, () => () => ({ x: draw.normal(), action: draw.coin(0.5), reward: draw.normal() }));
  // Plain weights would double at each step, for a standard error of √(510/1000) and a width of 2.8.
  covers(t, (await boundsOn(rows, { ...BY_STEP, covariates: 'x' }))[0], 0, 2);
});

/** A propensity that follows z, which is not recorded. */
const logged = (draw, oddsAt, noise) =>
  decisions(3000, () => {
    const z = draw.normal();
    const odds = oddsAt(z);
    const action = draw.pick(odds);
    return {
      action,
      propensity: odds[action] / odds.reduce((all, own) => all + own),
      reward: z + noise * draw.normal(),
    };
  });
const LOGGED = { state: [], propensity: 'propensity' };

test('logged propensities tell the outcome model what the logging policy saw', async (t) => {
  // Weights alone would leave a width of 0.18.
  covers(
    t,
    await gainOn(
      logged(drawing(), (z) => [1, Math.exp(z)], 0.1),
      LOGGED,
    ),
    0,
    0.06,
  );
});

test('a log with a third action filtered out is refused, unless the propensities are constant', async (t) => {
  const [varying, constant] = [(z) => [1, Math.exp(z), 3], () => [1, 1, 3]].map((odds) => logged(drawing(), odds, 1));
  const ofTwo = { ...LOGGED, where: ['d.action < 2'] };
  await t.throwsAsync(gainOn(varying, ofTwo), { message: /stand for 2\.\d times as many rows.*rows of every action/ });
  covers(t, await gainOn(varying, LOGGED), 0, 0.6);
  covers(t, await gainOn(constant, ofTwo), 0, 0.4);
});

test('where the logger ruled an action out on what was not recorded, the interval allows for it', async (t) => {
  // Action 1 is seen only where z < 0, whose mean is −0.8.
  covers(
    t,
    await gainOn(
      logged(drawing(), (z) => [1, +(z < 0), 1], 1),
      LOGGED,
    ),
    0,
    3,
  );
});

test('propensities that differ only by their rounding are not a covariate', async (t) => {
  const draw = drawing();
  const rows = decisions(2000, () => {
    const action = draw.coin(1 / 3);
    return { action, propensity: action ? 0.333 : 0.67, reward: action + draw.normal() };
  });
  covers(t, await gainOn(rows, LOGGED), 1, 0.25);
});

test('a region with no overlap is found, though no single column draws its edge', async (t) => {
  const draw = drawing();
  const rows = decisions(3000, () => {
    const x = draw.normals(6);
    const score = x.reduce((all, own) => all + own) / Math.sqrt(6);
    return { ...asColumns(x), action: score < -0.5 ? 0 : draw.coin(logistic(score)), reward: draw.normal() };
  });
  const { diagnostics } = await resultOn(rows, { covariates: columnNames(6) });
  // The region holds 31% of the rows. Its rim cannot be told from a small propensity.
  near(t, diagnostics.policies[0].noData, 0.25, 0.06);
});

test('actions with few rows each learn the outcome together', async (t) => {
  const draw = drawing();
  const rows = decisions(600, () => {
    const x = draw.normal();
    const action = draw.pick(range(40).map(() => 1));
    return { x, action, advised: draw.pick(range(40).map(() => 1)), reward: 3 * Math.abs(x) + 0.1 * draw.normal() };
  });
  // The mean of the rewards themselves has a width of 0.29, and 15 rows an action could not draw the curve.
  const [value] = await boundsOn(rows, { covariates: 'x', policy: 'uniform', fit: 'regression' });
  covers(t, value, 3 * Math.sqrt(2 / Math.PI), 0.35);
  const { estimators } = (await resultOn(rows, { covariates: 'x', policy: 'uniform' })).diagnostics.policies[0];
  near(
    t,
    estimators.regression,
    mean(rows, ({ reward }) => Number(reward)),
    0.05,
  );
});

test('ten heavy rows with no event do not pass for a precise rate', async (t) => {
  const group = (count, events, action, propensity) =>
    decisions(count, (row) => ({ action, propensity, reward: +(row < events) }));
  const rows = [group(490, 49, 1, 0.975), group(10, 1, 0, 0.025), group(490, 49, 0, 0.975), group(10, 0, 1, 0.025)];
  // Those ten stand for half the log, and would show no event one time in five at a rate of 0.15.
  covers(t, (await boundsOn(rows.flat(), LOGGED))[0], (0.1 + 0.15) / 2, 0.2);
});

test('a confounder that is only the combination of three categories is adjusted for', async (t) => {
  const draw = drawing();
  const effects = draw.normals(64);
  const rows = decisions(3000, () => {
    const [a, b, c] = range(3).map(() => draw.pick([1, 1, 1, 1]));
    const m = effects[16 * a + 4 * b + c];
    return { a: `a${a}`, b: `b${b}`, c: `c${c}`, action: draw.coin(logistic(m)), reward: m + draw.normal() };
  });
  for (const role of ['covariates', 'state'])
    covers(t, await gainOn(rows, { [role]: 'a,b,c', fit: 'regression' }), 0, 0.25);
});

test('rows with next to no noise do not blow up the law that they share with others', async (t) => {
  const draw = drawing();
  const rows = decisions(600, () => {
    const x = draw.normal();
    return { x, action: draw.coin(0.5), reward: Math.max(0.02, x) * draw.normal() };
  });
  // Half the rows lose 0.55 of a mean deviation of 0.41 on each side, and sampling error adds about 0.13.
  covers(t, (await boundsOn(rows, { covariates: 'x', gamma: 2 }))[0], 0, 0.7);
});

test('where one row has no data, the two sides stay in order', async (t) => {
  for (const seed of range(6)) {
    const draw = drawing(seed);
    const rows = episodesOf(100, 4, (episode) => (step) => {
      const x = draw.normal();
      return {
        x,
        action: draw.coin(logistic(x)),
        advised: episode === 0 && step === 3 ? 2 : 1,
        reward: x + draw.normal(),
      };
    });
    rows[4].action = 2;
    const [{ lower, upper }] = await boundsOn(rows, { ...BY_STEP, covariates: 'x', policy: 'column advised' });
    t.true(lower <= upper, `seed ${seed}`);
  }
});

/** Few rows follow the policy to the end, so the weights are noisy. */
const thin = (seed) => {
  const draw = drawing(seed);
  return episodesOf(60, 3, () => () => {
    const x = draw.normal();
    return { x, action: draw.coin(logistic(x - 1)), reward: Math.exp(draw.normal()) };
  });
};

test('on a thin log, bounds have a width above Γ = 1, which never falls back as Γ grows', async (t) => {
  for (const seed of [0, 1, 2, 11]) {
    const gamma = [1.1, 2, 3, 5, 10, 20, 'inf'];
    const bounds = await boundsOn(thin(seed), { ...BY_STEP, covariates: 'x', gamma });
    t.true(bounds[0].upper - bounds[0].lower > 0.1, `seed ${seed}`);
    bounds.slice(1).forEach(({ lower, upper, fresh }, before) => {
      t.true(lower <= bounds[before].lower && bounds[before].upper <= upper, `seed ${seed}, Γ = ${gamma[before + 1]}`);
      t.true(lower <= fresh.lower && fresh.upper <= upper);
    });
  }
});
