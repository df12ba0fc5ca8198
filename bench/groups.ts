// What ten groups add to the whole default analysis, from the command line.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { toCsv } from '../src/report/csv.js';
import { Draws, episodesOf, logistic } from './coverage/draws.js';
import { targetRow } from './measure.js';
import { MAIN, timed } from './timed-command.js';

const SIZES = [
  { fit: 'regression', episodes: 5000, steps: 1 },
  { fit: 'regression', episodes: 100_000, steps: 1 },
  { fit: 'regression', episodes: 2000, steps: 5 },
  { fit: 'pooled', episodes: 500, steps: 20 },
  { fit: 'tables', episodes: 20_000, steps: 5 },
];

export function* groupTargets(folder: string, only: RegExp): Generator<string[]> {
  for (const { fit, episodes, steps } of SIZES) {
    const work = `Ten groups: ${fit}, ${episodes} episodes of ${steps}`;
    if (!only.test(work)) continue;
    const draw = new Draws(['groups', work]);
    const rows = episodesOf(episodes, steps, (episode) => () => {
      const [x1, x2, x3] = draw.normals(3).map((own) => +own.toFixed(3));
      const action = draw.coin(logistic(Math.sign(x1)));
      const reward = (Math.sign(x1) + x2 + action * (episode % 10) * 0.15 + draw.normal()).toFixed(1);
      return { ward: `w${episode % 10}`, isHigh: +(x1 > 0), x1, x2, x3, action, reward };
    });
    writeFileSync(join(folder, 'groups.csv'), toCsv(Object.keys(rows[0]), rows));
    const columns = fit === 'tables' ? ['--state', 'ward,isHigh'] : ['--covariates', 'ward,x1,x2,x3'];
    const plain = [
      MAIN,
      'evaluate',
      'groups.csv',
      ...columns,
      '--fit',
      fit,
      '--episode-end',
      'terminal',
      '--policy',
      'always 1',
    ];
    const [subject, baseline] = [[...plain, '--by', 'ward'], plain].map((args) => timed(folder, args).time);
    yield targetRow(work, { subject, baseline, ratio: subject / baseline }, 1.3);
  }
}
