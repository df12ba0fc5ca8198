import test from 'ava';
import { axisThrough } from '../../../src/report/figures/axes.js';
import { spreadApart } from '../../../src/report/figures/marks.js';
import { plotSpec } from '../../../src/report/figures/plot.js';
import { drawSvg } from '../../../src/report/figures/render.js';

test('the y axis hugs the data, and close reference lines get labels a line apart', async (t) => {
  const references = [-16, -17.99, -18].map((value, i) => ({ label: `line ${i}`, value }));
  const points = [1, 2].map((x) => ({ x, y: -17 }));
  const panel = { x: axisThrough('x', [1, 2]), y: 'y', curves: [{ series: 'a', points }], references };
  const svg = await drawSvg(plotSpec({ panels: [panel], series: [{ label: 'a', colour: 'red' }], height: 220 }));
  const [top, near, bottom] = [...svg.matchAll(/translate\([\d.]+,([\d.]+)\)"[^>]*>line \d/g)].map(([, y]) =>
    Number(y),
  );
  t.is(Math.round(bottom - near), 12);
  t.is(Math.round((near + bottom) / 2 - top - 0.5), 199);
});

test('an axis keeps its ends, and only the ticks that have room for a label', (t) => {
  t.like(axisThrough('Γ', [1, 1.1, 1.25, 1.5, 2, 9, 10]), { scale: 'log', ticks: [1, 1.5, 2, 10] });
  t.like(axisThrough('p', [0, 0.5, 1]), { scale: 'linear', ticks: [0, 0.5, 1] });
});

test('labels that are far apart stay put', (t) => {
  t.deepEqual(spreadApart([0, 20, 45], 10), [0, 20, 45]);
});

test('crowded labels part evenly, pushing their neighbours only when they must', (t) => {
  t.deepEqual(spreadApart([50, 50, 100], 10), [45, 55, 100]);
  t.deepEqual(spreadApart([38, 50, 50], 10), [36, 46, 56]);
});
