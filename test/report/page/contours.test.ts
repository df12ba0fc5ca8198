import test from 'ava';
import { contour, frontierPath, roundLevels } from '../../../src/report/page/contours.js';

const AXIS = [0, 0.5, 1];
const plane = { xs: AXIS, ys: AXIS, values: AXIS.map((x) => AXIS.map((y) => -2 * x - y)) };

test('a plane’s contour is its straight line, from the top edge to the right', (t) => {
  t.deepEqual(contour(plane, -2.25), [
    { x: 0.625, y: 1 },
    { x: 0.875, y: 0.5 },
    { x: 1, y: 0.25 },
  ]);
});

test('a level that the surface never crosses has no contour', (t) => {
  t.deepEqual([contour(plane, 1), contour(plane, -4)], [[], []]);
});

test('levels are round, at any scale, and a flat surface has none', (t) => {
  t.deepEqual(roundLevels(0.37, 0.86), [0.4, 0.5, 0.6, 0.7, 0.8]);
  t.deepEqual(roundLevels(-9e6, 1e5), [-8e6, -6e6, -4e6, -2e6, 0]);
  t.deepEqual([roundLevels(0, 0), roundLevels(5, 5 + 1e-14)], [[], []]);
});

test('the frontier passes through the exact tipping points, and drops interpolated ones that contradict them', (t) => {
  const frontier = [
    { delta: 16 / 9, gamma: Infinity },
    { delta: 4, gamma: 4 },
    { delta: Infinity, gamma: 2 },
  ];
  const interpolated = [
    { x: 0.3, y: 1 },
    { x: 0.6, y: 0.6 },
    { x: 0.8, y: 0.4 },
    { x: 1, y: 0.2 },
  ];
  t.deepEqual(frontierPath(frontier, { gamma: [1, 16] }, interpolated), [
    { x: 0.25, y: 1 },
    { x: 0.5, y: 0.5 },
    { x: 0.8, y: 0.4 },
    { x: 1, y: 0.4 },
  ]);
});
