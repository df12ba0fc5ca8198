// The table methods' intervals, on MDPs whose infinite-data bounds are known.
import { createEngine } from '../../src/engine/node/engine.js';
import { measure, rowsPerPair } from './measure.js';
import { settings } from './settings.js';

const SEED = 'coverage';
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

export async function* tableStudy(hidden: keyof typeof HALVES, only: RegExp): AsyncGenerator<object> {
  const { estimator, strengths, logsFor } = HALVES[hidden];
  const engine = createEngine({ workers: 1 });
  for (const setting of settings(SEED, only)) {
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
    yield* (await measure(setting, cells, { logs, seed: SEED, engine })).map(({ bounds, gain }, cell) => ({
      ...about,
      ...strengths[cell],
      ...bounds,
      gainCoverage: gain.coverage,
      gainWidth: gain.width,
    }));
  }
  await engine.close();
}
