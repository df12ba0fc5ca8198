import type { Model, OutcomeTable } from '../../model/table.js';
import type { IndexedLog } from '../../model/tabulate.js';
import { rowsBehind } from '../tables/extremes.js';
import type { Moves } from './rewards.js';

/** What one table does to a bound over all steps. Each is a fall in it, with the rewards negated for an upper bound. */
export interface Account {
  readonly moves: Moves;
  /** From moving a pair's law toward each entry of `moves`. */
  readonly entry: Float64Array;
  /** From raising each pair's propensity. */
  readonly action: Float64Array;
  /** From one more row in each pair, with the worst outcome. */
  readonly imagined: Float64Array;
  readonly rows: Float64Array;
}

/** What a forward pass adds up. */
export class Accounts {
  readonly byTable = new Map<OutcomeTable, Account>();
  /** How far choosing κ's branch on the same rows is expected to have raised the bound. */
  allowance = 0;

  constructor(
    private readonly log: IndexedLog,
    private readonly model: Model,
  ) {}

  of(table: OutcomeTable, moves: Moves, step: number): Account {
    if (!this.byTable.has(table)) {
      const [entry, action, imagined] = [moves.move, table.action, table.action].map(
        ({ length }) => new Float64Array(length),
      );
      this.byTable.set(table, { moves, entry, action, imagined, rows: rowsBehind(this.log, this.model, table, step) });
    }
    return this.byTable.get(table)!;
  }

  /** The pair where one more row would hurt most, and the share of it that the row would be. */
  mostExposed(): { fall: number; table?: OutcomeTable; pair: number; share: number } {
    let most: ReturnType<Accounts['mostExposed']> = { fall: 0, pair: 0, share: 0 };
    for (const [table, { imagined, rows }] of this.byTable) {
      for (let pair = 0; pair < imagined.length; pair++)
        if (imagined[pair] > most.fall) most = { fall: imagined[pair], table, pair, share: 1 / (rows[pair] + 1) };
    }
    return most;
  }
}
