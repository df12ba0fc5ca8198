import { roomAbove, roomBelow } from '../../../model/odds.js';
import type { Sign } from '../../../model/objective.js';
import type { Rows } from '../selection.js';
import type { Backup, Tilts } from './backup.js';
import { tiltedBackup } from './tilted.js';

// The paper's robust MDP has a two-valued u with known prior p. Its only freedom in the logged policy is the transfer
// t = π(a|x)·(posterior − p) of each action, and the loss grows with the size of the transfer on either side of 0.

export interface BinaryConfounding {
  readonly gamma: number;
  readonly delta: number;
  readonly p: number;
}

/** How far an action's transfer can go below 0. For above, pass 1 − p. */
export function transferLimit(propensity: number, gamma: number, p: number): number {
  return Math.min(p * roomBelow(propensity, gamma), (1 - p) * roomAbove(propensity, gamma));
}

export function tiltsOfTransfers({ table, pair }: Rows, p: number, transfer: Float64Array): Tilts {
  return {
    prior: transfer.map(() => p),
    posterior: transfer.map((t, row) => Math.min(1, Math.max(0, p + t / table.propensity[pair[row]]))),
  };
}

/** (s,a)-rectangular: each action goes to the worse end of its own range. */
export function perActionBackup(rows: Rows, sign: Sign, confounding: BinaryConfounding): Backup {
  const { gamma, p } = confounding;
  const end = (direction: Sign): Float64Array =>
    Float64Array.from(
      rows.pair,
      (pair) => direction * transferLimit(rows.table.propensity[pair], gamma, direction < 0 ? p : 1 - p),
    );
  return worseEnd(rows, sign, confounding, [end(-1), end(1)], rows.pair);
}

/** The worse of two fixed sets of transfers, chosen at once for neighbouring rows that have the same `group`. */
export function worseEnd(
  rows: Rows,
  sign: Sign,
  { p, delta }: BinaryConfounding,
  ends: readonly [Float64Array, Float64Array],
  group: Int32Array,
): Backup {
  const backupAt = (end: number): Backup => tiltedBackup(rows, sign, tiltsOfTransfers(rows, p, ends[end]), delta);
  // Equally likely levels make the two ends mirror images.
  if (p === 0.5) return backupAt(0);
  const [first, second] = [backupAt(0), backupAt(1)];
  const other = new Float64Array(group.length);
  const worse = new Uint8Array(group.length);
  return {
    run(future, q) {
      first.run(future, q);
      second.run(future, other);
      for (let from = 0, to = 0; from < group.length; from = to) {
        let saving = 0;
        for (; to < group.length && group[to] === group[from]; to++) saving += rows.weight[to] * (q[to] - other[to]);
        for (let row = from; row < to; row++) {
          worse[row] = Number(saving > 0);
          if (saving > 0) q[row] = other[row];
        }
      }
      return 0;
    },
    tilts: () =>
      tiltsOfTransfers(
        rows,
        p,
        other.map((_, row) => ends[worse[row]][row]),
      ),
  };
}
