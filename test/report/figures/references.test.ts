import test from 'ava';
import { spreadApart } from '../../../src/report/figures/references.js';

test('labels that are far apart stay put', (t) => {
  t.deepEqual(spreadApart([0, 20, 45], 10), [0, 20, 45]);
});

test('crowded labels part evenly, pushing their neighbours only when they must', (t) => {
  t.deepEqual(spreadApart([50, 50, 100], 10), [45, 55, 100]);
  t.deepEqual(spreadApart([38, 50, 50], 10), [36, 46, 56]);
});
