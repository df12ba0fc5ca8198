import { rarerPosterior } from './knapsack.js';
import type { SortedRows } from './sorted-rows.js';

/** The actions of one state that the policy takes, and the room that the others leave for their total transfer. */
export interface StateProblem {
  readonly firstRow: number;
  readonly actions: readonly { propensity: number; weight: number; below: number; above: number }[];
  readonly slackBelow: number;
  readonly slackAbove: number;
}

/** One action's weighted loss at a transfer, with the coefficients that bound the loss on the same side of 0. */
interface Point {
  readonly t: number;
  readonly loss: number;
  readonly along: number;
  readonly against: number;
}

/** A range of one action's transfer under a concave, piecewise-linear roof. */
interface Piece {
  readonly from: Point;
  readonly to: Point;
  /** The roof's corners from `from` to `to`, as t, height, t, height, … */
  readonly roof: number[];
  /** For a range that spans 0, its two sides. */
  readonly sides?: readonly [Piece, Piece];
  /** The latest point evaluated inside; a roof's corner tends to be asked for again. */
  probe?: Point;
}

interface Node {
  readonly pieces: readonly Piece[];
  readonly bound: number;
  /** The action whose roof overshoots its loss most at the roofs' optimum. */
  readonly branch: number;
  readonly at: Point;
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
  private problem!: StateProblem;
  private readonly corner: number[] = [];
  private readonly points: Point[] = [];

  constructor(
    private readonly rows: SortedRows,
    private readonly p: number,
    private readonly tolerance: number,
    private readonly maxSplits: number,
  ) {}

  solve(problem: StateProblem): void {
    this.problem = problem;
    this.attained = -1;
    const open: Node[] = [];
    this.relax(
      problem.actions.map((_, action) => this.wholeRange(action)),
      open,
    );
    for (let splits = 0; splits < this.maxSplits && open.length > 0; splits++) {
      const { pieces, bound, branch, at } = open[open.length - 1];
      if (bound - this.attained <= this.tolerance * bound) break;
      open.pop();
      const { from, to, sides } = pieces[branch];
      const [left, right] = sides ?? [this.piece(branch, from, at), this.piece(branch, at, to)];
      this.relax(pieces.with(branch, left), open);
      // Equally likely levels make the first two halves mirror images.
      if (splits > 0 || this.p !== 0.5) this.relax(pieces.with(branch, right), open);
    }
    this.bound = Math.max(this.attained, open.length > 0 ? open[open.length - 1].bound : 0);
  }

  /** Maximises the sum of the roofs by a greedy fill, which also gives a feasible point. `open` ascends by bound. */
  private relax(pieces: readonly Piece[], open: Node[]): void {
    const { corner, points } = this;
    const { slackBelow, slackAbove } = this.problem;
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
      const point = (points[action] = this.pointIn(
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

  private pointIn(piece: Piece, action: number, t: number): Point {
    if (t <= piece.from.t) return piece.from;
    if (t >= piece.to.t) return piece.to;
    if (piece.probe?.t !== t) piece.probe = this.point(action, t, t < 0);
    return piece.probe;
  }

  private point(action: number, t: number, isBelow: boolean): Point {
    const { propensity, weight } = this.problem.actions[action];
    const prior = isBelow ? this.p : 1 - this.p;
    const shift = Math.abs(t) / propensity;
    const w = rarerPosterior(prior, prior - shift);
    this.rows.solve(this.problem.firstRow + action, w);
    const along = weight * this.rows.along;
    const against = weight * this.rows.against;
    return { t, loss: shift * (along / (1 - w) + against / w), along, against };
  }

  private wholeRange(action: number): Piece {
    const { below, above } = this.problem.actions[action];
    const from = this.point(action, -below, true);
    const centre = this.point(action, 0, true);
    const isSymmetric = this.p === 0.5;
    const to = isSymmetric
      ? { t: above, loss: from.loss, along: from.along, against: from.against }
      : this.point(action, above, false);
    const left = this.piece(action, from, centre);
    const right = this.piece(action, isSymmetric ? centre : this.point(action, 0, false), to);
    const roof: number[] = [];
    for (const side of [left.roof, right.roof]) {
      for (let at = 0; at < side.length; at += 2) addCorner(roof, side[at], side[at + 1]);
    }
    return { from, to, roof, sides: [left, right], probe: undefined };
  }

  /**
   * With s the shift of the posterior from the prior m, each end's coefficients bound the loss by
   * along·s/(1 − m + s) + against·s/(m − s). A tangent covers the concave first term and a chord the convex second, so
   * each end gives a line through itself. The roof is the lower of the two.
   */
  private piece(action: number, from: Point, to: Point): Piece {
    const { propensity } = this.problem.actions[action];
    const isBelow = from.t < 0;
    const near = isBelow ? to : from;
    const far = isBelow ? from : to;
    const m = isBelow ? this.p : 1 - this.p;
    const wNear = rarerPosterior(m, m - Math.abs(near.t) / propensity);
    const wFar = rarerPosterior(m, m - Math.abs(far.t) / propensity);
    const width = (to.t - from.t) / propensity;
    const nearSlope = (near.along * (1 - m)) / ((1 - wNear) * (1 - wNear)) + (near.against * m) / wNear / wFar;
    const farSlope = (far.along * (1 - m)) / ((1 - wFar) * (1 - wFar)) + (far.against * m) / wNear / wFar;
    const chordSlope = (far.loss - near.loss) / width;
    const roof = [from.t, from.loss];
    if (nearSlope > chordSlope && chordSlope > farSlope) {
      // Kept a hair from the near end, so that an endless slope there still leaves a finite one.
      const share = Math.max(HAIR, (chordSlope - farSlope) / (nearSlope - farSlope));
      const t = near.t + share * (far.t - near.t);
      if (t > from.t && t < to.t) roof.push(t, far.loss - farSlope * (1 - share) * width);
    }
    if (to.t > from.t) roof.push(to.t, to.loss);
    return { from, to, roof, sides: undefined, probe: undefined };
  }
}

const ROUNDING = 1e-15;
const HAIR = 1e-12;

/** Extends an upper concave hull by a corner to its right. */
function addCorner(hull: number[], t: number, height: number): void {
  if (hull.length > 0 && t <= hull[hull.length - 2]) return;
  for (let n = hull.length; n >= 4; n -= 2) {
    const isAbove =
      (hull[n - 1] - hull[n - 3]) * (t - hull[n - 4]) > (height - hull[n - 3]) * (hull[n - 2] - hull[n - 4]);
    if (isAbove) break;
    hull.pop();
    hull.pop();
  }
  hull.push(t, height);
}
