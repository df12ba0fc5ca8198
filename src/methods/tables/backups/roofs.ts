import { rarerPosterior } from './knapsack.js';
import type { SortedRows } from './sorted-rows.js';

const LEAST_SHARE = 1e-12;

/** Actions of one state that the policy takes, and the room that the others leave for their total transfer. */
export interface ActionGroup {
  readonly firstRow: number;
  readonly actions: readonly { propensity: number; weight: number; below: number; above: number }[];
  readonly slackBelow: number;
  readonly slackAbove: number;
}

/** One action's weighted loss at a transfer, with the coefficients that bound the loss on the same side of 0. */
export interface TransferLoss {
  readonly t: number;
  readonly loss: number;
  readonly along: number;
  readonly against: number;
}

/** A range of one action's transfer under a concave, piecewise-linear roof. */
export interface Piece {
  readonly from: TransferLoss;
  readonly to: TransferLoss;
  /** The roof's corners from `from` to `to`, as t, height, t, height, … */
  readonly roof: number[];
  /** For a range that spans 0, its two sides. */
  readonly sides?: readonly [Piece, Piece];
  /** The latest point evaluated inside; a roof's corner tends to be asked for again. */
  probe?: TransferLoss;
}

/** The losses of one state's actions as their transfers vary, and upper bounds on them. */
export class Roofs {
  /** With equally likely levels, a transfer and its opposite lose the same. */
  readonly isSymmetric: boolean;

  constructor(
    readonly group: ActionGroup,
    readonly rows: SortedRows,
    private readonly p: number,
  ) {
    this.isSymmetric = p === 0.5;
  }

  pointIn(piece: Piece, action: number, t: number): TransferLoss {
    if (t <= piece.from.t) return piece.from;
    if (t >= piece.to.t) return piece.to;
    if (piece.probe?.t !== t) piece.probe = this.point(action, t, t < 0);
    return piece.probe;
  }

  private point(action: number, t: number, isBelow: boolean): TransferLoss {
    const { propensity, weight } = this.group.actions[action];
    const prior = isBelow ? this.p : 1 - this.p;
    const shift = Math.abs(t) / propensity;
    const w = rarerPosterior(prior, prior - shift);
    this.rows.solve(this.group.firstRow + action, w);
    const along = weight * this.rows.along;
    const against = weight * this.rows.against;
    return { t, loss: shift * (along / (1 - w) + against / w), along, against };
  }

  wholeRange(action: number): Piece {
    const { below, above } = this.group.actions[action];
    const from = this.point(action, -below, true);
    const centre = this.point(action, 0, true);
    const { isSymmetric } = this;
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
  piece(action: number, from: TransferLoss, to: TransferLoss): Piece {
    const { propensity } = this.group.actions[action];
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
      // An infinite slope at the near end would put the corner on that end, so it stays LEAST_SHARE away.
      const share = Math.max(LEAST_SHARE, (chordSlope - farSlope) / (nearSlope - farSlope));
      const t = near.t + share * (far.t - near.t);
      if (t > from.t && t < to.t) roof.push(t, far.loss - farSlope * (1 - share) * width);
    }
    if (to.t > from.t) roof.push(to.t, to.loss);
    return { from, to, roof, sides: undefined, probe: undefined };
  }
}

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
