import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

import { pairProgram } from '../src/methods/tables/pair-programs.js';
import { benchmarks, makeEnvironment } from '../src/environments/spec.js';
import type { ConfoundedEnvironment } from '../src/environments/mdp.js';
import { populationModel } from '../src/environments/population.js';
import { confoundEnvironment } from '../src/environments/transformations.js';
import { bound } from '../src/methods/tables/bounds.js';
import { linearSolver } from '../src/methods/linear-program.js';
import type { Objective } from '../src/model/objective.js';
import { completed, type Confounding, NO_CONFOUNDING } from '../src/methods/tables/problem.js';
import { branchesOf, STATE_OFFSET } from '../src/methods/tables/branches.js';
import { witness } from '../src/methods/tables/witness.js';
import { openFile } from '../src/commands/open-file.js';
import { readTable } from '../src/input/table.js';
import { decisionRule, type Policy, stationaryPolicy } from '../src/model/policy.js';
import type { Model } from '../src/model/table.js';
import { duration, milliseconds, sideBySide, targetRow, times } from './measure.js';

export const SEPSIS = fileURLToPath(new URL('../../../shared/data/icu-sepsis/', import.meta.url));

interface Problem {
  readonly model: Model;
  readonly policy: Policy;
  readonly objective: Objective;
}

export const confoundedBenchmarks = (): ConfoundedEnvironment[] =>
  benchmarks.map(makeEnvironment).map(confoundEnvironment);

function problemOf(environment: ConfoundedEnvironment): Problem {
  return {
    model: populationModel(environment),
    policy: stationaryPolicy(environment.evaluation),
    objective: environment,
  };
}

/** A whole recursion, so that set-up and the cold first step are charged to the steps too. */
function lower({ model, policy, objective }: Problem, confounding: Confounding): () => number {
  return () => bound(model, policy, objective, confounding, 'lower').value;
}

export async function* kernelTargets(): AsyncGenerator<string[]> {
  if (existsSync(SEPSIS)) yield* sepsisTargets();
  else yield ['ICU-Sepsis: skipped, as ../shared/data is absent', '', '', '', '', ''];
  const gridworld = problemOf(confoundedBenchmarks()[3]);
  const robust = (method: Confounding['method']): (() => number) => lower(gridworld, { method, gamma: 4, delta: 10 });
  const pairing = await sideBySide(robust('robust-mdp'), robust('robust-mdp-per-action'));
  yield targetRow(
    's-rectangular step on ope-gridworld to 1e-9, against (s,a)-rectangular',
    pairing,
    20,
    gridworld.objective.horizon,
  );
}

async function* sepsisTargets(): AsyncGenerator<string[]> {
  const { model } = await readTable(openFile(`${SEPSIS}transitions.csv`), openFile(`${SEPSIS}initial.csv`));
  const [{ stateStart, action }] = model.tables;
  const uniform = decisionRule(model.stateCount, (state) => {
    const seen = [...action.subarray(stateStart[state], stateStart[state + 1])];
    return seen.map((choice) => [choice, 1 / seen.length] as const);
  });
  const problem = { model, policy: { rules: [uniform] }, objective: { horizon: 50, discount: 1 } };
  const { horizon } = problem.objective;
  const plain = tunedFqe(problem);
  const nominal = lower(problem, NO_CONFOUNDING)();
  if (Math.abs(plain() - nominal) > 1e-12) throw new Error('the baseline does not compute FQE');
  const [endless, finite] = [{ gamma: 2 }, { gamma: 2, delta: 2 }];
  yield targetRow(
    'Confounded-FQE step on ICU-Sepsis, against tuned FQE',
    await sideBySide(lower(problem, endless), plain),
    2.5,
    horizon,
  );
  yield targetRow('The same with Δ = 2', await sideBySide(lower(problem, finite), plain), 4, horizon);

  const solver = await sideBySide(await solverStep(problem, endless), lower(problem, endless), 3);
  const speedUp = solver.ratio * horizon;
  const verdict = speedUp >= 50 ? 'met' : 'missed';
  yield [
    'The same step, against a glpk.js LP for each pair',
    duration(solver.baseline / horizon),
    duration(solver.subject),
    `${times(speedUp)} faster`,
    'at least 50× faster',
    verdict,
  ];

  const search = { method: 'robust-mdp', gamma: 2, delta: 2, tolerance: 1e-3 } as const;
  const certified = lower(problem, search)();
  const close = bound(
    model,
    problem.policy,
    problem.objective,
    { ...search, tolerance: 1e-6, maxSplits: 5000 },
    'lower',
  );
  const slack = (100 * (close.value + close.gap! - certified)) / (nominal - certified);
  const work = `s-rectangular bound on ICU-Sepsis, within ${slack.toPrecision(2)}% of the loss, against any-confounder`;
  yield targetRow(work, await sideBySide(lower(problem, search), lower(problem, finite), 3), slack <= 0.1 ? 50 : 0);
}

/** FQE of the uniform policy as a bare sparse product, unrolled so that additions do not wait for each other. */
function tunedFqe({ model, objective }: Problem): () => number {
  const [table] = model.tables;
  const { stateStart } = table;
  const { pairStart, slot, mass, meanReward } = branchesOf(table);
  const step = (future: Float64Array, values: Float64Array): void => {
    for (let state = 0; state < model.stateCount; state++) {
      let [a, b, c, d] = [0, 0, 0, 0];
      for (let pair = stateStart[state]; pair < stateStart[state + 1]; pair++) a += meanReward[pair];
      const end = pairStart[stateStart[state + 1]];
      let i = pairStart[stateStart[state]];
      for (; i + 3 < end; i += 4) {
        a += mass[i] * future[slot[i]];
        b += mass[i + 1] * future[slot[i + 1]];
        c += mass[i + 2] * future[slot[i + 2]];
        d += mass[i + 3] * future[slot[i + 3]];
      }
      for (; i < end; i++) a += mass[i] * future[slot[i]];
      values[state + STATE_OFFSET] = (a + b + c + d) / (stateStart[state + 1] - stateStart[state]);
    }
  };
  return () => {
    let [future, values] = [
      new Float64Array(model.stateCount + STATE_OFFSET),
      new Float64Array(model.stateCount + STATE_OFFSET),
    ];
    for (let left = objective.horizon; left > 0; left--) {
      step(future, values);
      [future, values] = [values, future];
    }
    return model.start.reduce((sum, chance, state) => sum + chance * future[state + STATE_OFFSET], 0);
  };
}

/** One step's programs, built beforehand so that only solving them is timed. */
async function solverStep({ model, policy, objective }: Problem, confounding: Confounding): Promise<() => void> {
  const minimise = await linearSolver();
  const [table] = model.tables;
  const programs = witness(model, policy, objective, confounding).pairs.map((pair) => {
    const values = Array.from(
      table.next.subarray(table.pairStart[pair.pair], table.pairStart[pair.pair + 1]),
      Math.sin,
    );
    return pairProgram(table, pair, values, completed(confounding)).program;
  });
  return () => programs.forEach((program) => minimise(program));
}

/** The seconds for a step that Bruns-Smith (2021) reports in appendix B.4, on a laptop with Gurobi. */
const PUBLISHED = [
  ['FQE', 'fqe', [0.2, 0.2, 0.7, 0.3]],
  ['Confounded FQE', 'confounded-fqe', [0.2, 0.2, 1.2, 0.8]],
  ['Robust MDP', 'robust-mdp', [0.1, 0.3, 1.6, 2.2]],
] as const;

export async function* stepTimes(): AsyncGenerator<string[]> {
  const problems = confoundedBenchmarks().map(problemOf);
  for (const [name, method, published] of PUBLISHED) {
    const cells: string[] = [name];
    for (const [index, problem] of problems.entries()) {
      const time = await milliseconds(lower(problem, { method, gamma: 4, delta: 10 }));
      cells.push(`${duration(time / problem.objective.horizon)} (${published[index]} s)`);
    }
    yield cells;
  }
}
