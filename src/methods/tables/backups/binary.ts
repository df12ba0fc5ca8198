// The paper's robust MDP has a two-valued u with known prior p. Its only freedom in the logged policy is the transfer
// t = π(a|x)·(posterior − p) of each action, and the loss grows with the size of the transfer on either side of 0.
//
// s-rectangular: a state's transfers must add up to 0, since its actions' probabilities add up to 1.
// (s,a)-rectangular: each action stands alone.
import type { Sign } from '../../../model/objective.js';
import { roomAbove, roomBelow } from '../../../model/odds.js';
import type { Confounding } from '../problem.js';
import type { Rows } from '../selection.js';
import type { Backup, Knapsack, Tilts } from './backup.js';
import { type ActionGroup, Roofs } from './roofs.js';
import { SortedRows } from './sorted-rows.js';
import { tiltedBackup } from './tilted.js';
import { TransferSearch } from './transfer-search.js';

/** How far an action's transfer can go below 0 and above it. */
export function transferLimits(
  propensity: number,
  { gamma, p }: Required<Confounding>,
): { below: number; above: number } {
  const [down, up] = [roomBelow(propensity, gamma), roomAbove(propensity, gamma)];
  return { below: Math.min(p * down, (1 - p) * up), above: Math.min((1 - p) * down, p * up) };
}

export class BinaryBackup implements Backup {
  private readonly transfers: Float64Array;
  /** Groups with one free transfer, whose loss is greatest at an end of its range. */
  private readonly segments: readonly ActionGroup[];
  private readonly ends: { transfers: Float64Array; backup: Knapsack; q: Float64Array }[] = [];
  /** The other groups need a search. */
  private readonly searched: readonly Roofs[];
  private readonly search: TransferSearch;

  constructor(
    private readonly rows: Rows,
    sign: Sign,
    private readonly confounding: Required<Confounding>,
  ) {
    const { p, delta, tolerance, maxSplits } = confounding;
    const groups = actionGroups(rows, confounding);
    this.transfers = new Float64Array(rows.pair.length);
    this.segments = groups.filter(isSegment);
    // Equally likely levels make the two ends mirror images.
    const directions: Sign[] = this.segments.length === 0 ? [] : p === 0.5 ? [-1] : [-1, 1];
    for (const direction of directions) {
      const transfers = segmentEnds(this.segments, direction, rows.pair.length);
      const backup = tiltedBackup(rows, sign, this.tiltsOf(transfers), delta);
      this.ends.push({ transfers, backup, q: new Float64Array(transfers.length) });
    }
    let sorted: SortedRows | undefined;
    this.searched = groups
      .filter((group) => !isSegment(group))
      .map((group) => new Roofs(group, (sorted ??= new SortedRows(rows, sign, delta)), p));
    this.search = new TransferSearch(tolerance, maxSplits);
  }

  get tilts(): Tilts {
    return this.tiltsOf(this.transfers);
  }

  run(future: Float64Array, q: Float64Array): number {
    for (const end of this.ends) end.backup.run(future, end.q);
    for (const segment of this.segments) this.takeWorseEnd(segment, q);
    let largestGap = 0;
    for (const roofs of this.searched) largestGap = Math.max(largestGap, this.takeSearched(roofs, future, q));
    return largestGap;
  }

  private takeWorseEnd({ firstRow, actions }: ActionGroup, q: Float64Array): void {
    const first = this.ends[0];
    const last = this.ends[this.ends.length - 1];
    let saving = 0;
    for (let row = firstRow; row < firstRow + actions.length; row++) {
      saving += this.rows.weight[row] * (first.q[row] - last.q[row]);
    }
    const worse = saving > 0 ? last : first;
    for (let row = firstRow; row < firstRow + actions.length; row++) {
      q[row] = worse.q[row];
      this.transfers[row] = worse.transfers[row];
    }
  }

  /** Returns the search's gap. Every action carries a share of it, so that the state's value is on the certified side. */
  private takeSearched(roofs: Roofs, future: Float64Array, q: Float64Array): number {
    const { search } = this;
    const { firstRow, actions } = roofs.group;
    for (let action = 0; action < actions.length; action++) roofs.rows.sort(firstRow + action, future);
    search.solve(roofs);
    const gap = search.bound - search.attained;
    for (let action = 0, row = firstRow; action < actions.length; action++, row++) {
      q[row] = roofs.rows.mean[row] - (search.losses[action] + gap / actions.length) / this.rows.weight[row];
      this.transfers[row] = search.transfers[action];
    }
    return gap;
  }

  private tiltsOf(transfers: Float64Array): Tilts {
    const { table, pair } = this.rows;
    const { p } = this.confounding;
    return {
      prior: new Float64Array(pair.length).fill(p),
      posterior: transfers.map((t, row) => Math.min(1, Math.max(0, p + t / table.propensity[pair[row]]))),
    };
  }
}

function actionGroups({ table, pair, state, weight }: Rows, confounding: Required<Confounding>): ActionGroup[] {
  const actions = [...pair].map((own, row) => {
    const { below, above } = transferLimits(table.propensity[own], confounding);
    return { propensity: table.propensity[own], weight: weight[row], below, above };
  });
  if (confounding.method === 'robust-mdp-per-action') {
    return actions.map((action, row) => ({
      firstRow: row,
      actions: [action],
      slackBelow: Infinity,
      slackAbove: Infinity,
    }));
  }
  const isChosen = new Set(pair);
  const groups: ActionGroup[] = [];
  for (let firstRow = 0, row = 0; firstRow < pair.length; firstRow = row) {
    while (row < pair.length && state[row] === state[firstRow]) row++;
    let [slackBelow, slackAbove] = [0, 0];
    for (let other = table.stateStart[state[firstRow]]; other < table.stateStart[state[firstRow] + 1]; other++) {
      if (isChosen.has(other)) continue;
      const { below, above } = transferLimits(table.propensity[other], confounding);
      slackBelow += below;
      slackAbove += above;
    }
    groups.push({ firstRow, actions: actions.slice(firstRow, row), slackBelow, slackAbove });
  }
  return groups;
}

function isSegment({ actions, slackBelow }: ActionGroup): boolean {
  return actions.length === 1 || (actions.length === 2 && slackBelow === 0);
}

/** Each segment's first action goes as far as it can one way, and a second offsets it. */
function segmentEnds(segments: readonly ActionGroup[], direction: Sign, rowCount: number): Float64Array {
  const transfers = new Float64Array(rowCount);
  for (const { firstRow, actions, slackBelow, slackAbove } of segments) {
    const [first, second] = actions;
    transfers[firstRow] =
      direction < 0
        ? -Math.min(first.below, second?.above ?? slackAbove)
        : Math.min(first.above, second?.below ?? slackBelow);
    if (second) transfers[firstRow + 1] = -transfers[firstRow];
  }
  return transfers;
}
