// Per-decision importance weights, normalised at each step, with ω the weight and x′ the next state:
//   weighted      = Σ_t discountᵗ · Σ ω·reward / Σ ω
//   doubly robust = regression + Σ_t discountᵗ · Σ ω·(reward + discount·V(x′) − Q(x,a)) / Σ ω
// An episode that has ended keeps its last weight in Σ ω.
import { CENSORED, copiesOf, END, loggedSteps } from '../../model/episodes.js';
import { type Objective, signOf } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import { gathered } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import { sumOf } from '../../model/sums.js';
import { findPair, type Model, tableAt } from '../../model/table.js';
import { episodeWeights, type IndexedLog } from '../../model/tabulate.js';
import type { Diagnosis } from '../diagnosis.js';
import { PlainBackup } from './backups/plain.js';
import { inspectBound } from './bounds.js';
import { STATE_OFFSET } from './branches.js';
import { NO_CONFOUNDING } from './problem.js';
import { type Selection, selectionAt } from './selection.js';

/** Weights are followed for at most this many steps, and values kept for at most this many states times steps. */
const MOST_STEPS = 1000;
const MOST_VALUES = 10_000_000;
/** The estimators are left out if the log loses track of more than this share of the policy's episodes. */
const MOST_UNFOLLOWED = 0.05;

/** The log's episodes weighted to the policy: how many they count as, and the familiar estimates at Γ = 1. */
export function reweighted(
  log: IndexedLog,
  model: Model,
  policy: Policy,
  objective: Objective,
): Pick<Diagnosis, 'estimators' | 'overlap'> {
  const { episodeStart, reward, next, lost, step: stepOfRow } = log.episodes;
  const { horizon, discount } = objective;
  const steps = Math.min(horizon, loggedSteps(log.episodes), MOST_STEPS, Math.ceil(MOST_VALUES / model.stateCount));
  const { regression, futures } = nominalValues(model, policy, objective, steps);
  const copies = copiesOf(log.episodes);
  const logged = new Float64Array(steps);
  // A model that serves a group starts only where its members do.
  const asked = indicesWhere(copies.length, (episode) => model.start[log.firstState[episode]] > 0);
  for (let index = 0; index < asked.length; index++) {
    const episode = asked[index];
    for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++) {
      if (stepOfRow[row] < steps) logged[stepOfRow[row]] += copies[episode];
    }
  }

  const cohort = new Cohort(log, asked);
  let [weighted, doublyRobust, unfollowed] = [0, regression, 0];
  const overlap = futures.map((future, step) => {
    const before = cohort.share();
    const predicted = cohort.decide(model, selectionAt(model, policy, objective, step), step, future);
    const { members, weight } = cohort;
    if (members.length === 0) unfollowed += discount ** step * before;
    let [total, squares, rewards, later] = [0, 0, 0, 0];
    for (let index = 0; index < members.length; index++) {
      total += weight[members[index]];
      squares += weight[members[index]] ** 2 / copies[members[index]];
    }
    const scale = total > 0 ? discount ** step / (total + cohort.ended) : 0;
    cohort.passOnUnknown(step);
    for (let index = 0; index < members.length; index++) {
      const row = episodeStart[members[index]] + step;
      rewards += weight[members[index]] * reward[row];
      later += weight[members[index]] * future[next[row] + STATE_OFFSET];
      if (lost?.[row]) unfollowed += scale * weight[members[index]];
    }
    weighted += scale * rewards;
    doublyRobust += scale * (rewards + later - predicted);
    if (step + 1 < horizon) unfollowed += scale * discount * cohort.advance(step);
    return { step, episodes: logged[step], effective: total > 0 ? total ** 2 / squares : 0 };
  });
  if (steps < horizon) unfollowed += discount ** steps * cohort.share();
  return { overlap, estimators: unfollowed <= MOST_UNFOLLOWED ? { regression, weighted, doublyRobust } : undefined };
}

/** The tables' value at Γ = 1, and each slot's discounted value after each step. No data counts as the middle of its range. */
function nominalValues(
  model: Model,
  policy: Policy,
  objective: Objective,
  steps: number,
): { regression: number; futures: Float64Array[] } {
  const futures = Array.from({ length: steps }, () => new Float64Array(model.stateCount + STATE_OFFSET));
  let regression = 0;
  for (const side of ['lower', 'upper'] as const) {
    const seen: Float64Array[] = [];
    const { value } = inspectBound(model, policy, objective, NO_CONFOUNDING, side, ({ step, future }) => {
      if (step < steps) seen[step] = future.slice();
    });
    regression += value / 2;
    futures.forEach((mean, step) => {
      // An endless horizon's steady step stands for all later ones.
      const own = seen[Math.min(step, seen.length - 1)];
      for (let slot = 0; slot < mean.length; slot++) mean[slot] += (signOf(side) * own[slot]) / 2;
    });
  }
  return { regression, futures };
}

/** The episodes that are still going and have so far followed the policy, with their weights. */
class Cohort {
  readonly weight: Float64Array;
  /** The weight of the episodes that have ended. */
  ended = 0;
  /** Each member's pair at the step in hand. */
  private readonly pair: Int32Array;
  private pairCount = 0;

  constructor(
    private readonly log: IndexedLog,
    public members: Int32Array,
  ) {
    this.weight = episodeWeights(log.episodes);
    this.pair = new Int32Array(this.weight.length);
  }

  /** The members' share of all the weight. */
  share(): number {
    const going = sumOf(gathered(this.weight, this.members));
    return going > 0 ? going / (going + this.ended) : 0;
  }

  /** Multiplies each weight by its importance ratio, and returns Σ ω·Q. */
  decide(model: Model, { chosen, logged }: Selection, step: number, future: Float64Array): number {
    const { episodeStart, state, action, propensity } = this.log.episodes;
    const { members, weight } = this;
    const table = tableAt(model, step);
    this.pairCount = table.action.length;
    const [picks, leaves] = [chosen, logged].map((rows) => {
      const [chance, value, q] = Array.from({ length: 3 }, () => new Float64Array(this.pairCount));
      new PlainBackup(rows, 1).run(future, q);
      rows.pair.forEach((pair, row) => {
        chance[pair] += rows.weight[row];
        value[pair] = q[row];
      });
      return { chance, value };
    });
    let predicted = 0;
    let kept = 0;
    for (let index = 0; index < members.length; index++) {
      const episode = members[index];
      const row = episodeStart[episode] + step;
      const pair = findPair(table, state[row], action[row]);
      const picked = (weight[episode] * picks.chance[pair]) / (propensity ? propensity[row] : table.propensity[pair]);
      const left = (weight[episode] * leaves.chance[pair]) / table.propensity[pair];
      if (picked + left === 0) continue;
      predicted += picked * picks.value[pair] + left * leaves.value[pair];
      weight[episode] = picked + left;
      this.pair[episode] = pair;
      members[kept++] = episode;
    }
    this.members = members.subarray(0, kept);
    return predicted;
  }

  /** As in the tables, a lost row's weight goes to the others of its pair, and a censored row's to those that went on. */
  passOnUnknown(step: number): void {
    const { next, lost } = this.log.episodes;
    if (lost)
      this.passOn(
        step,
        (row) => lost[row] === 1,
        (row) => lost[row] === 0,
      );
    this.passOn(
      step,
      (row) => next[row] === CENSORED,
      (row) => next[row] >= 0,
    );
  }

  private passOn(step: number, gives: (row: number) => boolean, takes: (row: number) => boolean): void {
    const { members, weight, pair } = this;
    const rowOf = (episode: number): number => this.log.episodes.episodeStart[episode] + step;
    if (!members.some((episode) => gives(rowOf(episode)))) return;
    const [given, taking] = [new Float64Array(this.pairCount), new Float64Array(this.pairCount)];
    for (const episode of members) {
      if (gives(rowOf(episode))) given[pair[episode]] += weight[episode];
      else if (takes(rowOf(episode))) taking[pair[episode]] += weight[episode];
    }
    for (const episode of members) {
      if (taking[pair[episode]] === 0) continue;
      if (gives(rowOf(episode))) weight[episode] = 0;
      else if (takes(rowOf(episode))) weight[episode] *= 1 + given[pair[episode]] / taking[pair[episode]];
    }
  }

  /** Keeps the members that the log shows at the next step, and returns the weight that none of them stands for. */
  advance(step: number): number {
    const { episodeStart, next, step: stepOfRow } = this.log.episodes;
    const { members, weight } = this;
    const goesOn = (row: number): boolean => next[row] >= 0 && stepOfRow[row + 1] === step + 1;
    this.passOn(step, (row) => next[row] >= 0 && !goesOn(row), goesOn);
    let [kept, dropped] = [0, 0];
    for (let index = 0; index < members.length; index++) {
      const row = episodeStart[members[index]] + step;
      if (next[row] === END) this.ended += weight[members[index]];
      else if (goesOn(row)) members[kept++] = members[index];
      else dropped += weight[members[index]];
    }
    this.members = members.subarray(0, kept);
    return dropped;
  }
}
