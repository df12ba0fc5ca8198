// Plans for returns that take too many values to keep: where a grid's nodes go, and how many it needs.
import { max, sum } from 'd3-array';

import { plannedValue } from '../recursion.js';
import { type Outline, type Plan, planOf, type PlanQuery, type Plans, workOf } from './plan.js';
import { greatestReturn, leastReturn, mostLevelsFor, rewardSummary } from './rewards.js';
import { type Extent, hasLightTails, spacedNodes } from './spacing.js';

const [FEWEST_NODES, MOST_NODES] = [32, 2 ** 14];
/** A grid's error is brought down to this share of the bound's distance from FQE, at each trial Γ. */
const GRID_TOLERANCE = 0.007;
export const TRIAL_GAMMAS = [1.05, 5];
/** A standard error needs fewer digits than a bound, so its grid has this share of the nodes. */
const SHARE_FOR_SCORES = 0.4;

/** Doubles the nodes until the bound's last moves show how many it needs, and that is at most one more doubling. */
export function refinedGrid(
  outline: Outline,
  query: PlanQuery,
  { nominal, rounding }: { nominal: number; rounding: number },
): Plans {
  const withNodes =
    suitsLattice(outline) && isWithinWork(latticePlan(outline, 2 * FEWEST_NODES)) ? latticePlan : gridPlan;
  const losses = TRIAL_GAMMAS.map((): number[] => []);
  let nodes = FEWEST_NODES;
  let plan = withNodes(outline, nodes);
  let coarse: Plans['coarse'];
  for (let growth = Infinity; growth > 2;) {
    const errors = TRIAL_GAMMAS.map((gamma, trial) => {
      losses[trial].unshift(nominal - plannedValue(plan, { ...query, gamma, delta: Infinity }));
      return extrapolatedError(losses[trial], rounding);
    });
    growth = max(errors, ({ share, order }) => (share / GRID_TOLERANCE) ** (1 / order))!;
    if (growth <= 1) break;
    const finer = withNodes(outline, nodes * Math.min(2, growth));
    if (nodes >= MOST_NODES || !isWithinWork(finer)) {
      coarse = { nominal, error: max(errors, ({ share }) => share)! };
      break;
    }
    [plan, nodes] = [finer, nodes * Math.min(2, growth)];
  }
  return { plan, coarse, forScores: withNodes(outline, Math.max(FEWEST_NODES, SHARE_FOR_SCORES * nodes)) };
}

function isWithinWork(plan: Plan): boolean {
  const { perBand, most } = workOf(plan);
  return sum(plan.grid!, (nodes, step) => nodes.length * perBand[step]) <= most;
}

/** The latest loss's error as a share of it, by Richardson's extrapolation. It falls as the nodes to the power `order`. */
function extrapolatedError(
  [loss, before, earlier]: readonly number[],
  rounding: number,
): { share: number; order: number } {
  if (before === undefined) return { share: Infinity, order: 1 };
  const move = Math.abs(loss - before);
  if (move <= rounding) return { share: 0, order: 1 };
  const ratio = earlier === undefined ? 2 : Math.max(2, Math.min(4, Math.abs(before - earlier) / move));
  return { share: move / (ratio - 1) / Math.abs(loss), order: Math.log2(ratio) };
}

/** A plan with `nodes` nodes at the first step, and fewer where less of the return is left. */
export function gridPlan(outline: Outline, nodes: number): Plan {
  const { model, discount } = outline;
  const extents = extentsOf(outline);
  const spans = extents.map(({ least, greatest }, step) => discount ** step * (greatest - least));
  // An error of (span/nodes)² at each step is least in total with nodes in proportion to span^(2/3).
  const nodesFor = (span: number): number =>
    Math.max(4, Math.ceil(nodes * Math.min(1, span / spans[0] || 1) ** (2 / 3)));
  // Levels cost more than nodes: every step pays for each of them in every band.
  const rewardSpan = max(model.tables.map(rewardSummary), ({ least, greatest }) => greatest - least)!;
  const levels = Math.min(nodesFor(rewardSpan / Math.min(3, extents.length)), mostLevelsFor(model.tables[0]));
  const grid = extents.map((extent, step) => spacedNodes(extent, nodesFor(spans[step])));
  return planOf(outline, Math.max(4, levels), grid);
}

/**
 * Without a discount, even levels add up to a lattice, and on its points a reward is split once, not twice. That takes far
 * fewer levels, but more nodes, so it suits rewards with light tails in episodes that seldom end.
 */
function suitsLattice({ model, discount, tables }: Outline): boolean {
  const rewards = rewardSummary(tables[0]);
  const seldomEnds = tables.length * (1 - rewards.shareGoingOn) <= 2;
  return (
    model.time === 'pooled' &&
    discount === 1 &&
    rewards.least < rewards.greatest &&
    hasLightTails(rewards) &&
    seldomEnds
  );
}

/** A plan on that lattice, about as accurate as `gridPlan` with the same `nodes` is over ten steps. */
function latticePlan(outline: Outline, nodes: number): Plan {
  const { sign, tables } = outline;
  const rewards = rewardSummary(tables[0]);
  const gaps = Math.ceil(nodes / 8);
  const spacing = (rewards.greatest - rewards.least) / gaps;
  const grid = extentsOf(outline).map(({ least, greatest }, step) => {
    const origin = sign * rewards.least * (tables.length - step);
    const [first, last] = [Math.floor((least - origin) / spacing), Math.ceil((greatest - origin) / spacing)];
    const points = new Float64Array(last - first + 1);
    for (let node = 0; node < points.length; node++) points[node] = origin + (first + node) * spacing;
    return points;
  });
  return planOf(outline, gaps + 1, grid);
}

/** Roughly where each step's returns lie. Only the accuracy depends on it. */
function extentsOf({ sign, discount, tables, tail }: Outline): Extent[] {
  const extents: Extent[] = [];
  let later = { least: tail, greatest: tail, centre: tail, scale: 0 };
  for (const table of tables.toReversed()) {
    const { centre, scale, shareGoingOn } = rewardSummary(table);
    const goingOn = discount * shareGoingOn;
    later = {
      least: leastReturn(table, sign, discount * later.least),
      greatest: greatestReturn(table, sign, discount * later.greatest),
      centre: sign * centre + goingOn * later.centre,
      scale: scale + goingOn * (later.scale + 2 * (1 - shareGoingOn) * Math.abs(later.centre)),
    };
    extents.push(later);
  }
  return extents.reverse();
}
