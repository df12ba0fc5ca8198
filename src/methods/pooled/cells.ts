// A small table that stands in for the fitted model, so that the table methods can find a hidden factor's loss.
import { greatest } from 'd3-array';

import { END, type Episodes, type Transitions } from '../../model/episodes.js';
import type { Objective } from '../../model/objective.js';
import { groupRows } from '../../model/patterns.js';
import { AS_LOGGED, decisionRule, type Policy, powerBetween } from '../../model/policy.js';
import { gathered, indices, sortByKey } from '../../model/sort.js';
import { indicesWhere, strata } from '../../model/strata.js';
import { type IndexedLog, indexLog, tabulate } from '../../model/tabulate.js';
import type { Sample } from '../method.js';
import { type Design, offerValue, policyValue, UNTRIED } from './design.js';
import type { PolicyModel, PooledFit } from './fitted.js';
import { firstDecision } from './members.js';
import { binned, type TransitionPool } from './pool.js';
import { evenedResiduals, type Residuals, weightedMeans } from './step-noise.js';
import type { PolicyPath, PooledValue } from './value.js';

/** A table of the examples, with the question that stands for the log's. */
export interface CellTable {
  readonly sample: Sample;
  readonly policy: Policy;
  readonly objective: Objective;
  /** Each row's cell, or `END`. */
  readonly cell: Int32Array;
  /** For each example: its weight, its pair at `cell * arms + arm`, the next cell or `END`, its residual here, and its pattern in the table's log. */
  readonly examples: Omit<Residuals, 'row'> & Readonly<Record<'next' | 'outcome', Int32Array>>;
  /** One less the propensity, by example and by pair: the share of an outcome's law that a hidden factor can move. */
  readonly exposure: Record<'ofExample' | 'ofPair', Float64Array>;
}

/** A fitted value, and the table that stands in for it. */
export interface Tabled {
  readonly pool: TransitionPool;
  readonly model: PolicyModel;
  readonly path: PolicyPath;
  readonly value: PooledValue;
  readonly table: CellTable;
}

/** A lasting bound costs the square of cells times steps. Over many steps it depends little on the cells. */
const cellsFor = (steps: number): number => Math.max(6, Math.min(16, 400 / steps));
const FEWEST_EXAMPLES = 60;
/** A table cannot take a weight of 0 or less, so those get this share of the mean. */
const LEAST_WEIGHT = 1e-3;

/**
 * Its states are cells of rows with like values, its actions are the arms, and each example weighs as often as the policy
 * meets its like. An example's reward is its Bellman residual, plus what its pair gains on average:
 *
 *     reward = residual + mean Q in its pair − discount · mean V in the next cell
 *
 * That telescopes, so returns keep their spread, and what varies within a cell does not pass for chance. No cell mixes rows
 * that are `apart` with the others.
 */
export function cellTable(
  fit: PooledFit,
  model: PolicyModel,
  path: PolicyPath,
  value: PooledValue,
  { discount }: Objective,
  apart?: Uint8Array,
): CellTable {
  const { pool } = fit;
  const { design } = model;
  const { offer, row } = design.examples;
  const { meanTheta } = value;
  const least = (LEAST_WEIGHT * value.weight.reduce((sum, own) => sum + Math.abs(own), 0)) / row.length || 1;
  const weight = value.weight.map((own) => Math.max(own, least));
  const { cell, cellCount } = cellsOf(design, value, weight, apart);

  const armCount = design.arms.length;
  const [state, action] = [gathered(cell, row), gathered(design.arm, offer)];
  const pair = state.map((own, i) => own * armCount + action[i]);
  const nextRow = gathered(pool.next, row);
  const next = nextRow.map((own) => (own < 0 ? END : cell[own]));
  const meanByPair = (of: (i: number) => number): Float64Array => weightedMeans(pair, cellCount * armCount, weight, of);
  const meanQ = meanByPair((i) => offerValue(design, offer[i], meanTheta.pinned));
  const meanV = weightedMeans(state, cellCount, weight, (i) => policyValue(design, row[i], meanTheta.next));
  const residual = evenedResiduals(pool, { row, weight, pair, residual: value.residual }, cellCount * armCount);
  const shaped = residual.map((own, i) => own + meanQ[pair[i]] - (next[i] === END ? 0 : discount * meanV[next[i]]));
  // A hundred rewards serve as well as a million.
  const { codes, centres } = binned(shaped);

  const reward = Float64Array.from(codes, (code) => centres![code]);
  const starts = new Float64Array(cellCount);
  path.startShare.forEach((share, episode) => (starts[startCell(pool, cell, episode)] += share));
  const { log, outcome } = logByOutcome(
    { stateCount: cellCount, actionCount: armCount, state, action, next, reward },
    weight,
    starts,
  );
  const counted = tabulate(log);
  const gammaPower = design.readsAction ? powerBetween(pool.episodes.actionCount) : 1;
  const table = { ...counted.tables[0].whenChosen!, gammaPower };
  const ofExample = exposures(fit, design);
  const ofPair = meanByPair((i) => ofExample[i]).map((own) => Math.max(0, Math.min(1, own || 0)));
  const rule = decisionRule(cellCount, (own) => {
    const [first, end] = [table.stateStart[own], table.stateStart[own + 1]];
    const total = table.weight.subarray(first, end).reduce((sum, part) => sum + part, 0);
    return Array.from(table.action.subarray(first, end), (arm, at) => {
      table.propensity[first + at] = 1 - ofPair[own * armCount + arm];
      return [arm, table.weight[first + at] / total] as const;
    });
  });
  const tables = [{ ...counted.tables[0], whenChosen: table }];
  const first = fit.startsByAction ? firstDecision(pool, design, path.startShare, cell, tables[0]) : undefined;
  return {
    sample: {
      episodes: log.episodes,
      log,
      model: { ...counted, tables, first: first?.table },
      time: 'pooled',
      seed: [],
    },
    policy: { rules: first ? [first.rule, rule] : [rule] },
    cell,
    objective: { discount, horizon: path.occupancies.length - 1 },
    examples: { weight, pair, next, residual, outcome },
    exposure: { ofExample, ofPair },
  };
}

/** An episode that starts with no data counts in the first cell. */
export function startCell({ episodes }: TransitionPool, cell: Int32Array, episode: number): number {
  return Math.max(0, cell[episodes.episodeStart[episode]]);
}

/**
 * A table method scores episodes, so here each distinct outcome is one, with all its examples as rows. Then comes one with
 * no rows for the starts in each cell, and last one with no weight either, whose score is only its share of the allowance.
 */
function logByOutcome(
  rows: Transitions,
  weight: Float64Array,
  starts: Float64Array,
): { log: IndexedLog; outcome: Int32Array } {
  const { patterns, patternOfRow: outcome } = groupRows(rows);
  const outcomes = patterns.next.length;
  const { sorted, keyStart } = sortByKey(indices(outcome.length), outcome, outcomes + starts.length + 1);
  // Tables weigh an episode's start and its rows alike, so one that is no start gets next to no weight, and its rows the rest.
  const startWeight = new Float64Array(keyStart.length - 1).fill(Number.EPSILON, 0, -1);
  const firstState = new Int32Array(startWeight.length);
  starts.forEach((share, cell) => {
    startWeight[outcomes + cell] += share;
    firstState[outcomes + cell] = cell;
  });
  const episodes: Episodes = {
    ...rows,
    state: gathered(rows.state, sorted),
    action: gathered(rows.action, sorted),
    next: gathered(rows.next, sorted),
    reward: gathered(rows.reward, sorted),
    episodeStart: keyStart,
    step: new Int32Array(sorted.length),
    weight: startWeight,
    propensity: gathered(weight, sorted).map((own) => Number.EPSILON / own),
  };
  return { log: { ...indexLog(episodes, 'pooled'), firstState }, outcome };
}

/** No hidden factor biases "as logged", just as if its propensity were 1. Rows that are moved to an arm never took it. */
function exposures(fit: PooledFit, { arms, arm, examples, readsAction }: Design): Float64Array {
  if (readsAction) return examples.weight.map((_, i) => +(arms[arm[examples.offer[i]]].action !== AS_LOGGED));
  const byArm = arms.map(({ action }) => (action === AS_LOGGED ? () => 1 : fit.propensityOf(action)));
  return examples.weight.map((_, i) => 1 - byArm[arm[examples.offer[i]]](examples.row[i]));
}

/** Some rows, and the best cut of them in two. */
interface Cell {
  readonly rows: Int32Array;
  readonly spread: number;
  readonly parts?: readonly Int32Array[];
}

/**
 * Rows are grouped by the policy's likeliest arm, and then the group whose values vary most is cut at their mean, again and
 * again. A row in a group with no examples has the cell `END`. A cell may not depend on a row's own action, since rows stand
 * in for those with another.
 */
function cellsOf(
  design: Design,
  { thetas, meanTheta }: PooledValue,
  weight: Float64Array,
  apart?: Uint8Array,
): { cell: Int32Array; cellCount: number } {
  const { offerStart, arm, probability, examples } = design;
  const rowCount = offerStart.length - 1;
  const rows = indicesWhere(rowCount, (row) => offerStart[row] < offerStart[row + 1]);
  const [mass, likeliest] = [new Float64Array(rowCount), new Int32Array(rowCount)];
  examples.row.forEach((row, i) => (mass[row] += weight[i]));
  for (const row of design.readsAction ? [] : rows) {
    let best = offerStart[row];
    for (let offer = best; offer < offerStart[row + 1]; offer++)
      if (probability[offer] > probability[best]) best = offer;
    likeliest[row] = arm[best] === UNTRIED ? design.arms.length : arm[best];
  }
  const value = new Float64Array(rowCount);
  for (const row of design.readsAction ? [] : rows) value[row] = policyValue(design, row, meanTheta.pinned);
  const size = design.arms.length + 1;
  const category = likeliest.map((own, row) => own + size * (apart?.[row] ?? 0));

  const cellOf = (own: Int32Array): Cell => cutAtMean(own, value, mass);
  const cells = [...strata(rows, { category, size: 2 * size })]
    .filter((own) => own.some((row) => mass[row] > 0))
    .map(cellOf);
  while (cells.length < cellsFor(thetas.length)) {
    const widest = greatest(cells, ({ spread }) => spread);
    if (!widest?.parts) break;
    cells.splice(cells.indexOf(widest), 1, ...widest.parts.map(cellOf));
  }
  const cell = new Int32Array(rowCount).fill(END);
  cells.forEach((own, index) => own.rows.forEach((row) => (cell[row] = index)));
  return { cell, cellCount: cells.length };
}

function cutAtMean(rows: Int32Array, value: Float64Array, mass: Float64Array): Cell {
  let [total, mean, spread] = [0, 0, 0];
  for (const row of rows) {
    if (mass[row] === 0) continue;
    const change = value[row] - mean;
    mean += (change * mass[row]) / (total += mass[row]);
    spread += mass[row] * change * (value[row] - mean);
  }
  const parts = [rows.filter((row) => value[row] <= mean), rows.filter((row) => value[row] > mean)];
  const isEnough = parts.every((part) => part.reduce((count, row) => count + +(mass[row] > 0), 0) >= FEWEST_EXAMPLES);
  return isEnough ? { rows, spread, parts } : { rows, spread: 0 };
}
