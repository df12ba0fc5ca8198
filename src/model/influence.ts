// The transpose of `tabulate`: from a value's derivatives in the tables to its derivatives in the episodes' counts.
import { CENSORED, END, type Episodes, originalEpisodeCount } from './episodes.js';
import { perObject } from './memo.js';
import type { Sign } from './objective.js';
import { LOST } from './patterns.js';
import { gathered } from './sort.js';
import { weightedSum } from './sums.js';
import { byOrigin, findPair, type Model, type OutcomeTable } from './table.js';
import { episodeWeights, type IndexedLog } from './tabulate.js';

/** With this many rows to a pattern, it is faster for each row to look its effect up than for each pattern to hand it out. */
const SHARED_BY = 2;

/** How a value moves with one table, summed over the steps that use it. */
export interface TableEffects {
  /** d/dε when the pair's law moves to (1 − ε)·P̂ + ε·δ_i. What these average to in a pair passes to the scores' total. */
  readonly outcome: Float64Array;
  /** The derivative in each pair's propensity. Logged propensities do not move, so `whenChosen` ignores it. */
  readonly action: Float64Array;
}

/**
 * Each episode's first-order effect on a value, for one copy of it and with its sampling weight. `model` is the log's
 * own, not a resample's, and `startValues` is the value from each state.
 */
export function episodeScores(
  log: IndexedLog,
  made: Model,
  effects: ReadonlyMap<OutcomeTable, TableEffects>,
  startValues: Float64Array,
): Float64Array {
  const { episodes } = log;
  const model = made.origin ?? made;
  const outcomeEffects = byOrigin(
    Array.from(effects, ([table, { outcome }]) => [table, outcome] as const),
    'next',
  );
  const [actionEffects, firstEffects] = [false, true].map((ofMembers) =>
    byOrigin(
      [...effects].flatMap(([table, { action }]) =>
        !table.isOfMembers === ofMembers ? [] : [[table, action] as const],
      ),
      'action',
    ),
  );
  const weights = weightsOf(episodes);
  const first = model.first?.isOfMembers ? model.first : undefined;
  const ofFirst = first && firstEffects.get(first.origin!);
  const scores = startScores(log, model, startValues, first, ofFirst && propensityEffects(first, ofFirst));
  const patternCount = log.patterns.next.length;
  const ofPattern = patternCount * SHARED_BY <= log.patternOfRow.length ? new Float64Array(patternCount) : undefined;
  // Otherwise what all of a state's rows share is looked up, which leaves nothing to hand out in a pair that is not taken.
  const ofState = !ofPattern && model.time === 'pooled' ? new Float64Array(model.stateCount) : undefined;
  const account = { log, weights, scores, ofPattern };
  model.tables.forEach((table, layer) => {
    const [plain, chosen] = [outcomeEffects.get(table), table.whenChosen && outcomeEffects.get(table.whenChosen)];
    const action = actionEffects.get(table);
    if (plain) credit(account, layer, table, plain, action && propensityEffects(table, action, ofState));
    if (chosen) credit(account, layer, table.whenChosen!, chosen, undefined, log.inversePropensity);
  });
  if (ofPattern) addByRow(episodes, log.patternOfRow, ofPattern, scores);
  if (ofState) addByRow(episodes, episodes.state, ofState, scores);
  const { weight } = episodes;
  for (let episode = 0; weight && episode < scores.length; episode++) scores[episode] *= weight[episode];
  return scores;
}

/**
 * Each episode's effect through where episodes start. A group's model starts in only some states or, with a `first`
 * table, only some pairs. The other episodes count only through the tables.
 */
function startScores(
  { episodes, firstState }: IndexedLog,
  { start }: Model,
  startValues: Float64Array,
  first?: OutcomeTable,
  ofFirstPair?: Float64Array,
): Float64Array {
  const value = start.reduce((sum, share, state) => sum + share * startValues[state], 0);
  const isMember = start.map((share) => +(share > 0));
  const scores = gathered(isMember, firstState);
  const pairs =
    first && firstState.map((state, at) => findPair(first, state, episodes.action[episodes.episodeStart[at]]));
  pairs?.forEach((pair, episode) => (scores[episode] &&= +(first!.weight[pair] > 0)));
  const total = weightedSum(weightsOf(episodes), scores);
  const ofState = startValues.map((own) => (own - value) / total);
  for (let episode = 0; episode < scores.length; episode++) {
    if (scores[episode]) scores[episode] = ofState[firstState[episode]] + (ofFirstPair?.[pairs![episode]] ?? 0);
  }
  return scores;
}

/** Shares an allowance equally among the episodes' scores, and gives them back the rewards' own sign, in place. */
export function withAllowance(scores: Float64Array, episodes: Episodes, allowance: number, sign: Sign): Float64Array {
  const each = allowance / originalEpisodeCount(episodes);
  for (let episode = 0; episode < scores.length; episode++) scores[episode] = sign * (scores[episode] - each);
  return scores;
}

const weightsOf = perObject((episodes: Episodes) => episodeWeights(episodes));

function addByRow({ episodeStart }: Episodes, keyOfRow: Int32Array, ofKey: Float64Array, scores: Float64Array): void {
  for (let episode = 0, row = 0; episode < scores.length; episode++) {
    let sum = 0;
    for (const end = episodeStart[episode + 1]; row < end; row++) sum += ofKey[keyOfRow[row]];
    scores[episode] += sum;
  }
}

interface Account {
  readonly log: IndexedLog;
  readonly weights: Float64Array;
  readonly scores: Float64Array;
  /** If given, an effect that all of a pattern's rows share is left here instead. */
  readonly ofPattern?: Float64Array;
}

/** Adds each row's effect through one table to its episode's score. `factor` is the row's own weight in that table. */
function credit(
  { log: { patterns, visitor, visitStart }, weights, scores, ofPattern }: Account,
  layer: number,
  table: OutcomeTable,
  outcomeEffect: Float64Array,
  pairEffect?: Float64Array,
  factor?: Float64Array,
): void {
  const { next, pairStart, layerStart } = patterns;
  for (let pair = 0; pair < table.action.length; pair++) {
    const [first, end] = [pairStart[layerStart[layer] + pair], pairStart[layerStart[layer] + pair + 1]];
    // The pair's last patterns are its outcomes. Those before them passed their weight on.
    const offset = table.pairStart[pair + 1] - end;
    const firstOutcome = table.pairStart[pair] - offset;
    let [lost, censored] = [0, 0];
    for (let pattern = first; pattern < firstOutcome; pattern++) {
      for (let visit = visitStart[pattern]; visit < visitStart[pattern + 1]; visit++) {
        const own = weights[visitor[visit]] * (factor ? factor[visit] : 1);
        if (next[pattern] === LOST) lost += own;
        else censored += own;
      }
    }
    const known = table.weight[pair] - lost;
    // A censored row stands for the mean of the rows that went on, and each of those stands for `stretch` rows.
    const { share, mean } = censored > 0 ? wentOn(table, pair, outcomeEffect) : { share: 1, mean: 0 };
    const stretch = censored > 0 ? (share * known) / (share * known - censored) : 1;
    const ofPair = pairEffect ? pairEffect[pair] : 0;
    for (let pattern = first, visit = visitStart[first]; pattern < end; pattern++) {
      let effect = ofPair;
      if (pattern < firstOutcome) effect += next[pattern] === CENSORED ? mean / known : 0;
      else if (next[pattern] <= END) effect += outcomeEffect[pattern + offset] / known;
      else effect += (mean + stretch * (outcomeEffect[pattern + offset] - mean)) / known;
      const last = visitStart[pattern + 1];
      if (effect === 0) visit = last;
      else if (factor) for (; visit < last; visit++) scores[visitor[visit]] += effect * factor[visit];
      else if (ofPattern) ofPattern[pattern] += effect;
      else for (; visit < last; visit++) scores[visitor[visit]] += effect;
    }
  }
}

/**
 * The effect of one more unit of weight in each pair, through the propensities of its state. With `ofState`, the part
 * that a state's pairs share goes there.
 */
function propensityEffects(
  { stateStart, propensity, weight }: OutcomeTable,
  action: Float64Array,
  ofState?: Float64Array,
): Float64Array {
  const effects = new Float64Array(action.length);
  for (let state = 0; state + 1 < stateStart.length; state++) {
    let [mean, total] = [0, 0];
    for (let pair = stateStart[state]; pair < stateStart[state + 1]; pair++) {
      mean += propensity[pair] * action[pair];
      total += weight[pair];
    }
    if (ofState) ofState[state] = -mean / total;
    for (let pair = stateStart[state]; pair < stateStart[state + 1]; pair++)
      effects[pair] = (ofState ? action[pair] : action[pair] - mean) / total;
  }
  return effects;
}

/** A pair's chance of going on, and the mean effect of the outcomes that do. */
function wentOn(table: OutcomeTable, pair: number, effect: Float64Array): { share: number; mean: number } {
  let [share, sum] = [0, 0];
  for (let i = table.pairStart[pair]; i < table.pairStart[pair + 1]; i++) {
    if (table.next[i] < 0) continue;
    share += table.probability[i];
    sum += table.probability[i] * effect[i];
  }
  return { share, mean: sum / share };
}
