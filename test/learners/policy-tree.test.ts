import test from 'ava';
import { max, range, sum } from 'd3-array';

import { learnTree } from '../../src/learners/policy-tree/learn.js';
import { bestTree } from '../../src/learners/policy-tree/search.js';
import { conditionCount, totalScore } from '../../src/learners/policy-tree/tree.js';
import { randomStream } from '../../src/model/random.js';
import { near } from '../support/models.js';

/** Every set of codes that a condition may name, straight from the definition. */
function conditionsOf({ size, roundness }) {
  if (!roundness) return range(2 ** size).map((bits) => (code) => Boolean(bits & (1 << code)));
  return range(1, size + 1).flatMap((cut) => [true, false].map((blank) => (code) => (code === 0 ? blank : code < cut)));
}

function bruteForce(data, rows, depth) {
  const leaf = max(range(data.choices), (choice) => sum(rows, (row) => data.scores[row * data.choices + choice]));
  if (depth === 0 || rows.length === 0) return leaf;
  const totals = data.columns.flatMap((column) =>
    conditionsOf(column).map((holds) =>
      sum([true, false], (side) =>
        bruteForce(
          data,
          rows.filter((row) => holds(column.codes[row]) === side),
          depth - 1,
        ),
      ),
    ),
  );
  return Math.max(leaf, ...totals);
}

const depthOf = (tree) => (typeof tree === 'number' ? 0 : 1 + Math.max(depthOf(tree.yes), depthOf(tree.no)));

test('the search equals brute force, on numbers, categories and blanks', (t) => {
  const random = randomStream(['policy tree']);
  const below = (count) => Math.floor(count * random.double());
  for (const trial of range(160)) {
    const depth = trial % 16 === 0 ? 3 : trial % 3;
    const [rows, choices] = [1 + below(30), 2 + below(3)];
    const columns = range(1 + below(depth === 3 ? 2 : 3)).map(() => {
      const [size, first] = [2 + below(depth === 3 ? 3 : 4), below(2)];
      const codes = Uint8Array.from(range(rows), () => first + below(size - first));
      return { codes, size, roundness: below(2) ? [] : undefined };
    });
    // Whole scores make ties.
    const scores = Float64Array.from(range(rows * choices), () => (trial % 2 ? below(3) : random.double() - 0.5));
    const data = { columns, choices, scores };
    const tree = bestTree(data, depth);
    t.true(depthOf(tree) <= depth);
    near(t, totalScore(tree, data), bruteForce(data, range(rows), depth), 1e-9);
  }
});

/** Two numbers of 20 codes, whose cut below code 11 is round, and a category of 12 levels. Choice 1 earns `effect`. */
function scored(name, effect, noise = 1, count = 3000) {
  const random = randomStream(['scored', name]);
  const columns = [20, 20, 12].map((levels) => ({
    codes: Uint8Array.from(range(count), () => 1 + Math.floor(levels * random.double())),
    size: levels + 1,
    roundness: levels === 20 ? range(21).map((code) => +(code === 11)) : undefined,
  }));
  const scores = new Float64Array(2 * count);
  for (const row of range(count))
    scores[2 * row + 1] = effect(...columns.map(({ codes }) => codes[row])) + noise * 3.46 * (random.double() - 0.5);
  return { columns, choices: 2, scores };
}

const chosenCodes = ({ holds, yes }) => range(1, holds.length).filter((code) => holds[code] === +(yes === 1));

test('noise seldom earns a condition, and a harmful choice never leaves the default', (t) => {
  const trees = range(20).map((trial) =>
    learnTree(
      scored(trial, (x) => (x < 11 ? 0.5 : -0.5)),
      2,
    ),
  );
  t.true(trees.filter((tree) => conditionCount(tree) === 1).length >= 18);
  t.is(
    learnTree(
      scored('harm', () => -0.3),
      3,
    ),
    0,
  );
});

test('a notch takes two conditions, and so needs a greater lead than one does', (t) => {
  // With 20 codes, one condition needs 2 standard errors and two need 2.4. A notch of n rows leads by about √n.
  const notched = (rows) => {
    const codes = Uint8Array.from(range(1000), (row) => (row < rows ? 10 : row % 2 ? 5 : 15));
    const scores = Float64Array.from(range(2000), (at) => (at % 2 === 0 ? 0 : at < 2 * rows ? -1 : 1));
    return learnTree({ columns: [{ codes, size: 21, roundness: range(21) }], choices: 2, scores }, 2);
  };
  t.is(notched(5), 1);
  t.is(conditionCount(notched(9)), 2);
});

test('a cut moves to a round place only if that costs nothing real', (t) => {
  const fading = (zero, noise) =>
    learnTree(
      scored('fading', (x) => (zero - x) / 10, noise),
      1,
    );
  t.deepEqual(chosenCodes(fading(11.1, 0.3)), range(1, 11));
  t.deepEqual(chosenCodes(fading(11.1, 0)), range(1, 12));
  t.deepEqual(chosenCodes(fading(15.5, 0.3)), range(1, 16));
});

test('many levels are parted by their scores', (t) => {
  const tree = learnTree(
    scored('levels', (_x, _y, level) => (level % 3 ? -0.5 : 0.5)),
    1,
  );
  t.deepEqual(chosenCodes(tree), [3, 6, 9, 12]);
});

test('a budget is spent where it gains most, and is filled even where the gain is even', (t) => {
  for (const effect of [(x) => 2 - x / 10, () => 1]) {
    const data = scored('budget', effect, 0.3);
    const ownCosts = data.scores.map((_, at) => (at % 2) / 3000);
    const costs = { ...data, scores: ownCosts };
    const tree = learnTree(data, 2, { costs, ownCosts, limit: 0.32 });
    const share = totalScore(tree, costs);
    t.true(share <= 0.32 && share > 0.27, String(share));
    // Six codes of the first number are 30% of the rows.
    t.true(totalScore(tree, data) / 3000 > 0.95 * sum(range(1, 7), (x) => effect(x) / 20));
  }
});
