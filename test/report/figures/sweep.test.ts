import test from 'ava';
import renderFigure, { drawSvg } from '../../../src/report/figures/render.js';
import { figuresOf } from '../../../src/commands/run/sweep/figures.js';
import { sweepFigure } from '../../../src/report/figures/sweep.js';
import { countMarks, textsOf } from './svg-text.js';

const draw = (rows, options) => drawSvg(sweepFigure(rows, options));
const across = (rows, column, values) => rows.flatMap((row) => values.map((value) => ({ ...row, [column]: value })));
const curve = [1, 2, 4].map((gamma) => ({ gamma, lower: -gamma, upper: gamma }));

test('by default Γ is the axis, Δ the colour in ascending order, and other settings are panels', async (t) => {
  const rows = across(across(across(curve, 'delta', ['inf', 10, 2]), 'env', ['toy', 'maze']), 'episodes', [100, 1000]);
  const svg = await draw(rows);
  const texts = textsOf(svg);
  t.deepEqual(
    texts.filter((text) => text.startsWith('Δ')),
    ['Δ = 2', 'Δ = 10', 'Δ = ∞'],
  );
  t.is(texts.filter((text) => text === 'Γ').length, 4);
  t.is(texts.filter((text) => text === 'episodes = 1,000').length, 2);
  t.is(countMarks(svg, 'line'), 4 * 3 * 2);
  t.is(countMarks(svg, 'area'), 0);
});

test('intervals become bands, on the side asked for', async (t) => {
  const rows = curve.map((row) => ({ ...row, ciLower: row.lower - 1, ciUpper: row.upper + 1 }));
  t.is(countMarks(await draw(rows), 'area'), 2);
  t.is(countMarks(await draw(rows, { show: 'lower' }), 'area'), 1);
});

test('an axis can hold infinity', async (t) => {
  const svg = await draw(across([curve[1]], 'delta', [Infinity, 2]));
  t.deepEqual(textsOf(svg).slice(0, 3), ['2', '∞', 'Δ']);
});

test('labels and column names stay text', async (t) => {
  const labels = ['constructor', 'if', '__proto__', '"]+alert(1)+["', '<b>a\\</b>'];
  const titles = ['datum.x', 'if', 'toString'];
  const rows = across(across(curve, 'a.b[0]', labels), 'env', titles);
  const svg = await draw(rows, { colour: 'a.b[0]' });
  const shown = new Set(textsOf(svg));
  t.deepEqual(
    [...labels, ...titles].filter((text) => !shown.has(text)),
    [],
  );
  t.is(countMarks(svg, 'line'), titles.length * labels.length * 2);
});

test('a sweep that has only just begun still draws', async (t) => {
  t.is(countMarks(await draw([]), 'line'), 0);
  t.is(countMarks(await draw([curve[0], { gamma: 2, lower: NaN, upper: null }]), 'line'), 2);
});

test('a control character in a label does not spoil the SVG', async (t) => {
  const { svg } = await renderFigure(JSON.stringify(sweepFigure(across(curve, 'env', ['a\u0001b', 'c']))));
  t.true(textsOf(svg).includes('a b'));
});

test('a failed point leaves a gap, and a panel counts the data sets that it rests on', async (t) => {
  const rows = [1, 2, 3, 4, 5].map((gamma) =>
    gamma === 3
      ? { gamma, datasets: 0, error: 'no luck' }
      : { gamma, datasets: 20, lower: -gamma, ciLower: -gamma - 1 },
  );
  Object.assign(rows[4], { datasets: 12, error: 'no luck' });
  const svg = await draw(rows, { show: 'lower' });
  t.deepEqual([countMarks(svg, 'line'), countMarks(svg, 'area')], [2, 2]);
  t.deepEqual(textsOf(svg).slice(-3), ['mean of 12 to 20 data sets', '1 point failed', '1 point partly failed']);
});

test('an estimator that no Δ affects is drawn in every panel, and a bound with no limit on Δ in its own', async (t) => {
  const [plain, unlimited] = [[{ estimator: 'fqe', lower: 0 }], across(curve, 'estimator', ['confounded-fqe'])];
  for (const deltas of [[2], [2, 4]]) {
    const rows = [...plain, ...unlimited, ...across(across(curve, 'estimator', ['lasting']), 'delta', deltas)];
    const svg = await draw(rows, { colour: 'estimator', show: 'lower' });
    t.is(textsOf(svg).filter((text) => text === 'Γ').length, deltas.length + 1);
    t.is(countMarks(svg, 'line'), 2 * (deltas.length + 1));
  }
});

test('equal curves are dashed so that each shows, and others are not', async (t) => {
  const dashes = async (rows) => new Set((await draw(rows)).match(/stroke-dasharray="[^"]+"/g)).size;
  const equal = across(curve, 'delta', [2, 4, 8]);
  t.is(await dashes(equal), 2);
  t.is(await dashes(equal.map((row) => ({ ...row, lower: -row.delta, upper: row.delta }))), 0);
});

test('long names on the axis are slanted, long numbers shortened, and fixed settings named', async (t) => {
  const rows = across([{ gamma: 57 / 13, estimator: 'lasting', lower: 0 }], 'env', [
    'toy',
    'ope-graph',
    'ope-mc',
    'ope-gridworld',
  ]);
  const svg = await draw(rows, { x: 'env' });
  t.regex(svg, /rotate\(310\)[^>]*>ope-gridworld/);
  t.true(textsOf(svg).includes('lasting, Γ = 4.385'));
});

test('a check of tightness draws its bound and its witness', async (t) => {
  const { bounds } = figuresOf(
    {},
    [{ estimator: ['tightness'], gamma: [1, 2], episodes: [Infinity] }],
    ['estimator', 'gamma'],
  );
  const rows = [1, 2].map((gamma) => ({ estimator: 'tightness', gamma, bound: -gamma, witnessValue: -1 }));
  const svg = await drawSvg(await bounds.spec(rows));
  t.is(countMarks(svg, 'line'), 2);
  t.true(textsOf(svg).includes('tightness: witness'));
});
