import test from 'ava';

import { categoryColumn } from '../../src/learners/columns.js';
import { findPositivityViolations } from '../../src/learners/positivity.js';
import { gaussianData } from './support.js';

/** The shares of the rows that are rightly and wrongly put in a void, and wrongly left out. */
function judged(seed, chanceAt) {
  const { x, random, columns } = gaussianData(seed, 3000, 8);
  const happened = Uint8Array.from(x, (values, row) => +(random.double() < chanceAt(values, row)));
  const found = findPositivityViolations([...columns, categoryColumn(x.map((_, row) => row % 20))], happened);
  const share = (isFound, isTrue) =>
    x.filter((values, row) => !!found[row] === isFound && (chanceAt(values, row) === 0) === isTrue).length / x.length;
  return { right: share(true, true), wrong: share(true, false), missed: share(false, true) };
}

for (const [name, isEmpty] of Object.entries({
  'the end of a number': ([a]) => a > 1.5,
  'a level': (_, row) => row % 20 === 3,
  'a corner of two numbers': ([a, b]) => a > 0.5 && b < 0,
})) {
  test(`${name} is found`, (t) => {
    const { right, wrong, missed } = judged(name, (values, row) => (isEmpty(values, row) ? 0 : 0.4));
    // It may take in the bin at its edge, which holds an eightieth of the rows.
    t.true(missed < right / 5 && wrong < 1 / 80, JSON.stringify({ right, wrong, missed }));
  });
}

test('neither a smooth tail nor a rare event is a void', (t) => {
  for (let seed = 0; seed < 10; seed++) {
    t.is(judged(seed, ([a, b]) => 1 / (1 + Math.exp(a + b / 2))).wrong, 0);
    t.is(judged(seed, () => 0.005).wrong, 0);
  }
});
