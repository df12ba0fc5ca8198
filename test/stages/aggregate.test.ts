import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { lastValueFrom, tap, toArray } from 'rxjs';

import { limitOf } from '../../src/inference/interval.js';
import { InputError } from '../../src/model/errors.js';
import {
  aggregate,
  bootstrap,
  combine,
  datasetRows,
  estimate,
  factRows,
  grid,
  ownEstimator,
  replicateRows,
  simulate,
} from '../../src/stages/index.js';
import { folderWith, urlOf } from '../support/commands.js';
import { confounded, estimatorFrom, isClose, rowsOf } from './support.js';

const toy = (cells, { datasets = 1, replicates = 0 } = {}) =>
  confounded('toy').pipe(simulate({ episodes: 200, datasets }), bootstrap({ replicates }), estimate(cells));

test('a row holds the estimate and the interval of its own replicates, at the level asked for', async (t) => {
  const estimator = estimatorFrom(`export default ({ model }, { gamma }) => {
    const share = model.tables[0].propensity[0] * model.start[0];
    return { lower: share / gamma, upper: share * gamma };
  }`);
  const estimations = toy(grid({ estimator, gamma: [1.5, 3] }), { replicates: 40 });
  const raw = await rowsOf(estimations.pipe(replicateRows()));
  const rows = await rowsOf(estimations.pipe(aggregate({ by: ['env', 'gamma'], level: 0.8 })));
  t.is(rows.length, 2);
  for (const row of rows) {
    const [point, ...replicates] = raw.filter(({ gamma }) => gamma === row.gamma);
    t.is(new Set(replicates.map(({ lower }) => lower)).size, 40);
    const limit = (side) =>
      limitOf(side, { value: point[side], replicates: replicates.map((one) => one[side]), units: 200 }, 0.8);
    t.like(row, {
      env: 'toy',
      lower: point.lower,
      upper: point.upper,
      ciLower: limit('lower'),
      ciUpper: limit('upper'),
    });
  }
});

test('resamples are skipped where scores serve, and no interval changes', async (t) => {
  const finalOf = (onlyIfNeeded) =>
    lastValueFrom(
      confounded('toy').pipe(
        simulate({ episodes: 200 }),
        bootstrap({ replicates: 10, onlyIfNeeded }),
        estimate(grid({ estimator: ['lasting', 'nkyb'], gamma: 2, baseline: 'logged' })),
        aggregate(),
      ),
    );
  const [all, needed] = [await finalOf(false), await finalOf(true)];
  t.deepEqual([all.done, all.expected, needed.done, needed.expected], [22, 22, 12, 12]);
  t.deepEqual(needed.rows, all.rows);
  for (const row of all.rows) t.true(row.gainCiLower < row.gainLower && row.gainUpper < row.gainCiUpper);
});

test('a single episode gets no interval', async (t) => {
  const one = confounded('toy').pipe(simulate({ episodes: 1 }), bootstrap({ replicates: 10 }));
  const rows = await rowsOf(one.pipe(estimate(grid({ estimator: ['lasting', 'nkyb'], gamma: 2 })), aggregate()));
  t.deepEqual(
    rows.map((row) => ['lower' in row, 'ciLower' in row]),
    [
      [true, false],
      [true, false],
    ],
  );
});

test('over data sets a row holds the mean and the standard deviation', async (t) => {
  const estimations = toy([{ gamma: 2 }, { gamma: 2 }], { datasets: 3, replicates: 5 });
  const each = await rowsOf(estimations.pipe(datasetRows()));
  const [row, ...others] = await rowsOf(estimations.pipe(aggregate()));
  t.deepEqual([row.datasets, row.dataset, others], [3, undefined, []]);
  for (const name of ['lower', 'ciUpper']) {
    const [a, b, c] = each.map((one) => one[name]);
    const mean = (a + b + c) / 3;
    t.true(
      isClose(row[name], mean) && isClose(row[`${name}Sd`], Math.hypot(a - mean, b - mean, c - mean) / Math.SQRT2),
    );
  }
  t.like(await rowsOf(estimations.pipe(aggregate({ by: ['dataset'] }))), each);
});

test('results that differ in more than their data set are never averaged', async (t) => {
  const refuses = (stream, message) => t.throwsAsync(rowsOf(stream), { instanceOf: InputError, message });
  await refuses(toy(grid({ gamma: [1, 2], delta: [2, 3] })).pipe(aggregate({ by: ['gamma'] })), /differ in delta/);
  await refuses(toy([{ gamma: 2 }]).pipe(aggregate({ by: ['gama'] })), /Cannot aggregate by "gama"/);
  const twins = confounded({ name: 'toy' }, { name: 'toy', phi: 0.4 }).pipe(simulate({ episodes: Infinity }));
  await refuses(twins.pipe(estimate([{ gamma: 2 }]), aggregate()), /both labelled env=toy/);
});

test('numbers with other names each get an interval, whatever the name', async (t) => {
  const estimator = estimatorFrom('export default ({ model }) => ({ "a\'b": model.start[0] })');
  const [row] = await rowsOf(toy([{ estimator }], { replicates: 40 }).pipe(aggregate()));
  t.true(row["a'bCiLower"] < row["a'b"] && row["a'b"] < row["a'bCiUpper"]);
});

test('a failed replicate leaves the estimate, but no interval from the rest', async (t) => {
  const estimator = estimatorFrom(
    'export default ({ counts }) => { if (counts?.[0] === 0) throw new Error("no luck"); return { lower: 1 }; }',
  );
  const [failed, other] = await rowsOf(toy([{ estimator }, { gamma: 2 }], { replicates: 20 }).pipe(aggregate()));
  t.like(failed, { lower: 1, ciLower: undefined, error: 'in a replicate: no luck' });
  t.true(other.ciLower < other.lower && !('error' in other));
});

test('partial results carry done and expected counts, and only the last is final', async (t) => {
  const folder = folderWith({
    hold: '',
    'own.mjs': `import { existsSync } from 'node:fs';
      import { setTimeout } from 'node:timers/promises';
      export default async ({ model }) => {
        if (existsSync(new URL('hold', import.meta.url))) await setTimeout(50);
        return { lower: model.start[0] };
      };`,
  });
  const estimates = toy([{ estimator: ownEstimator(urlOf(folder, 'own.mjs')) }], { replicates: 999 }).pipe(aggregate());
  const snapshots = await lastValueFrom(
    combine({ estimates, facts: confounded('toy').pipe(factRows()) }).pipe(
      tap(({ done }) => done > 2 && existsSync(join(folder, 'hold')) && rmSync(join(folder, 'hold'))),
      toArray(),
    ),
  );
  const partial = snapshots.find(({ done }) => done > 2);
  const last = snapshots.at(-1);
  t.like(partial, { expected: 1000, final: false, rows: { facts: [{ env: 'toy' }] } });
  t.true(partial.done < 1000 && partial.rows.estimates[0].ciLower < partial.rows.estimates[0].lower);
  t.like(last, {
    done: 1000,
    expected: 1000,
    failed: 0,
    rows: { estimates: [{ lower: partial.rows.estimates[0].lower }] },
  });
  t.deepEqual(
    snapshots.filter(({ final }) => final),
    [last],
  );
});

test('the order of the columns does not depend on what was cached', async (t) => {
  const [upper, both] = [{ estimator: 'fqe', side: 'upper' }, { gamma: 2 }];
  const cache = join(folderWith(), 'cache');
  const columns = async (cells, options) => (await rowsOf(toy(cells).pipe(aggregate()), options)).map(Object.keys);
  await columns([both], { cache });
  t.deepEqual(await columns([upper, both], { cache }), await columns([upper, both]));
});

test('only a gain that has an interval is counted as covered', async (t) => {
  const cells = [estimatorFrom('export default () => ({ lower: 0, upper: 1 })'), 'fqe'].map((estimator) => ({
    estimator,
    baseline: 'logged',
  }));
  const logs = confounded('toy').pipe(simulate({ episodes: [200, Infinity] }), bootstrap({ replicates: 5 }));
  const [withoutGain, withGain] = await rowsOf(logs.pipe(estimate(cells), aggregate()));
  t.like(withoutGain, { coverage: 1, gainCoverage: undefined });
  t.is(withGain.gainCoverage, 1);
});
