import test from 'ava';
import { curveFigure } from '../../../src/report/figures/curves.js';
import { axisThrough } from '../../../src/report/figures/panels.js';
import { renderFigure } from '../../../src/report/figures/render.js';

test('the y axis hugs the data, and close reference lines get labels a line apart', async (t) => {
  const references = [-16, -17.99, -18].map((value, i) => ({ label: `line ${i}`, value }));
  const points = [1, 2].map((x) => ({ x, y: -17 }));
  const panel = { x: axisThrough('x', [1, 2]), yTitle: 'y', curves: [{ series: 'a', points }], references };
  const { svg } = await renderFigure(
    curveFigure([panel], { series: [{ label: 'a', colour: 'red' }], height: 220 }),
    [],
  );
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
