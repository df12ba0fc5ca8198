import type { Sign } from '../../../model/objective.js';
import type { Rows } from '../selection.js';
import type { Backup } from './backup.js';
import { type BinaryConfounding, tiltsOfTransfers, transferLimit, worseEnd } from './binary.js';
import { Roofs, type StateProblem } from './roofs.js';
import { SortedRows } from './sorted-rows.js';
import { TransferSearch } from './transfer-search.js';

export interface SearchLimits {
  readonly tolerance: number;
  readonly maxSplits: number;
}

/** s-rectangular: a state's transfers must also add up to 0, since its actions' probabilities add up to 1. */
export function perStateBackup(rows: Rows, sign: Sign, confounding: BinaryConfounding, limits: SearchLimits): Backup {
  const problems = stateProblems(rows, confounding);
  const isSegment = ({ actions, slackBelow }: StateProblem): boolean =>
    actions.length === 1 || (actions.length === 2 && slackBelow === 0);
  const parts = [
    part(rows, problems.filter(isSegment), (own, states) => segmentBackup(own, sign, confounding, states)),
    part(
      rows,
      problems.filter((problem) => !isSegment(problem)),
      (own, states) => searchBackup(own, sign, confounding, states, limits),
    ),
  ].filter(({ places }) => places.length > 0);
  if (parts.length === 1) return parts[0].backup;

  const own = new Float64Array(rows.pair.length);
  return {
    run(future, q) {
      let gap = 0;
      for (const { backup, places } of parts) {
        gap = Math.max(gap, backup.run(future, own));
        for (let row = 0; row < places.length; row++) q[places[row]] = own[row];
      }
      return gap;
    },
    tilts() {
      const posterior = new Float64Array(rows.pair.length);
      for (const { backup, places } of parts)
        backup.tilts().posterior.forEach((w, row) => (posterior[places[row]] = w));
      return { prior: posterior.map(() => confounding.p), posterior };
    },
  };
}

function stateProblems({ table, pair, state, weight }: Rows, { gamma, p }: BinaryConfounding): StateProblem[] {
  const isChosen = new Uint8Array(table.action.length);
  for (const chosen of pair) isChosen[chosen] = 1;
  const problems: StateProblem[] = [];
  for (let firstRow = 0, row = 0; firstRow < pair.length; firstRow = row) {
    const actions = [];
    for (; row < pair.length && state[row] === state[firstRow]; row++) {
      const propensity = table.propensity[pair[row]];
      const [below, above] = [transferLimit(propensity, gamma, p), transferLimit(propensity, gamma, 1 - p)];
      actions.push({ propensity, weight: weight[row], below, above });
    }
    let slackBelow = 0;
    let slackAbove = 0;
    for (let other = table.stateStart[state[firstRow]]; other < table.stateStart[state[firstRow] + 1]; other++) {
      if (isChosen[other]) continue;
      slackBelow += transferLimit(table.propensity[other], gamma, p);
      slackAbove += transferLimit(table.propensity[other], gamma, 1 - p);
    }
    problems.push({ firstRow, actions, slackBelow, slackAbove });
  }
  return problems;
}

/** A backup of only some states' rows, and where those rows stand among all. */
function part(
  rows: Rows,
  problems: readonly StateProblem[],
  backupOf: (rows: Rows, problems: readonly StateProblem[]) => Backup,
): { backup: Backup; places: number[] } {
  const places: number[] = [];
  const renumbered = problems.map(({ firstRow, actions, slackBelow, slackAbove }) => {
    actions.forEach((_, action) => places.push(firstRow + action));
    return { firstRow: places.length - actions.length, actions, slackBelow, slackAbove };
  });
  const own = {
    table: rows.table,
    pair: Int32Array.from(places, (row) => rows.pair[row]),
    state: Int32Array.from(places, (row) => rows.state[row]),
    weight: Float64Array.from(places, (row) => rows.weight[row]),
  };
  return { backup: backupOf(own, renumbered), places };
}

/** With one free transfer, every loss grows towards the ends of its feasible segment. */
function segmentBackup(
  rows: Rows,
  sign: Sign,
  confounding: BinaryConfounding,
  problems: readonly StateProblem[],
): Backup {
  const ends = [new Float64Array(rows.pair.length), new Float64Array(rows.pair.length)] as const;
  for (const { firstRow, actions, slackBelow, slackAbove } of problems) {
    const [first, second] = actions;
    ends[0][firstRow] = -Math.min(first.below, second?.above ?? slackAbove);
    ends[1][firstRow] = Math.min(first.above, second?.below ?? slackBelow);
    if (second) for (const end of ends) end[firstRow + 1] = -end[firstRow];
  }
  return worseEnd(rows, sign, confounding, ends, rows.state);
}

function searchBackup(
  rows: Rows,
  sign: Sign,
  { p, delta }: BinaryConfounding,
  problems: readonly StateProblem[],
  { tolerance, maxSplits }: SearchLimits,
): Backup {
  const sorted = new SortedRows(rows, sign, delta);
  const search = new TransferSearch(tolerance, maxSplits);
  const states = problems.map((problem) => new Roofs(problem, sorted, p));
  const transfers = new Float64Array(rows.pair.length);
  return {
    run(future, q) {
      let largestGap = 0;
      for (const roofs of states) {
        const { firstRow, actions } = roofs.problem;
        for (let action = 0; action < actions.length; action++) sorted.sort(firstRow + action, future);
        search.solve(roofs);
        // Every action carries a share of the gap, so that the state's value is on the certified side.
        const gap = search.bound - search.attained;
        for (let action = 0, row = firstRow; action < actions.length; action++, row++) {
          q[row] = sorted.mean[row] - (search.losses[action] + gap / actions.length) / rows.weight[row];
          transfers[row] = search.transfers[action];
        }
        largestGap = Math.max(largestGap, gap);
      }
      return largestGap;
    },
    tilts: () => tiltsOfTransfers(rows, p, transfers),
  };
}
