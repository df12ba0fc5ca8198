// One policy's answer does not depend on the others, and what it shares with the baseline cancels.
import { join } from 'node:path';
import test from 'ava';
import Papa from 'papaparse';

import { tabulated } from '../../src/environments/mdp.js';
import { evaluate, evaluationCsv, reportPage, Session } from '../../src/index.js';
import { randomStream } from '../../src/model/random.js';
import { ROOT } from '../support/commands.js';
import { near } from '../support/models.js';

/** All that a result says of one policy, with the fit and the baseline's value wherever it keeps those. */
function answerIn({ bounds, verdicts, diagnostics, benchmarks, logged, fit, fitReason }, name) {
  const own = ({ policy }) => policy === name;
  return {
    bounds: bounds.filter(own).map((row) => ({ ...row, baseline: row.baseline ?? logged })),
    verdict: { fit, fitReason, ...verdicts.find(own) },
    diagnostics: diagnostics.policies.find(own),
    benchmarks: benchmarks.flatMap(({ atYardstick }) => atYardstick.filter(own)),
  };
}

async function sameAloneAndTogether(t, analysis, policies) {
  const together = await evaluate({ ...analysis, policy: policies }, { brief: true });
  t.deepEqual(
    together.verdicts.map(({ policy }) => policy),
    policies,
  );
  for (const policy of policies) {
    t.deepEqual(answerIn(together, policy), answerIn(await evaluate({ ...analysis, policy }, { brief: true }), policy));
  }
  return together;
}

test("a policy's column is no covariate of another policy", async (t) => {
  const log = join(ROOT, 'test/fixtures/questions/doses.csv.gz');
  const analysis = { log, action: 'dose', reward: 'y', covariates: ['x'], gamma: 1 };
  const { bounds } = await sameAloneAndTogether(t, analysis, ['column more', 'always 2']);
  const { ciLower, ciUpper } = bounds[1].gain;
  t.true(ciLower < 0.34 && 0.34 < ciUpper && ciUpper - ciLower < 0.3, `${ciLower} to ${ciUpper}`);
});

const random = randomStream(['independence']);
const coin = (chance) => Number(random.double() < chance);
/** Action 2 is never taken where a and b are both 1. */
const crossed = tabulated(1200, () => {
  const [a, b] = [coin(0.5), coin(0.5)];
  const action = a * b === 0 && coin(0.3) ? 2 : coin(0.5);
  return { a, b, z: coin(0.5), action, reward: coin(0.3 + 0.2 * action), advice: coin(0.5) };
});

test('each policy gets the fit that it would get alone', async (t) => {
  const analysis = { log: crossed, state: ['a', 'b'], gamma: [1, 1.5], benchmark: ['z'] };
  const result = await sameAloneAndTogether(t, analysis, [
    'always 1',
    'always 2',
    'column advice',
    'always 0',
    '1 if advice > 0 else 0',
  ]);
  t.like(result, { fit: 'tables' });
  t.deepEqual(
    result.verdicts.map(({ fitReason }) => fitReason),
    [undefined, 'fine state', 'policy column', undefined, 'policy column'],
  );
  t.regex(result.data.description, /tables.*"always 2".* regression.*"column advice".* regression/);
  t.regex(evaluationCsv(result), /^always 2,.*,regression,/m);
  t.regex(await reportPage(result), /<\/html>/);
});

/** z drives the action and the reward, so a fit that sees it gives another verdict. */
const confounded = tabulated(1000, () => {
  const z = coin(0.5);
  return { ward: coin(0.5), z, w: coin(0.5), action: coin(0.2 + 0.6 * z), reward: coin(0.2 + 0.5 * z) };
});
const ON_TABLES = { state: 'ward', fit: 'tables', gamma: 1 } as const;

test("on tables, a policy's column joins the state for that policy alone", async (t) => {
  const policies = ['always 1', 'column z', 'always 0', 'column w', 'column ward'];
  const { data } = await sameAloneAndTogether(t, { log: confounded, ...ON_TABLES }, policies);
  t.regex(data.description, /with 2 states.*for "column z": .* unless it is in --state/);
  await sameAloneAndTogether(t, { log: confounded, ...ON_TABLES, baseline: 'column w' }, ['column z', 'always 1']);
});

test("`*` takes in a column that only another policy's actions are read from", async (t) => {
  await sameAloneAndTogether(t, { log: confounded, covariates: '*', gamma: 1 }, ['always 1', 'column z']);
});

test('a benchmark that one policy reads is no covariate of another', async (t) => {
  const analysis = { log: confounded, state: 'ward', benchmark: ['z'], gamma: 1 };
  await sameAloneAndTogether(t, analysis, ['always 1', 'column z', '1 if z == 0 else as logged']);
});

test('a pipe or an iterator serves policies that need the log read twice', async (t) => {
  const analysis = { ...ON_TABLES, policy: ['always 1', 'column z'] };
  const { bounds } = await evaluate({ ...analysis, log: confounded });
  t.deepEqual((await evaluate({ ...analysis, log: confounded.values() })).bounds, bounds);
  const pipe = new Blob([Papa.unparse(confounded)]).stream();
  const options = { files: [{ name: 'log.csv', bytes: () => pipe }], session: new Session() };
  // The second call finds the pipe empty, so it must take both readings from the session.
  for (const _ of [1, 2]) t.deepEqual((await evaluate({ ...analysis, log: 'log.csv' }, options)).bounds, bounds);
});

test('policies with states of their own share groups by a column, and not by the whole state', async (t) => {
  const analysis = { log: confounded, ...ON_TABLES, policy: ['always 1', 'column z'] };
  const { groups } = await evaluate({ ...analysis, by: 'ward' });
  t.like(groups[1], { level: '1', verdicts: [{ policy: 'always 1' }, { policy: 'column z' }] });
  await t.throwsAsync(evaluate({ ...analysis, state: '', by: 'state' }), {
    name: 'InputError',
    message: /other groups/,
  });
});

/** At site "far", every outcome of the last step is lost. At "near", treating at first adds 0.5. */
const withGap = (steps) =>
  tabulated(400, (episode) => episode).flatMap((episode) =>
    tabulated(steps, (step) => {
      const [site, action] = [episode % 4 === 0 ? 'far' : 'near', (episode >> 2) % 2];
      const isLost = site === 'far' && step === steps - 1;
      const paid = step === 0 && action ? (episode >> 3) % 2 : 0;
      return {
        episode,
        step,
        state: site,
        action,
        terminal: step === steps - 1 && !isLost,
        truncated: isLost,
        reward: isLost ? null : step === 0 ? paid : (episode >> 3) % 2,
      };
    }),
  );

for (const fit of ['tables', 'regression']) {
  test(`a policy gains exactly 0 over itself, at any Γ (${fit})`, async (t) => {
    const rule = '1 if state == "near" else 0';
    for (const asked of [
      { policy: 'as logged' },
      { policy: rule, baseline: rule },
      { policy: 'uniform', baseline: 'uniform' },
    ]) {
      const { bounds, verdicts } = await evaluate({ log: withGap(3), fit, gamma: [1, 1.5], ...asked });
      for (const { gain, fresh } of bounds) {
        t.deepEqual([gain, fresh.gain], Array(2).fill({ lower: 0, upper: 0, ciLower: 0, ciUpper: 0 }));
      }
      t.like(verdicts, [{ verdict: 'undecided', cause: 'no difference' }]);
    }
  });

  for (const steps of [1, 3]) {
    test(`a gap where the policy acts as logged is left out of its gain (${fit}, ${steps} steps)`, async (t) => {
      const policy = '1 if state == "near" and step == 0 else as logged';
      const { logged, bounds } = await evaluate({ log: withGap(steps), fit, gamma: 1, policy });
      if (fit === 'tables') near(t, logged.upper - logged.lower, 0.25);
      const { lower, upper, ciLower, ciUpper } = bounds[0].gain;
      // Three in four are near, and half of those were treated anyway.
      for (const side of [lower, upper]) near(t, side, 0.75 * 0.5 * 0.5, fit === 'tables' ? 1e-9 : 0.02);
      t.true(ciLower > 0 && ciUpper < 0.375, `${ciLower} to ${ciUpper}`);
    });
  }
}

test('a gap that follows different decisions stays in the gain', async (t) => {
  const policy = '1 if state == "far" and step == 0 else as logged';
  const { bounds } = await evaluate({ log: withGap(3), fit: 'tables', gamma: 1, policy });
  near(t, bounds[0].gain.upper - bounds[0].gain.lower, 0.5);
});
