// `make coverage` runs the whole study. `node dist/bench/coverage/main.js [fresh|lasting] [SEED]` runs one hidden factor's
// half, or draws other worlds. Its tables go to artifacts/tables/coverage-study.
import { mkdirSync, writeFileSync } from 'node:fs';

import { rounded } from '../../pipelines/shared.js';
import { createEngine } from '../../src/engine/node/engine.js';
import { toCsv } from '../../src/report/csv.js';
import { measure, rowsPerPair } from './measure.js';
import { settings } from './settings.js';

const FOLDER = 'artifacts/tables/coverage-study';
const CONFOUNDED = [
  { gamma: 2, delta: Infinity },
  { gamma: 5, delta: Infinity },
  { gamma: 10, delta: Infinity },
  { gamma: 3, delta: 2 },
];
/** The two agree at Γ = 1. Costly settings get fewer logs. */
const HALVES = {
  fresh: {
    estimator: 'any-confounder',
    strengths: [{ gamma: 1, delta: Infinity }, ...CONFOUNDED],
    logsFor: ({ episodes, horizon }: Size) => (episodes * horizon < 20_000 ? 1000 : 500),
  },
  lasting: {
    estimator: 'lasting',
    strengths: CONFOUNDED,
    logsFor: ({ states, horizon }: Size) => (states * horizon < 100 ? 300 : 80),
  },
};

type Size = Record<'episodes' | 'states' | 'actions' | 'horizon', number>;

const [only, seed = 'coverage'] = process.argv.slice(2);
const engine = createEngine({ workers: 1 });
mkdirSync(FOLDER, { recursive: true });
for (const [hidden, { estimator, strengths, logsFor }] of Object.entries(HALVES)) {
  if (only && only !== hidden) continue;
  const rows: Record<string, unknown>[] = [];
  for (const setting of settings(seed)) {
    const { family, episodes, world } = setting;
    const { horizon } = world.objective;
    const size = { episodes, states: world.start.length, actions: world.policy[0].length, horizon };
    const logs = logsFor(size);
    const about = {
      family,
      ...size,
      clusters: world.clusters?.length,
      rowsPerPair: Math.round(rowsPerPair(setting)),
      logs,
    };
    const cells = strengths.map((strength) => ({ estimator, ...strength }));
    const measured = (await measure(setting, cells, { logs, seed, engine })).map(({ bounds, gain }, cell) => ({
      ...about,
      ...strengths[cell],
      ...bounds,
      gainCoverage: gain.coverage,
      gainWidth: gain.width,
    }));
    rows.push(...measured);
    const shown = measured.map(({ coverage, width }) => `${(100 * coverage).toFixed(1)}% (${width.toFixed(2)})`);
    console.log(`${hidden}, ${family}, ${episodes} episodes: ${shown.join(', ')}`);
    writeFileSync(`${FOLDER}/${hidden}.csv`, toCsv(Object.keys(rows[0]), rounded(rows, 3) as typeof rows));
  }
}
await engine.close();
