// The tree search alone, and the whole of `improve` beside `evaluate` on the same log.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from 'd3-array';

import { bestTree } from '../../src/learners/policy-tree/search.js';
import type { ScoredRows } from '../../src/learners/policy-tree/tree.js';
import { toCsv } from '../../src/report/csv.js';
import { Draws } from '../coverage/draws.js';
import { duration, milliseconds, sideBySide, targetRow } from '../measure.js';
import { MAIN, timed } from '../timed-command.js';
import { logOf } from './world.js';
import { DEVELOPMENT_WORLDS } from './worlds.js';

const SEARCH_MILLISECONDS = 250;

/** 10 columns of 100 cuts, and 3 choices. */
function scoredRows(rows: number): ScoredRows {
  const draw = new Draws(['tree search']);
  const columns = range(10).map(() => ({
    codes: Uint8Array.from(range(rows), () => 1 + Math.floor(101 * draw.uniform())),
    size: 102,
    roundness: [],
  }));
  return { columns, choices: 3, scores: Float64Array.from(draw.normals(3 * rows)) };
}

export async function* ruleTargets(folder: string): AsyncGenerator<string[]> {
  const [usual, large, huge] = [10_000, 100_000, 1_000_000].map(scoredRows).map((data) => () => bestTree(data, 2));
  const time = await milliseconds(usual);
  const result = time < SEARCH_MILLISECONDS ? 'met' : 'missed';
  yield [
    'Search at depth 2: 10,000 rows, 10 columns, 3 choices, 100 cuts',
    duration(time),
    '',
    '',
    `under ${duration(SEARCH_MILLISECONDS)}`,
    result,
  ];
  yield targetRow('The same on 1,000,000 rows, against 100,000', await sideBySide(huge, large, 3), 10);

  for (const [pattern, episodes] of [
    [/ten columns/, 6000],
    [/ten columns/, 200_000],
    [/cost now/, 6000],
  ] as const) {
    const world = DEVELOPMENT_WORLDS.find(({ name }) => pattern.test(name))!;
    const log = logOf({ ...world, episodes }, 0);
    writeFileSync(join(folder, 'rules.csv'), toCsv(Object.keys(log[0]), log));
    const flags = ['rules.csv', '--covariates', '*', '--episode-end', 'terminal'];
    const subject = timed(folder, [MAIN, 'improve', ...flags, '--gamma', '1.2']).time;
    const baseline = timed(folder, [MAIN, 'evaluate', ...flags, '--policy', world.best!]).time;
    const work = `\`improve\` against \`evaluate\`: ${episodes.toLocaleString('en')} episodes of ${world.steps ?? 1}`;
    yield targetRow(work, { subject, baseline, ratio: subject / baseline }, 2);
  }
}
