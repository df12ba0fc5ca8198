import type { Sign } from '../../../model/objective.js';
import type { Confounding } from '../problem.js';
import type { Rows } from '../selection.js';
import type { Backup } from './backup.js';
import { perActionBackup } from './binary.js';
import { perStateBackup } from './per-state.js';
import { PlainBackup } from './plain.js';
import { anyConfounderBackup } from './tilted.js';

/** Fills in the defaults, and the Γ or Δ that a method fixes. */
export function completed(confounding: Confounding): Required<Confounding> {
  const { method = 'any-confounder', gamma, delta = Infinity, p = 0.5, confoundedSteps = Infinity } = confounding;
  const { tolerance = 1e-9, maxSplits = 200 } = confounding;
  return {
    method,
    gamma: method === 'fqe' ? 1 : gamma,
    delta: method === 'confounded-fqe' ? Infinity : delta,
    p,
    confoundedSteps,
    tolerance,
    maxSplits,
  };
}

export function chooseBackup(rows: Rows, sign: Sign, confounding: Required<Confounding>): Backup {
  const { method, gamma, delta } = confounding;
  if (gamma === 1 || delta === 1 || rows.pair.length === 0) return new PlainBackup(rows, sign);
  if (method === 'robust-mdp') return perStateBackup(rows, sign, confounding, confounding);
  if (method === 'robust-mdp-per-action') return perActionBackup(rows, sign, confounding);
  return anyConfounderBackup(rows, sign, gamma, delta);
}
