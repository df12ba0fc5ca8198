import { exported, type FunctionRef } from '../engine/modules.js';
import type { Labels } from './row.js';

export interface BuiltIn {
  readonly fn: FunctionRef;
  /** The parameters that change its result. Cells that differ only in others are computed once. */
  readonly parameters: readonly string[];
  readonly fixed?: Labels;
}

// Each family has its own module, so that editing one leaves the results of the others fresh.
const own = (name: string): FunctionRef => exported(new URL(`./estimators/${name}.js`, import.meta.url));
const RECURSION = own('recursion');

const QUESTION = ['policy', 'horizon', 'discount', 'minCount'];
const GAMMA = [...QUESTION, 'side', 'gamma', 'confoundedSteps'];
const BINARY = [...GAMMA, 'delta', 'p'];
const SEARCH = ['tolerance', 'maxSplits'];

export const BUILT_IN = {
  fqe: { fn: RECURSION, parameters: [...QUESTION, 'side'], fixed: { method: 'fqe', gamma: 1 } },
  'confounded-fqe': { fn: RECURSION, parameters: GAMMA, fixed: { method: 'confounded-fqe' } },
  'any-confounder': { fn: RECURSION, parameters: [...GAMMA, 'delta'], fixed: { method: 'any-confounder' } },
  'robust-mdp': { fn: RECURSION, parameters: [...BINARY, ...SEARCH], fixed: { method: 'robust-mdp' } },
  'robust-mdp-per-action': { fn: RECURSION, parameters: BINARY, fixed: { method: 'robust-mdp-per-action' } },
  nkyb: { fn: own('nkyb'), parameters: ['policy', 'horizon', 'discount', 'side', 'gamma'] },
  'steady-state': { fn: own('steady-state'), parameters: ['policy', 'minCount', 'side', 'gamma', 'delta'] },
  tightness: {
    fn: own('tightness'),
    parameters: [...QUESTION, 'gamma', 'delta', 'p', ...SEARCH],
    fixed: { method: 'robust-mdp' },
  },
} satisfies Record<string, BuiltIn>;

export type EstimatorName = keyof typeof BUILT_IN;
