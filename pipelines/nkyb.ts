// The comparison with the bound of Namkoong, Keramati, Yadlowsky and Brunskill.
import { group } from 'd3-array';

import type { TransitionTable } from '../src/environments/mdp.js';
import { benchmarks, type EnvironmentSpec, makeEnvironment } from '../src/environments/spec.js';
import { percentileInterval, type ResampledRow, spreadFigure } from '../src/report/figures/paper.js';
import { bootstrap, type Cell, estimate, grid, simulate } from '../src/stages/index.js';
import { pipeline } from '../src/stages/pipeline.js';
import { confounded, distributions, logs, nominal, paperFigure, REPLICATES, rounded } from './shared.js';

/** Appendix Table 1 of Bruns-Smith (2021), at Γ = 2, 4 and 10. It is printed beside our results and feeds none. */
const TABLE_1: Readonly<Record<string, { nominal: number; nkyb: number[]; ours: number[] }>> = {
  toy: { nominal: 0.5207, nkyb: [0.3876, 0.2507, 0.0137], ours: [0.359, 0.1947, -0.0232] },
  'ope-graph': { nominal: 0.7008, nkyb: [0.4588, 0.2756, 0.0761], ours: [0.6001, 0.431, 0.0875] },
  'ope-mc': { nominal: -15.6941, nkyb: [-72.6004, -107.1074, -122.7673], ours: [-15.745, -15.9043, -16.2092] },
  'ope-gridworld': { nominal: -0.3588, nkyb: [-0.5207, -0.7072, -1.4157], ours: [-0.3922, -0.4277, -0.465] },
};

const TABLE_1_GAMMAS = [2, 4, 10];

function published(env: string, gamma: number): Record<string, number> {
  const { nominal, nkyb, ours } = TABLE_1[env];
  const column = TABLE_1_GAMMAS.indexOf(gamma);
  return { publishedNominal: nominal, publishedNkyb: nkyb[column], publishedOurs: ours[column] };
}

/** NKYB confounds only the first step, so the robust MDP that it is compared with does too. */
function againstNkyb(gamma: readonly number[], nkybGamma = gamma): Cell[] {
  return [
    nominal,
    ...grid({ estimator: 'robust-mdp', side: 'lower', p: 0.5, delta: Infinity, confoundedSteps: 1, gamma }),
    ...grid({ estimator: 'nkyb', side: 'lower', gamma: nkybGamma }),
  ];
}

export const nkybSpread = paperFigure({
  name: 'nkyb-spread',
  rows: logs.pipe(bootstrap({ replicates: REPLICATES }), estimate(againstNkyb([2, 4, 10])), distributions()),
  caption:
    `Appendix C.2. Lower bounds on ${REPLICATES} bootstrap replicates of one log: a box holds the middle half, its ` +
    'whiskers 95%, and dots the rest. NKYB multiplies importance ratios along an episode, so its spread grows ' +
    'with the horizon. A value above the nominal one cannot be a valid lower bound.',
  spec: spreadFigure,
});

export const nkybTables = pipeline({
  name: 'nkyb-tables',
  rows: confounded(benchmarks.map(padded)).pipe(
    simulate({ episodes: 200_000 }),
    bootstrap({ replicates: 100 }),
    estimate(({ facts }) => againstNkyb([facts.trueGamma, ...TABLE_1_GAMMAS], [facts.nkybGamma, ...TABLE_1_GAMMAS])),
    distributions(),
  ),
  captions: {
    'nkyb-true-gamma':
      'Our lower bound and NKYB’s with their intervals, each at the environment’s true Γ in its own model.',
    'nkyb-same-gamma': 'Our lower bound and NKYB’s at the same Γ, with their intervals and the published values.',
  },
  tables: {
    'nkyb-true-gamma': (rows) =>
      rounded(
        [...group(rows, ({ env }) => env!)].map(([env, own]) => {
          const [atTrue] = comparisons(own);
          return { env, gamma: atTrue.gamma, ...atTrue.results, nkybGamma: atTrue.nkybGamma };
        }),
      ),
    'nkyb-same-gamma': (rows) =>
      rounded(
        [...group(rows, ({ env }) => env!)].flatMap(([env, own]) =>
          comparisons(own)
            .slice(1)
            .map(({ gamma, results }) => ({ env, gamma, ...results, ...published(env, gamma) })),
        ),
      ),
  },
});

/** Pairs the two methods' rows for one environment: at their true Γ first, then at each of Table 1's. */
function comparisons(rows: readonly ResampledRow[]): { gamma: number; nkybGamma: number; results: object }[] {
  const [[fqe], nkyb, ours] = ['fqe', 'nkyb', 'robust-mdp'].map((name) =>
    rows.filter(({ estimator }) => estimator === name),
  );
  return ours.map((row, i) => {
    const results: Record<string, number | undefined> = {
      nominal: fqe.lower,
      nkyb: nkyb[i].lower,
      ours: row.lower,
    };
    for (const [name, resampled] of Object.entries({ nominal: fqe, nkyb: nkyb[i], ours: row })) {
      [results[`${name}CiLower`], results[`${name}CiUpper`]] = percentileInterval(resampled);
    }
    return { gamma: row.gamma!, nkybGamma: nkyb[i].gamma!, results };
  });
}

/**
 * The same environment with every episode run on to the horizon, acting in its terminal state for no reward. No value
 * changes, but NKYB multiplies in the importance ratios of those idle steps, as it does in the published table.
 */
export function padded(spec: EnvironmentSpec): EnvironmentSpec {
  const { transitions, rewards, start, terminal, ...task } = makeEnvironment(spec);
  const idling = (table: TransitionTable, stay: number): TransitionTable =>
    table.map((rows, state) =>
      terminal.includes(state) ? rows.map((row) => row.map((_, next) => (next === state ? stay : 0))) : rows,
    );
  return { ...task, mdp: { transitions: idling(transitions, 1), rewards: idling(rewards, 0), start } };
}
