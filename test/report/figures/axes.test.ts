import test from 'ava';

import { axisThrough } from '../../../src/report/figures/axes.js';
import { plotSpec } from '../../../src/report/figures/plot.js';
import { drawSvg } from '../../../src/report/figures/render.js';

const numberIn = (label) => Number(label.replaceAll(',', '').replace('−', '-'));
const placesIn = (svg) => [...svg.matchAll(/translate\(([^,]+),([^)]+)\)/g)].map(([, x, y]) => [Number(x), Number(y)]);
const groupsOf = (svg, kind) =>
  svg
    .split(`class="${kind}`)
    .slice(1)
    .map((rest) => rest.split('</g>')[0]);

for (const xs of [
  [1, 1.5, 2, 4],
  [1, 1.25, 1.5, 1.75],
  [1, 1.5, 2.5, 7.5, 15],
  [1.0001, 1.0002, 1.0004],
  [1, 2, 57 / 13],
  [-0.25, 0, 0.125, 1],
  [1e-7, 2.5e-6, 1e-4],
  [1500, 2250, 1_234_567],
]) {
  test(`on axes through ${xs.join(', ')}, each label is the value at its place`, async (t) => {
    const x = axisThrough('x', xs);
    const curves = [{ series: 'a', points: xs.map((value) => ({ x: value, y: value })) }];
    const layout = { series: [{ label: 'a', colour: 'red', dotSize: 16 }], width: 1000, height: 1000 };
    const svg = await drawSvg(plotSpec({ panels: [{ x, y: 'y', curves }], ...layout }));
    const dots = placesIn(groupsOf(svg, 'mark-symbol role-mark')[0]);
    const ticks = groupsOf(svg, 'mark-rule role-axis-tick').map(placesIn);
    const labels = groupsOf(svg, 'mark-text role-axis-label').map((group) =>
      [...group.matchAll(/>([^<]+)<\/text>/g)].map(([, label]) => numberIn(label)),
    );
    t.is(labels[0].length, x.ticks.length);
    t.true(labels[1].length > 2);
    // The first and last dots show where values lie, without asking the axis.
    for (const [axis, along] of [x.scale === 'log' ? Math.log : Number, Number].entries()) {
      const slope = (dots.at(-1)[axis] - dots[0][axis]) / (along(xs.at(-1)) - along(xs[0]));
      for (const [at, label] of labels[axis].entries()) {
        const place = dots[0][axis] + slope * (along(label) - along(xs[0]));
        t.true(Math.abs(place - ticks[axis][at][axis]) <= 0.501, `${label} stands at ${ticks[axis][at][axis]}`);
      }
    }
  });
}
