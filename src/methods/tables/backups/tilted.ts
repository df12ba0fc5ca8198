import type { Sign } from '../../../model/objective.js';
import { branchesOf } from '../branches.js';
import type { Rows } from '../selection.js';
import type { Knapsack, Tilts } from './backup.js';
import { PartitionFill } from './partition-fill.js';
import { BranchFill } from './branch-fill.js';

/** From this many outcomes to a branch, moving cuts in the branches beats passing over the outcomes. */
const LONG_BRANCH = 12;

/** The worst case for given tilts: one knapsack a row. */
export function tiltedBackup(rows: Rows, sign: Sign, tilts: Tilts, delta: number): Knapsack {
  const hasLongBranches = rows.table.reward.length >= LONG_BRANCH * branchesOf(rows.table).slot.length;
  return new (hasLongBranches ? BranchFill : PartitionFill)(rows, sign, tilts, delta);
}

/**
 * The worst confounder of any size and distribution has two levels, with posterior 1/(1+Γ) on the one that makes the
 * action least likely. At Δ = ∞ this is the paper's confounded FQE.
 */
export function anyConfounderTilts({ pair, table }: Rows, gamma: number): Tilts {
  const w = 1 / (1 + gamma);
  const posterior = new Float64Array(pair.length).fill(w);
  const prior = new Float64Array(pair.length);
  for (let row = 0; row < pair.length; row++) prior[row] = w + (1 - table.propensity[pair[row]]) * (1 - 2 * w);
  return { prior, posterior };
}
