// Worlds for the coverage study. An interval is meant to hold the infinite-data bounds, so a world needs no hidden
// factor: it is only the law of a log.
import { AliasTables } from '../../src/environments/alias.js';
import { CENSORED, END, type Episodes } from '../../src/model/episodes.js';
import type { Objective } from '../../src/model/objective.js';
import type { Random } from '../../src/model/random.js';
import type { Model } from '../../src/model/table.js';
import { tabulateWeighted } from '../../src/model/tabulate.js';

/** One thing that can happen in a state, with its chance there. */
export interface Move {
  readonly action: number;
  readonly next: number;
  readonly reward: number;
  readonly chance: number;
}

export interface World {
  readonly objective: Objective;
  readonly start: readonly number[];
  /** By state. */
  readonly moves: readonly (readonly Move[])[];
  /** By state and action. */
  readonly policy: readonly (readonly number[])[];
  /** Equally common kinds of episode, each with what it adds to the reward of each action. */
  readonly kinds?: readonly (readonly number[])[];
  /** The shares of the episodes in each cluster. A cluster's episodes are all of one kind. */
  readonly clusters?: readonly number[];
  /** How often each kind is sampled, which sampling weights make up for. */
  readonly sampled?: readonly number[];
  /** The chance of leaving the log after each step. */
  readonly dropout?: number;
}

const NO_KINDS: readonly (readonly number[])[] = [[]];

export function infiniteData({ start, moves, policy, kinds = NO_KINDS }: World): Model {
  const rows = moves.flatMap((own, state) =>
    own.flatMap((move) => kinds.map((kind) => ({ ...move, state, reward: move.reward + (kind[move.action] ?? 0) }))),
  );
  const columns = {
    stateCount: start.length,
    actionCount: policy[0].length,
    state: Int32Array.from(rows, ({ state }) => state),
    action: Int32Array.from(rows, ({ action }) => action),
    next: Int32Array.from(rows, ({ next }) => next),
    reward: Float64Array.from(rows, ({ reward }) => reward),
  };
  return tabulateWeighted(
    columns,
    Float64Array.from(rows, ({ chance }) => chance),
    Float64Array.from(start),
  );
}

export function logDrawer(world: World): (count: number, random: Random) => Episodes {
  const { objective, start, policy, kinds = NO_KINDS, clusters, sampled, dropout = 0 } = world;
  const [START, KIND, CLUSTER] = [0, 1, 2];
  const others = new AliasTables([start, sampled ?? kinds.map(() => 1), clusters ?? [1]]);
  const laws = new AliasTables(world.moves.map((own) => own.map(({ chance }) => chance)));
  const moves = world.moves.flat();
  return (count, random) => {
    const drawKind = (): number => others.sample(KIND, random.double()) - start.length;
    const kindOfCluster = clusters?.map(drawKind);
    const [state, action, next, step] = Array.from({ length: 4 }, () => new Int32Array(count * objective.horizon));
    const reward = new Float64Array(state.length);
    const episodeStart = new Int32Array(count + 1);
    const cluster = clusters && new Int32Array(count);
    const weight = sampled && new Float64Array(count);
    let row = 0;
    for (let episode = 0; episode < count; episodeStart[++episode] = row) {
      if (cluster) {
        const drawn = others.sample(CLUSTER, random.double()) - start.length - kinds.length;
        cluster[episode] = episode < clusters.length ? episode : drawn;
      }
      const kind = cluster ? kindOfCluster![cluster[episode]] : drawKind();
      if (weight) weight[episode] = 1 / (sampled[kind] * kinds.length);
      let here = others.sample(START, random.double());
      for (let time = 0; time < objective.horizon && here >= 0; time++, row++) {
        const move = moves[laws.sample(here, random.double())];
        state[row] = here;
        action[row] = move.action;
        reward[row] = move.reward + (kinds[kind][move.action] ?? 0);
        step[row] = time;
        here = next[row] = dropout > 0 && move.next !== END && random.double() < dropout ? CENSORED : move.next;
      }
    }
    return {
      stateCount: start.length,
      actionCount: policy[0].length,
      state: state.subarray(0, row),
      action: action.subarray(0, row),
      next: next.subarray(0, row),
      reward: reward.subarray(0, row),
      step: step.subarray(0, row),
      episodeStart,
      cluster,
      weight,
    };
  };
}
