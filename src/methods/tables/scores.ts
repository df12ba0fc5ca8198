// Each episode's first-order effect on the fresh bound. One forward pass gives them all: it follows the worst case's
// own laws from the start, and credits each pair with the chance of being taken.
import { CENSORED, END } from '../../model/episodes.js';
import { episodeScores } from '../../model/influence.js';
import { LIMITS } from '../../model/limits.js';
import { opposite, type Sign, signOf } from '../../model/objective.js';
import { type Model, type OutcomeTable, tableAt } from '../../model/table.js';
import type { IndexedLog } from '../../model/tabulate.js';
import type { Bound, Query, Sample, ScoredBound } from '../method.js';
import { completed } from './backups/choose.js';
import { branchesOf, STATE_OFFSET, worstSeen } from './branches.js';
import { imaginedOutcome, possibleValues, rowsBehind } from './extremes.js';
import type { Confounding } from './problem.js';
import { recordedBound, type Stretch } from './scores-futures.js';
import { Ledger } from './scores-ledger.js';
import { Pivots, Room } from './scores-pivots.js';
import type { Rows, Selection } from './selection.js';

const NO_DATA = CENSORED + STATE_OFFSET;
/** A long stretch is stepped through until the rest of it is known to this share of its total. */
const TOLERANCE = 1e-9;

/** The any-confounder bound, or a special case of it, with its scores. Unless `mayEnd`, no ending is imagined. */
export function scoredBound(
  { log, model }: Sample,
  { policy, objective, side }: Pick<Query, 'policy' | 'objective' | 'side'>,
  assumed: Confounding,
  mayEnd = true,
): ScoredBound & { readonly imagined: number } {
  const sign = signOf(side);
  const confounding = completed(assumed);
  const { bound, startValues, stretches } = recordedBound(model, policy, objective, confounding, sign);
  const room = new Room(confounding.gamma, confounding.delta);
  const pass = new ForwardPass(log!, model, sign, objective.discount, mayEnd);
  const hasRoom = room.gamma > 1 && room.delta > 1;
  for (const stretch of stretches)
    pass.take(stretch, hasRoom && stretch.step < confounding.confoundedSteps ? room : undefined);

  const effects = new Map([...pass.ledgers].map(([table, ledger]) => [table, ledger.settle(room)]));
  let [imagined, allowance, allowanceLimit] = [pass.imaginedWithNoData, 0, 0];
  for (const settled of effects.values()) {
    imagined = settled.imagined.reduce((most, drop) => Math.max(most, drop), imagined);
    allowance += settled.allowance;
    allowanceLimit += settled.allowanceLimit;
  }
  const scores = episodeScores(log!, model, effects, startValues);
  const each =
    Math.min(allowance, allowanceLimit) / (log!.episodes.copies?.reduce((sum, count) => sum + count) ?? scores.length);
  for (let episode = 0; episode < scores.length; episode++) scores[episode] = sign * (scores[episode] - each);
  const possible = possibleValues(model, objective);
  if (objective.horizon > 1 || pass.imaginedWithNoData > 0) return { ...bound, scores, imagined, possible };

  const [outward, inward] = [0, 1].map(() => new Float64Array(model.tables[0].action.length));
  for (const [table, ledger] of pass.ledgers) {
    effects.get(table)!.imagined.forEach((drop, pair) => {
      outward[pair] += drop;
      inward[pair] += ledger.leastRise(pair, sign * possible[opposite(side)], room);
    });
  }
  return { ...bound, scores, imagined, imaginedByPair: { outward, inward }, possible };
}

/** For a method with no scores of its own: its bound, with the imagined row of the any-confounder bound. */
export function resampledBound(bound: Bound, sample: Sample, query: Query): ScoredBound {
  const { imagined, possible } = scoredBound(sample, query, { ...query, method: 'any-confounder' });
  return { ...bound, imagined, possible };
}

class ForwardPass {
  readonly ledgers = new Map<OutcomeTable, Ledger>();
  /** A pair with no data has the worst outcome seen, which one imagined row would replace altogether. */
  imaginedWithNoData = 0;
  private readonly noData: Float64Array;
  /** The discounted chance of each slot at the step in hand, at the next, and summed over a stretch. */
  private present: Float64Array;
  private following: Float64Array;
  private readonly visits: Float64Array;
  private warm?: { readonly rows: Rows; readonly pivots: Pivots };

  constructor(
    private readonly log: IndexedLog,
    private readonly model: Model,
    private readonly sign: Sign,
    private readonly discount: number,
    private readonly mayEnd: boolean,
  ) {
    [this.present, this.following, this.visits, this.noData] = Array.from(
      { length: 4 },
      () => new Float64Array(model.stateCount + STATE_OFFSET),
    );
    this.present.set(model.start, STATE_OFFSET);
  }

  /** With `room`, its steps are confounded. */
  take({ step, count, selection, future }: Stretch, room?: Room): void {
    const { model, sign, visits, noData } = this;
    const { chosen, logged, states, unseen, meetsNoData } = selection;
    const table = tableAt(model, step);
    const ledger = this.ledgerOf(chosen.table, step);
    if (room && this.warm?.rows !== chosen)
      this.warm = { rows: chosen, pivots: new Pivots(chosen, sign, room, ledger.rows) };
    const pivots = room && this.warm!.pivots;
    pivots?.solve(future);
    const worst = worstSeen(table, sign, future);
    const imagined = this.mayEnd ? imaginedOutcome(model, table, sign, future) : worst;
    this.walk(count, () => this.advance(selection, worst.slot, pivots));

    const values = { future, worst: worst.value, imagined: imagined.value };
    for (let row = 0; row < chosen.pair.length; row++) {
      const flow = chosen.weight[row] * visits[chosen.state[row] + STATE_OFFSET];
      if (flow === 0) continue;
      if (pivots) ledger.enterConfounded(chosen.pair[row], flow, values, pivots, row);
      else ledger.enter(chosen.pair[row], flow, values);
    }
    const practice = logged.pair.length > 0 ? this.ledgerOf(logged.table, step) : ledger;
    for (let row = 0; row < logged.pair.length; row++) {
      const flow = logged.weight[row] * visits[logged.state[row] + STATE_OFFSET];
      if (flow > 0) practice.enterLogged(logged.pair[row], flow, values);
    }
    if (model.time !== 'pooled') noData.fill(0);
    for (let index = 0; meetsNoData && index < states.length; index++) {
      const slot = states[index] + STATE_OFFSET;
      noData[slot] += unseen[index] * visits[slot] * (worst.value - imagined.value);
      this.imaginedWithNoData = Math.max(this.imaginedWithNoData, noData[slot]);
    }
  }

  /** Takes `count` steps and adds up their `visits`. Once each step only scales the last, the rest is a geometric series. */
  private walk(count: number, advance: () => void): void {
    const { visits } = this;
    visits.fill(0);
    for (let left = count, seen = 0; left-- > 0;) {
      advance();
      const { present: last, following: next } = this;
      [this.present, this.following] = [next, last];
      let [before, after] = [0, 0];
      for (let slot = 0; slot < visits.length; slot++) {
        visits[slot] += last[slot];
        before += last[slot];
        after += next[slot];
      }
      if (left === 0 || after === 0) return;
      const ratio = Math.min(this.discount, after / before);
      const series = ratio < 1 ? -Math.expm1(left * Math.log(ratio)) / (1 - ratio) : left;
      const change = next.reduce((sum, chance, slot) => sum + Math.abs(chance - ratio * last[slot]), 0);
      if (
        change * series > TOLERANCE * (before + after * series) &&
        after * series > TOLERANCE &&
        ++seen < LIMITS.horizon
      )
        continue;
      for (let slot = 0; slot < visits.length; slot++) {
        visits[slot] += series * next[slot];
        next[slot] *= ratio ** left;
      }
      return;
    }
  }

  private advance(
    { chosen, logged, states, unseen, meetsNoData }: Selection,
    worstSlot: number,
    pivots?: Pivots,
  ): void {
    const { present, following, discount } = this;
    following.fill(0);
    for (const rows of [chosen, logged]) {
      const { pairStart, slot, mass } = branchesOf(rows.table);
      const worstCase = rows === chosen ? pivots?.worstCase : undefined;
      for (let row = 0; row < rows.pair.length; row++) {
        const flow = discount * rows.weight[row] * present[rows.state[row] + STATE_OFFSET];
        if (flow === 0) continue;
        if (worstCase) worstCase.follow(row, flow, following);
        else {
          const end = pairStart[rows.pair[row] + 1];
          for (let branch = pairStart[rows.pair[row]]; branch < end; branch++)
            following[slot[branch]] += flow * mass[branch];
        }
      }
    }
    let lost = present[NO_DATA];
    for (let index = 0; meetsNoData && index < states.length; index++)
      lost += unseen[index] * present[states[index] + STATE_OFFSET];
    following[worstSlot] += discount * lost;
    following[END + STATE_OFFSET] = 0;
  }

  private ledgerOf(table: OutcomeTable, step: number): Ledger {
    if (!this.ledgers.has(table)) {
      this.ledgers.set(table, new Ledger(table, this.sign, rowsBehind(this.log, this.model, table, step)));
    }
    return this.ledgers.get(table)!;
  }
}
