import type { GLPK } from 'glpk.js/node';

import { InputError } from '../model/errors.js';

export interface Interval {
  readonly low: number;
  readonly high: number;
}

export interface Constraint extends Interval {
  readonly terms: readonly (readonly [variable: number, coefficient: number])[];
}

export interface LinearProgram {
  readonly cost: readonly number[];
  readonly variables: readonly Interval[];
  readonly constraints: readonly Constraint[];
}

export type Minimise = (program: LinearProgram) => { value: number; solution: number[] };

let loaded: Promise<GLPK> | undefined;

async function loadGlpk(): Promise<GLPK> {
  const { default: start } = await import('glpk.js/node');
  // The "browser" field of package.json puts an empty module in its place.
  if (typeof start === 'function') return start();
  throw new InputError(
    'Verifying and the steady-state bound need GLPK, which only runs outside a browser. Use the command.',
  );
}

/** GLPK's simplex method, loaded on first use. */
export async function linearSolver(): Promise<Minimise> {
  const glpk = await (loaded ??= loadGlpk());
  const limits = ({ low, high }: Interval): { type: number; lb: number; ub: number } => {
    // GLPK refuses a range that rounding has turned inside out.
    if (high <= low && low - high < 1e-12) return { type: glpk.GLP_FX, lb: low, ub: low };
    if (low > -Infinity) return { type: high < Infinity ? glpk.GLP_DB : glpk.GLP_LO, lb: low, ub: high };
    return { type: high < Infinity ? glpk.GLP_UP : glpk.GLP_FR, lb: low, ub: high };
  };
  return ({ cost, variables, constraints }) => {
    const { result } = glpk.solve(
      {
        name: 'program',
        objective: {
          direction: glpk.GLP_MIN,
          name: 'cost',
          vars: cost.map((coef, variable) => ({ name: `x${variable}`, coef })),
        },
        subjectTo: constraints.map((constraint, index) => ({
          name: `c${index}`,
          vars: constraint.terms.map(([variable, coef]) => ({ name: `x${variable}`, coef })),
          bnds: limits(constraint),
        })),
        bounds: variables.map((interval, variable) => ({ name: `x${variable}`, ...limits(interval) })),
      },
      // The presolver has returned wrong optima on these programs.
      { msglev: glpk.GLP_MSG_OFF, presol: false },
    );
    if (result.status !== glpk.GLP_OPT) throw new Error(`GLPK found no optimum (status ${result.status})`);
    return { value: result.z, solution: cost.map((_, variable) => result.vars[`x${variable}`]) };
  };
}
