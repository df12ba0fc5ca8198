// `make coverage` runs every study, and writes each one's table to artifacts/tables/coverage-study.
// `node dist/bench/coverage/main.js STUDY` runs one. With a PATTERN after that it only prints the matching worlds.
import { writeFileSync } from 'node:fs';

import { rounded } from '../../pipelines/shared.js';
import { toCsv } from '../../src/report/csv.js';
import { pooledStudy } from '../pooled/study.js';
import { rulesStudy } from '../rules/study.js';
import { gainStudy } from './gain-study.js';
import { HELD_OUT_WORLDS } from './held-out-worlds.js';
import { NULL_WORLDS } from './null-worlds.js';
import { questionStudy } from './question-study.js';
import { ownActionStudy } from './own-action-study.js';
import { tableStudy } from './table-study.js';

const STUDIES: Record<string, (only: RegExp) => AsyncIterable<object>> = {
  fresh: (only) => tableStudy('fresh', only),
  lasting: (only) => tableStudy('lasting', only),
  regression: (only) => gainStudy(NULL_WORLDS, only),
  'regression-held-out': (only) => gainStudy(HELD_OUT_WORLDS, only),
  pooled: pooledStudy,
  'own-action': ownActionStudy,
  questions: questionStudy,
  rules: rulesStudy,
};

const [chosen, pattern] = process.argv.slice(2);
for (const name of chosen ? [chosen] : Object.keys(STUDIES)) {
  const rows: Record<string, unknown>[] = [];
  for await (const row of STUDIES[name](new RegExp(pattern ?? ''))) {
    rows.push(...(rounded([row], 3) as typeof rows));
    console.log(name, JSON.stringify(rows.at(-1)));
    if (!pattern) writeFileSync(`artifacts/tables/coverage-study/${name}.csv`, toCsv(Object.keys(rows[0]), rows));
  }
}
