import type { Piece, TransferLoss, Roofs } from './roofs.js';

const ROUNDING = 1e-15;

interface Node {
  readonly pieces: readonly Piece[];
  readonly bound: number;
  /** The action whose roof overshoots its loss most at the roofs' optimum. */
  readonly branch: number;
  readonly at: TransferLoss;
}

/**
 * Maximises the sum of the actions' losses subject to Σt = 0, by branch and bound. The optimum can lie inside the
 * ranges, so their ends are not enough. Whenever it stops, `bound` is at least the optimum.
 */
export class TransferSearch {
  bound = 0;
  /** The best feasible transfers found, each action's weighted loss there, and the total. */
  readonly transfers: number[] = [];
  readonly losses: number[] = [];
  attained = 0;
  private roofs!: Roofs;
  private readonly corner: number[] = [];
  private readonly points: TransferLoss[] = [];

  constructor(
    private readonly tolerance: number,
    private readonly maxSplits: number,
  ) {}

  solve(roofs: Roofs): void {
    this.roofs = roofs;
    this.attained = -1;
    const open: Node[] = [];
    this.relax(
      roofs.group.actions.map((_, action) => roofs.wholeRange(action)),
      open,
    );
    for (let splits = 0; splits < this.maxSplits && open.length > 0; splits++) {
      const { pieces, bound, branch, at } = open[open.length - 1];
      if (bound - this.attained <= this.tolerance * bound) break;
      open.pop();
      const { from, to, sides } = pieces[branch];
      const [left, right] = sides ?? [roofs.piece(branch, from, at), roofs.piece(branch, at, to)];
      this.relax(pieces.with(branch, left), open);
      // Equally likely levels make the first two halves mirror images.
      if (splits > 0 || !roofs.isSymmetric) this.relax(pieces.with(branch, right), open);
    }
    this.bound = Math.max(this.attained, open.length > 0 ? open[open.length - 1].bound : 0);
  }

  /** Maximises the sum of the roofs by a greedy fill, which also gives a feasible point. `open` ascends by bound. */
  private relax(pieces: readonly Piece[], open: Node[]): void {
    const { corner, points } = this;
    const { slackBelow, slackAbove } = this.roofs.group;
    let total = 0;
    let highest = 0;
    for (let action = 0; action < pieces.length; action++) {
      corner[action] = 0;
      total += pieces[action].from.t;
      highest += pieces[action].to.t;
    }
    if (total > slackBelow + ROUNDING || highest < -slackAbove - ROUNDING) return;

    let partial = -1;
    let partialT = 0;
    let partialHeight = 0;
    for (;;) {
      let steepest = -1;
      let slope = -Infinity;
      for (let action = 0; action < pieces.length; action++) {
        const { roof } = pieces[action];
        const at = corner[action];
        if (at + 2 >= roof.length) continue;
        const rise = (roof[at + 3] - roof[at + 1]) / (roof[at + 2] - roof[at]);
        if (rise > slope) {
          slope = rise;
          steepest = action;
        }
      }
      // Rise as far as the other actions can offset, and descend only as far as they need.
      const room = (slope > 0 ? slackBelow : -slackAbove) - total;
      if (steepest < 0 || room <= 0) break;
      const { roof } = pieces[steepest];
      const at = corner[steepest];
      if (roof[at + 2] - roof[at] > room) {
        partial = steepest;
        partialT = roof[at] + room;
        partialHeight = roof[at + 1] + slope * room;
        break;
      }
      total += roof[at + 2] - roof[at];
      corner[steepest] += 2;
    }

    let bound = 0;
    for (let action = 0; action < pieces.length; action++) {
      bound += action === partial ? partialHeight : pieces[action].roof[corner[action] + 1];
    }
    if (bound <= this.attained) return;
    let loss = 0;
    let branch = -1;
    let overshoot = 0;
    for (let action = 0; action < pieces.length; action++) {
      const piece = pieces[action];
      const height = action === partial ? partialHeight : piece.roof[corner[action] + 1];
      const point = (points[action] = this.roofs.pointIn(
        piece,
        action,
        action === partial ? partialT : piece.roof[corner[action]],
      ));
      loss += point.loss;
      if (height - point.loss > overshoot && point !== piece.from && point !== piece.to) {
        overshoot = height - point.loss;
        branch = action;
      }
    }
    if (loss > this.attained) {
      this.attained = loss;
      for (let action = 0; action < pieces.length; action++) {
        this.transfers[action] = points[action].t;
        this.losses[action] = points[action].loss;
      }
    }
    if (branch < 0) return;
    let place = open.length;
    for (; place > 0 && open[place - 1].bound > bound; place--) open[place] = open[place - 1];
    open[place] = { pieces, bound, branch, at: points[branch] };
  }
}
