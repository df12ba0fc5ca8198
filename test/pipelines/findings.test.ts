import test from 'ava';
import { lastValueFrom } from 'rxjs';

import { GRID, lowerBounds } from '../../pipelines/bounds.js';
import { padded } from '../../pipelines/nkyb.js';
import { confounded, nominal } from '../../pipelines/shared.js';
import { jointLaw, populationModel } from '../../src/environments/population.js';
import { benchmarks, makeEnvironment } from '../../src/environments/spec.js';
import { confoundEnvironment } from '../../src/environments/transformations.js';
import { END } from '../../src/model/episodes.js';
import { aggregate, estimate, factRows, simulate } from '../../src/stages/index.js';
import { ENVIRONMENTS, fixed, tableRow, tableUnder } from './page.js';

const PRIORS = [0.1, 0.4, 0.45, 0.5];
const finalRows = async (stream) => (await lastValueFrom(stream)).rows;
const withInfiniteData = (specs, cells) =>
  finalRows(confounded(specs).pipe(simulate({ episodes: Infinity }), estimate(cells), aggregate()));
const sum = (items, term) => items.reduce((total, item) => total + term(item), 0);

let rows;
const select = (wanted) => rows.filter((row) => Object.entries(wanted).every(([name, value]) => row[name] === value));
const atTen = (env) => select({ env, gamma: 10, delta: 10 }).map(({ lower }) => fixed(lower));
/** How far `p` moves the lower bound from that at 0.5, at each point of the grid. */
function changes(env, p) {
  const even = select({ env, p: 0.5 });
  return select({ env, p }).map(({ lower }, i) => lower - even[i].lower);
}

test.before(async () => {
  const robust = PRIORS.flatMap((p) => lowerBounds({ delta: GRID, p })).filter(({ p }) => p !== undefined);
  const others = [
    { estimator: 'any-confounder', gamma: 10, delta: 10 },
    { estimator: 'confounded-fqe', gamma: 1.1 },
  ];
  rows = await withInfiniteData(benchmarks, [...robust, ...others]);
});

test('p = 0.1 narrows the bounds at every Γ and Δ', (t) => {
  for (const env of ENVIRONMENTS) t.is(changes(env, 0.1).filter((change) => change > 0).length, GRID.length ** 2);
});

test('on ope-graph p of 0.4 and 0.45 widen the bounds, but not past the any-confounder floor', (t) => {
  t.deepEqual(atTen('ope-graph'), ['0.5611', '0.0236', '0.0490', '0.1079', '0.0199']);
});

test('the page gives the computed effect of p', (t) => {
  t.deepEqual(
    tableUnder('The confounder’s distribution (appendix C.3)'),
    ENVIRONMENTS.map((env) => tableRow(env, atTen(env))),
  );
  const summary = (moves) => [
    moves.filter((move) => move < -1e-9).length,
    `${fixed(Math.min(...moves), 3)} to ${fixed(Math.max(...moves), 3)}`,
  ];
  t.deepEqual(
    tableUnder('Over the whole grid'),
    ENVIRONMENTS.map((env) => tableRow(env, summary(changes(env, 0.4)), summary(changes(env, 0.45)))),
  );
});

/** Confounded FQE's program with its weights allowed to add up to 1 + `slack`, which negative returns use in full. */
function loosened(environment, gamma, slack) {
  const { evaluation, horizon, discount, start } = environment;
  const [table] = populationModel(environment).tables;
  const span = (starts, index) =>
    Array.from({ length: starts[index + 1] - starts[index] }, (_, i) => starts[index] + i);
  function backUp(pair, values) {
    const pi = table.propensity[pair];
    const [alpha, beta] = [pi + (1 - pi) / gamma, pi + (1 - pi) * gamma];
    const y = (i) => table.reward[i] + discount * (values[table.next[i]] ?? 0);
    let left = 1 + slack - alpha;
    return sum(
      span(table.pairStart, pair).sort((i, j) => y(i) - y(j)),
      (i) => {
        const extra = Math.min(left, (beta - alpha) * table.probability[i]);
        left -= extra;
        return y(i) * (alpha * table.probability[i] + extra);
      },
    );
  }
  let values = start.map(() => 0);
  for (let step = 0; step < horizon; step++) {
    values = values.map((_, x, later) =>
      sum(span(table.stateStart, x), (pair) => evaluation[x][table.action[pair]] * backUp(pair, later)),
    );
  }
  return sum([...start.keys()], (x) => start[x] * values[x]);
}

test('the page gives the computed effect of loosening the equality', (t) => {
  const chain = confoundEnvironment(makeEnvironment({ name: 'ope-mc' }));
  const [{ lower }] = select({ env: 'ope-mc', estimator: 'confounded-fqe' });
  t.true(Math.abs(loosened(chain, 1.1, 0) - lower) < 1e-9);
  t.deepEqual(tableUnder('The loosened equality'), [
    tableRow(fixed(lower, 3), fixed(loosened(chain, 1.1, 30_000 ** -0.5), 3)),
  ]);
});

/** NKYB with infinite data, by listing every path of the toy, in which each action is logged half the time. */
function exactNkyb(spec, gamma) {
  const environment = confoundEnvironment(makeEnvironment(spec));
  const { evaluation, horizon, discount } = environment;
  const law = jointLaw(environment);
  const pathsFrom = (first, step) =>
    (first.next === END || step === horizon
      ? [{ chance: 1, weight: 1, gain: 0 }]
      : law[first.next].flatMap((then) =>
          pathsFrom(then, step + 1).map((path) => ({
            ...path,
            weight: 2 * evaluation[then.state][then.action] * path.weight,
          })),
        )
    ).map(({ chance, weight, gain }) => ({
      chance: first.chance * chance,
      weight,
      gain: first.reward + discount * gain,
    }));
  function expectile(paths, ratio) {
    let [low, high] = [-50, 50];
    while (high - low > 1e-7) {
      const kappa = (low + high) / 2;
      const excess = sum(
        paths,
        ({ chance, weight, gain }) => chance * (weight * gain - kappa) * (weight * gain > kappa ? 1 : ratio),
      );
      [low, high] = excess > 0 ? [kappa, high] : [low, kappa];
    }
    return low;
  }
  return sum([0, 1], (state) =>
    sum([0, 1], (action) => {
      const paths = law[state].filter((first) => first.action === action).flatMap((first) => pathsFrom(first, 1));
      return (evaluation[state][action] * (expectile(paths, 1) + expectile(paths, gamma))) / 4;
    }),
  );
}

test('the page gives the exact effect of idle steps on NKYB', (t) => {
  const row = (label, spec) =>
    tableRow(
      label,
      [2, 4, 10].map((gamma) => fixed(exactNkyb(spec, gamma))),
    );
  t.deepEqual(tableUnder('Idle steps'), [
    row('run on to the horizon', padded({ name: 'toy' })),
    row('stop when they end', { name: 'toy' }),
  ]);
});

test('padding changes no value, no true Γ and no bound', async (t) => {
  const numbers = async (specs) =>
    [
      (await finalRows(confounded(specs).pipe(factRows()))).flatMap((it) => [
        it.trueValue,
        it.behaviourValue,
        it.trueGamma,
        it.nkybGamma,
      ]),
      (await withInfiniteData(specs, [nominal, ...lowerBounds({ delta: [2] })])).map(({ lower }) => lower),
    ].flat();
  const [plain, idling] = await Promise.all([numbers(benchmarks), numbers(benchmarks.map(padded))]);
  t.true(plain.every((value, i) => Math.abs(value - idling[i]) < 1e-8));
});
