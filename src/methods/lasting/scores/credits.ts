import { group } from 'd3-array';

import type { TableEffects } from '../../../model/influence.js';
import { remembered } from '../../../model/memo.js';
import { byOrigin, type Model, type OutcomeTable } from '../../../model/table.js';
import type { IndexedLog } from '../../../model/tabulate.js';
import type { ImaginedRow } from '../plan/plan.js';
import { type LevelledTable, perOutcome } from '../plan/rewards.js';
import { rowsBehind } from '../../tables/effective-rows.js';

/** What one table does to a bound over all steps, with the rewards negated for an upper bound. */
export interface TableCredit {
  readonly levelled: LevelledTable;
  /** Each pair's effective number of rows. */
  readonly rows: Float64Array;
  /** The rise from moving a pair's law toward each entry of `levelled`. */
  readonly entry: Float64Array;
  /** The rise from raising each pair's propensity. */
  readonly action: Float64Array;
  /** The fall from one more row in each pair, with the worst outcome. */
  readonly imagined: Float64Array;
}

/** What a forward pass adds up. */
export class Credits {
  /** How far choosing κ's branch on the same rows is expected to have raised the bound. */
  allowance = 0;
  private readonly byTable = new Map<OutcomeTable, TableCredit>();

  constructor(
    private readonly log: IndexedLog,
    private readonly model: Model,
  ) {}

  of(table: OutcomeTable, levelled: LevelledTable): TableCredit {
    return remembered(this.byTable, table, () => {
      const rows = rowsBehind(this.log, this.model, table);
      const [entry, action, imagined] = [levelled.move, rows, rows].map(({ length }) => new Float64Array(length));
      return { levelled, rows, entry, action, imagined };
    });
  }

  effects(): Map<OutcomeTable, TableEffects> {
    const effects = new Map<OutcomeTable, TableEffects>();
    for (const [table, { levelled, entry, action }] of this.byTable)
      effects.set(table, { outcome: perOutcome(table, levelled, entry), action });
    return effects;
  }

  /** The one more row that would hurt most. It is not named if it would be in several tables. */
  worstRow(): { fall: number; row?: ImaginedRow } {
    let worst: { fall: number; row?: ImaginedRow } = { fall: 0 };
    const falls = Array.from(this.byTable, ([table, { imagined }]) => [table, imagined] as const);
    const madeFrom = group(this.byTable, ([table]) => table.origin ?? table);
    for (const [origin, imagined] of byOrigin(falls, 'action')) {
      const [[table, { rows }], ...others] = madeFrom.get(origin)!;
      const isOne = others.length === 0 && rows.length === imagined.length;
      imagined.forEach((fall, pair) => {
        if (fall > worst.fall) worst = { fall, row: isOne ? { table, pair, share: 1 / (rows[pair] + 1) } : undefined };
      });
    }
    return worst;
  }
}
